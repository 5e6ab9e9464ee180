"""What the spec of a model needs to know if its words are made of parts."""

from dataclasses import dataclass

import numpy as np

from w2v import _core
from w2v.arrays import Array, Floats
from w2v.parts.composition import Parts
from w2v.weights.matrices import Matrices


@dataclass(frozen=True, eq=False)
class Composition:
    """How each word's input is made from its own row, in the matrix 'vectors', and from rows of the matrix 'parts'.

    Attributes:
        parts: The parts of each word of the vocabulary.
        row_count: How many rows the matrix of parts has.
        own_locks: A factor on the changes to each own row, or None for factors of 1.
        part_locks: The same for each part's row.
        crowded: Whether most of a word's parts are likely to be shared by many words, as attributes are.
    """

    parts: Parts
    row_count: int
    own_locks: Floats | None = None
    part_locks: Floats | None = None
    crowded: bool = False

    def uses(self, word_uses: Array) -> Array:
        """Return how often each part's row is used, if the words have these `word_uses`."""
        rows, each = self.parts.rows, word_uses.repeat(np.diff(self.parts.starts))
        exists = rows < self.row_count
        return np.bincount(rows[exists], each[exists], self.row_count)

    def composer(self, network: _core.Network, matrices: Matrices) -> _core.Composer:
        """Return what composes the inputs of `network` from `matrices`, and adds their changes back to those."""
        parts, rows = self.parts, (matrices["vectors"], matrices["parts"])
        return _core.Composer(
            network, *rows, parts.own_weights, parts.starts, parts.rows, self.own_locks, self.part_locks
        )
