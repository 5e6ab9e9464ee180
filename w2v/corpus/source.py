"""What every form of corpus comes down to: a source of pieces."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from w2v import _core
from w2v.arrays import Tokens
from w2v.settings import Tokenizer

PIECE_TOKENS = 1 << 18


class Piece(NamedTuple):
    """A stretch of the corpus, numbered by a table of its own so that pieces can be made side by side."""

    words: _core.WordTable
    tokens: Tokens
    sentences: int  # that end here, empty ones included


@dataclass(frozen=True)
class Reading:
    """How to read a corpus.

    Args:
        workers: The threads or processes that may share the work.
        tokenizer: What splits raw text. Without one, files are split at white space.
        encoding: That of text files.
        shared: Whether other calls or passes read the same corpus, so that this one must not empty its sentences.
    """

    workers: int = 1
    tokenizer: Tokenizer | None = None
    encoding: str = "utf-8"
    shared: bool = False


class Source(ABC):
    changes = False
    """Whether each pass may yield something new, so that every epoch must read it again."""
    one_shot = False
    """Whether a pass may use it up."""

    @abstractmethod
    def pieces(self) -> Iterator[Piece]:
        """One pass over the corpus. The caller may overwrite the tokens."""

    def has_more(self) -> bool:
        """Whether a one-shot source that was read to its end has gained something since, as a growing file does."""
        return False


class Encodable(ABC):
    """A corpus that has a faster way to give its tokens than by iteration."""

    @abstractmethod
    def _source(self, reading: Reading) -> Source | None:
        """None if it has to be iterated after all."""
