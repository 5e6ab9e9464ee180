"""A model's matrices by name, and how they follow a vocabulary that grows, shrinks or changes its order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats, aligned_zeros
from w2v.vocab import Vocabulary
from w2v.weights import tree as trees


class RowKind(Enum):
    """What the rows of a matrix stand for, which decides what becomes of them when the vocabulary changes."""

    WORDS = auto()
    """There is a row for each word, and it moves with that word."""
    NODES = auto()
    """There is a row for each inner node of the tree, and a spare one as in word2vec.c."""
    OTHER = auto()
    """The rows stand for something else. The matrix has a height of its own, and the vocabulary does not affect it."""


type Layout = Mapping[str, RowKind]
"""The kind of each matrix that a model may have, by name."""
type Matrices = Mapping[str, Floats]
"""Matrices by name, or some rows of each."""


@dataclass(frozen=True, eq=False)
class Weights:
    """The matrices that a model has beside its word vectors.

    Training changes the numbers in place. Any other change makes a new value, so that a signal handler that saves the
    model finds the keys, the matrices and the tree in agreement.

    Attributes:
        layout: The matrices that there may be.
        keys: The words that the rows were made for, in order.
        matrices: The matrices that there are.
        tree: The tree of hierarchical softmax, if there is one. `w2v.weights.tree` describes it.
        rooms: For a matrix that has grown, the taller array whose first rows it is. The rest of that is zeros.
    """

    layout: Layout
    keys: list[Any] = field(default_factory=list)
    matrices: Matrices = field(default_factory=dict)
    tree: Array | None = None
    rooms: Matrices = field(default_factory=dict)

    def require_shape(self, shape: tuple[int, ...], size: int) -> None:
        """Raise a ValueError unless these weights fit word vectors of this `shape`, and a `vector_size` of `size`."""
        for name, matrix in self.matrices.items():
            height = len(matrix) if self.layout[name] is RowKind.OTHER else shape[0]
            if np.shape(matrix) != (height, size):
                raise ValueError("its weights differ in shape")
        if shape[1] != size:
            raise ValueError("its weights differ in shape")
        if self.tree is not None and len(_core.HuffmanPaths(self.tree).starts) != shape[0] + 1:
            raise ValueError("its tree does not fit its words")

    def with_matrices(self, changes: Mapping[str, Floats | None]) -> Weights:
        """Return these weights with the matrices in `changes` put in. None takes a matrix out."""
        changed = {name: matrix for name, matrix in changes.items() if matrix is not self.matrices.get(name)}
        if not changed:
            return self
        matrices = {name: matrix for name, matrix in {**self.matrices, **changed}.items() if matrix is not None}
        return replace(self, matrices=matrices, rooms={n: room for n, room in self.rooms.items() if n not in changed})

    def names(self, kind: RowKind) -> list[str]:
        """Return the names of the matrices here whose rows are of this `kind`."""
        return [name for name in self.matrices if self.layout[name] is kind]

    def following(self, vocabulary: Vocabulary) -> Weights:
        """Return these weights with each word's rows where `vocabulary` has that word. A new word's rows are zeros."""
        keys = vocabulary.keys
        if keys == self.keys:
            return self
        if only_added := keys[: len(self.keys)] == self.keys:
            moved = np.arange(len(self.keys))
        else:
            rows = dict(zip(keys, range(len(keys)), strict=True))
            moved = np.array([rows.get(key, -1) for key in self.keys], np.int64)
        matrices, rooms, tree = {name: self.matrices[name] for name in self.names(RowKind.OTHER)}, {}, None
        for name in self.names(RowKind.WORDS):
            if only_added and len(self.matrices[name]) == len(moved):
                rooms[name] = self._room(name, len(keys))
                matrices[name] = rooms[name][: len(keys)]
            else:
                matrices[name] = _moved(self.matrices[name], moved, len(keys))
        # A tree that has lost words is dropped, because its nodes would mean something else without them.
        if self.tree is not None and self.names(RowKind.NODES) and len(moved) and (moved >= 0).all():
            tree, nodes = trees.grow(self.tree, moved, vocabulary.counts)
            matrices |= {name: _moved(self.matrices[name], nodes, len(keys)) for name in self.names(RowKind.NODES)}
        return Weights(self.layout, list(keys), matrices, tree, rooms)

    def _room(self, name: str, height: int) -> Floats:
        """An array of at least `height` rows that starts with a matrix. Its spare rows save most updates a copy."""
        matrix, room = self.matrices[name], self.rooms.get(name)
        if room is None or height > len(room):
            room = aligned_zeros((height + len(matrix) // 8, matrix.shape[1]))
            room[: len(matrix)] = matrix
        return room

    def providing(self, names: Iterable[str], size: int, counts: Counts) -> Weights:
        """Add what is missing for training.

        Args:
            names: The matrices that are needed. Missing ones start as zeros, and without rows if their kind is OTHER.
            size: How many numbers a row has.
            counts: The words' counts, from which a missing tree is built.

        Returns:
            The complete weights, which are these if nothing was missing.
        """
        weights = self
        for name in names:
            kind = self.layout[name]
            if name not in self.matrices:
                height = 0 if kind is RowKind.OTHER else len(self.keys)
                weights = weights.with_matrices({name: aligned_zeros((height, size))})
            if kind is RowKind.NODES and weights.tree is None and self.keys:
                weights = replace(weights, tree=trees.build(counts))
        return weights


def _moved(matrix: Floats, rows: Counts, height: int) -> Floats:
    """A new matrix in which row i of `matrix` has become `rows[i]`, or is left out if that is negative."""
    result = aligned_zeros((height, matrix.shape[1]))
    kept = rows >= 0
    result[rows[kept]] = matrix[: len(rows)] if kept.all() else matrix[: len(rows)][kept]
    return result


def shaped(name: str, matrix: Any, shape: tuple[int, int]) -> Any:
    """Return `matrix` if it has this `shape`, and otherwise raise a ValueError that calls it `name`."""
    if np.shape(matrix) != shape:
        raise ValueError(f"{name} has the shape {np.shape(matrix)}, but the vocabulary and vector_size make it {shape}")
    return matrix


def trainable(matrix: Any) -> Floats:
    """Return `matrix` itself if the kernel can change it in place, and otherwise a copy that it can change."""
    if isinstance(matrix, np.ndarray) and matrix.dtype == np.float32 and matrix.flags.carray:
        return matrix
    copy = aligned_zeros(np.shape(matrix))
    np.copyto(copy, matrix)
    return copy
