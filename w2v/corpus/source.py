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
    """How to read raw text."""

    workers: int = 1
    tokenizer: Tokenizer | None = None
    encoding: str = "utf-8"


class Source(ABC):
    changes = False
    """Whether each pass may yield something new, so that every epoch must read it again."""
    one_shot = False
    """Whether a pass may use it up."""

    @abstractmethod
    def pieces(self) -> Iterator[Piece]:
        """One pass over the corpus. The caller may overwrite the tokens."""


class Encodable(ABC):
    """A corpus that has a faster way to give its tokens than by iteration."""

    @abstractmethod
    def _source(self, reading: Reading) -> Source | None:
        """None if it has to be iterated after all."""
