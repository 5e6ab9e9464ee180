"""The output side of a model, kept in step with its vocabulary however that changes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats, aligned_zeros
from w2v.parallel import ordered_map
from w2v.settings import Settings
from w2v.training import tree as trees

_FLOATS_AT_ONCE = 1 << 19


@dataclass
class Outputs:
    keys: list[Any] = field(default_factory=list)  # the vocabulary that the arrays follow
    syn1neg: Floats | None = None  # a row a word
    syn1: Floats | None = None  # a row an inner node, and a spare one as in word2vec.c
    tree: Array | None = None
    # syn1neg, and the taller array whose first rows it is
    _room: tuple[Floats, Floats] | None = field(default=None, init=False)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_room"}

    def check(self, shape: tuple[int, ...], size: int) -> None:
        """For arrays from a file: raise a ValueError unless they fit vectors of this shape."""
        if shape[1] != size or any(array is not None and array.shape != shape for array in (self.syn1neg, self.syn1)):
            raise ValueError("its weights differ in shape")
        if self.tree is not None and len(_core.HuffmanPaths(self.tree).starts) != shape[0] + 1:
            raise ValueError("its tree does not fit its words")

    def follow(self, keys: list[Any], rows: dict[Any, int], counts: Counts) -> None:
        """Move each word's weights to the row it has now. New words start at zero."""
        if keys == self.keys:
            return
        if only_added := keys[: len(self.keys)] == self.keys:
            moved = np.arange(len(self.keys))
        else:
            moved = np.array([rows.get(key, -1) for key in self.keys], np.int64)
        if self.syn1neg is not None:
            if only_added and self.syn1neg.shape[0] == len(moved):
                self.syn1neg = self._extended(self.syn1neg, len(keys))
            else:
                self.syn1neg, self._room = _moved(self.syn1neg, moved, len(keys)), None
        if self.tree is None or self.syn1 is None or not len(moved) or (moved < 0).any():
            self.tree = self.syn1 = None  # without some of its words, the tree's nodes mean something else
        else:
            self.tree, nodes = trees.grow(self.tree, moved, counts)
            self.syn1 = _moved(self.syn1, nodes, len(keys))
        self.keys = list(keys)

    def _extended(self, matrix: Floats, height: int) -> Floats:
        """`matrix` with rows of zeros added. Spare rows are set aside, so that most small updates copy nothing."""
        view, room = self._room or (None, matrix)
        if view is not matrix or height > len(room):
            room = aligned_zeros((height + len(matrix) // 8, matrix.shape[1]))
            room[: len(matrix)] = matrix
        self._room = room[:height], room
        return self._room[0]

    def provide(self, settings: Settings, counts: Counts) -> None:
        """Make the arrays that these settings need, where they are missing."""
        shape = len(self.keys), settings.vector_size
        if self.syn1neg is None and (settings.negative or settings.full_softmax):
            self.syn1neg = aligned_zeros(shape)
        if self.syn1 is None and settings.hs:
            self.syn1 = aligned_zeros(shape)
        if self.tree is None and settings.hs and self.keys:
            self.tree = trees.build(counts)


def _moved(matrix: Floats, rows: Counts, height: int) -> Floats:
    result = aligned_zeros((height, matrix.shape[1]))
    kept = rows >= 0
    result[rows[kept]] = matrix[: len(rows)] if kept.all() else matrix[: len(rows)][kept]
    return result


def trainable(name: str, matrix: Any, shape: tuple[int, int]) -> Floats:
    """The matrix itself if the kernel can change it in place, and otherwise a copy that it can."""
    if np.shape(matrix) != shape:
        raise ValueError(f"{name} has the shape {np.shape(matrix)}, but the vocabulary and vector_size make it {shape}")
    if isinstance(matrix, np.ndarray) and matrix.dtype == np.float32 and matrix.flags.carray:
        return matrix
    copy = aligned_zeros(shape)
    np.copyto(copy, matrix)
    return copy


def random_vectors(rows: int, size: int, seed: Any, workers: int) -> Floats:
    """gensim's start: uniform in [-1, 1) / size."""
    vectors = aligned_zeros((rows, size))

    def fill(start: int) -> None:
        part = vectors.reshape(-1)[start : start + _FLOATS_AT_ONCE]
        # The floats of `Generator.random`, 24 bits each and two a step, which it makes more slowly.
        bits = np.random.PCG64(seed).advance(start // 2).random_raw((len(part) + 1) // 2).view(np.uint32)[: len(part)]
        bits >>= 8
        bits -= 1 << 23
        np.divide(bits.view(np.int32), np.float32(size << 23), out=part, dtype=np.float32)

    list(ordered_map(fill, range(0, vectors.size, _FLOATS_AT_ONCE), workers, queued=workers))
    return vectors
