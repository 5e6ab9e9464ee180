"""What every form of corpus comes down to: a source of pieces."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from w2v import _core
from w2v.arrays import Tokens
from w2v.formats.files import File
from w2v.settings import Column, Settings, Tokenizer, checked_column, checked_unicode_errors

PIECE_TOKENS = 1 << 18
"""About how many tokens a piece holds."""
MOST_READERS = 16
"""The most threads that make pieces. With more, merging their counts is what takes the time."""


class Piece(NamedTuple):
    """A stretch of the corpus. Each piece has a word table of its own, so that workers can make pieces side by side.

    Attributes:
        words: The distinct words of this piece, with their counts.
        tokens: For each token, its word's id in `words`, shifted left over a bit that marks the end of a sentence.
        sentences: The number of sentences that end in this piece, empty ones included.
    """

    words: _core.WordTable
    tokens: Tokens
    sentences: int


class Joins(Protocol):
    """What reading a corpus needs of a phrase model."""

    def _joined(self, source: Source) -> Source:
        """Return `source` with the phrases joined."""


@dataclass(frozen=True)
class Reading:
    """How to read a corpus.

    Args:
        workers: The threads or processes that may share the work.
        tokenizer: What splits raw text. Without one, files are split at white space.
        encoding: That of text files.
        shared: Whether other calls or passes read the same corpus, so that this one must not empty its sentences.
        unicode_errors: What to do with bytes that cannot be decoded.
        column: The column to read from a table. With False, every file is read as plain text.
        phrases: What joins phrases, once the text is split.

    Raises:
        ValueError: `unicode_errors` or `column` is not one of the values that they can have.
    """

    workers: int = 1
    tokenizer: Tokenizer | None = None
    encoding: str = "utf-8"
    shared: bool = False
    unicode_errors: str = "strict"
    column: Column | None = None
    phrases: Joins | None = None

    def __post_init__(self) -> None:
        checked_unicode_errors("unicode_errors", self.unicode_errors)
        vars(self)["column"] = checked_column("column", self.column)

    @property
    def has_column(self) -> bool:
        """Whether a column has been chosen."""
        return self.column is not None and self.column is not False

    @classmethod
    def of(cls, settings: Settings, shared: bool = False) -> Reading:
        """Return the reading that a model's `settings` ask for, which may be `shared`."""
        names = ("workers", "tokenizer", "encoding", "unicode_errors", "column", "phrases")
        return cls(shared=shared, **{name: getattr(settings, name) for name in names})


class Source(ABC):
    """A corpus of any form, which can be read as pieces."""

    changes = False
    """Whether each pass may yield something new, so that every epoch must read it again."""
    one_shot = False
    """Whether a pass may use the corpus up, as it does a generator or a pipe."""

    @abstractmethod
    def pieces(self) -> Iterator[Piece]:
        """Read the corpus once, from start to end. The caller may overwrite the tokens of each piece."""

    def has_more(self) -> bool:
        """Whether a one-shot source that was read to its end has gained something since, as a growing file does."""
        return False

    def files_read(self) -> Sequence[File]:
        """The files that the corpus comes from, as far as they are known. No output may replace one of them."""
        return ()


class Encodable(ABC):
    """A corpus that can give its tokens faster than by being iterated over."""

    @abstractmethod
    def _source(self, reading: Reading) -> Source | None:
        """The source to read in place of this corpus, or None if it has to be iterated over after all."""
