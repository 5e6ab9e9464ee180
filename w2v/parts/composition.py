"""Which rows make up each word's vector, and the weighted mean of those rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats, Key, Tokens, aligned_zeros
from w2v.machine import require_memory, usable_cores
from w2v.parallel import ordered_map

NO_ROW = _core.UNKNOWN
"""Stands in `Parts.rows` for a part that has no row. It counts as a row of zeros."""
_WORDS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Parts:
    """The parts of some words, as rows of a matrix that all the words share.

    A word's vector is `own_weight * own_row + (1 - own_weight) * mean(part_rows)`.

    Attributes:
        starts: The parts of word `i` are `rows[starts[i] : starts[i + 1]]`.
        rows: The row of each part, or `NO_ROW`. A word can have the same part twice.
        own_weights: The weight of each word's own row. It is 1 for a word without parts.
    """

    starts: Counts
    rows: Tokens
    own_weights: Floats

    def __len__(self) -> int:
        """The number of words."""
        return len(self.own_weights)

    def compose(self, own: Array, part_vectors: Floats) -> Floats:
        """Work out the words' vectors, on the calling thread.

        Args:
            own: The own row of each word.
            part_vectors: The matrix of parts, in C order. It need not be aligned, so it can lie in a mapped file.

        Returns:
            A new matrix with a row for each word.
        """
        vectors = np.array(own, np.float32, order="C")
        _core.compose(vectors, self.own_weights, self.starts, self.rows, part_vectors.view(np.uint8))
        return vectors

    def own_rows_for(self, vectors: Array, part_vectors: Floats) -> Array:
        """Undo `compose`: find the own rows with which the words would have the given vectors.

        Args:
            vectors: The vector wanted for each word.
            part_vectors: The matrix of parts.

        Returns:
            A new matrix. A word whose own row has no weight cannot be given a vector, and gets an arbitrary row.
        """
        from_parts = self.compose(np.zeros(vectors.shape, np.float32), part_vectors)
        return (vectors - from_parts) / np.where(self.own_weights > 0, self.own_weights, 1)[:, None]


class Naming(Protocol):
    """A way to tell a word's parts, which also knows the row that each part has. It never changes.

    Attributes:
        KIND: What a saved file calls this way.
    """

    KIND: ClassVar[str]

    @property
    def row_count(self) -> int:
        """How many rows the matrix of parts has."""

    def parts_of(self, words: Sequence[Key]) -> Parts:
        """The parts of `words`, which need not be in any vocabulary."""

    def grown(self, words: Sequence[Key]) -> Self:
        """A naming in which every part of `words` has a row. Old rows keep their places, and new ones follow."""

    def without_rows(self) -> Self:
        """A naming that tells the same parts, none of which has a row."""

    def packed(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The fields and the tensors that a native file needs to hold this naming."""

    @classmethod
    def unpacked(cls, fields: Mapping[str, Any], tensors: Mapping[str, Array]) -> Self:
        """Rebuild a naming from what `packed` gave. Raise ValueError if the values do not fit together."""


def compose_all(naming: Naming, words: Sequence[Key], own: Array, part_vectors: Floats) -> Array:
    """Work out the vectors of a whole vocabulary, on several threads.

    The words are cut into parts a few thousand at a time, so little memory is needed beyond the result.

    Args:
        naming: What tells the words' parts.
        words: The words.
        own: The own row of each word. Rows after the last word's are copied as they are.
        part_vectors: The matrix of parts.

    Returns:
        A new matrix with the shape and the type of `own`.

    Raises:
        MemoryError: The result would not fit in memory.
    """
    require_memory(own.nbytes, f"composing the vectors of {len(own):,} words")
    vectors = aligned_zeros(own.shape, own.dtype)
    vectors[len(words) :] = own[len(words) :]

    def compose(start: int) -> None:
        span = slice(start, min(start + _WORDS_AT_ONCE, len(words)))
        vectors[span] = naming.parts_of(words[span]).compose(own[span], part_vectors)

    list(ordered_map(compose, range(0, len(words), _WORDS_AT_ONCE), usable_cores()))
    return vectors
