"""The array types that the layers share, and matrices laid out for the kernel."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

type Key = str | int
type Array = NDArray[Any]
type Floats = NDArray[np.float32]
type Counts = NDArray[np.int64]
type Tokens = NDArray[np.uint32]
type AnyKey = Key | np.integer[Any]
"""A key as a caller may give it: a NumPy integer serves for the int that it equals."""
type KeyOrVector = AnyKey | Array | Sequence[float]

KEY_TYPES = (str, int, np.integer)
_CACHE_LINE = 64


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """An array of zeros with this `shape` and `dtype` that starts on a cache line, so its rows touch few lines."""
    size = int(np.prod(shape, dtype=np.int64)) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE
    return buffer[start : start + size].view(dtype).reshape(shape)


def resized(array: Array, rows: int, fill: float = 0) -> Array:
    """`array` cut to `rows`, or padded to them with `fill`. It is the same object if it already has that many."""
    if len(array) >= rows:
        return array if len(array) == rows else array[:rows]
    return np.concatenate([array, np.full((rows - len(array), *array.shape[1:]), fill, array.dtype)])


def all_finite(matrix: Array) -> bool:
    """Whether `matrix` holds no NaN and no infinity, found without a temporary array as large as it."""
    return matrix.size == 0 or bool(np.isfinite(matrix.min()) and np.isfinite(matrix.max()))


def lengths_of(items: Sequence[Sized]) -> Counts:
    """Return the `len` of each of `items`."""
    return np.fromiter(map(len, items), np.int64, len(items))
