"""gensim's matrix with a row for every bucket, as a view of the few rows that exist."""

from typing import Any, Protocol

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike

from w2v.arrays import Array, Floats, Tokens
from w2v.machine import require_memory
from w2v.parts.composition import NO_ROW
from w2v.parts.ngrams import Ngrams


class _Table(Protocol):
    _naming: Ngrams
    _part_vectors: Floats

    def _write_buckets(self, buckets: Tokens, rows: Floats) -> None: ...


class BucketMatrix(NDArrayOperatorsMixin):
    """Acts as a matrix with a row for each bucket, in which a bucket that no word uses is zeros and takes no memory.

    Indexing gives a read-only copy of just those rows, and assigning to an index changes the model. `np.asarray`,
    NumPy's functions and the methods of an array work on a copy of the whole matrix.

    Args:
        table: The `FastTextKeyedVectors` to show. The view follows its changes.
    """

    ndim = 2
    dtype = np.dtype(np.float32)

    def __init__(self, table: _Table) -> None:
        self._table = table

    @property
    def shape(self) -> tuple[int, int]:
        """The number of buckets, and the size of the vectors."""
        return self._table._naming.bucket, self._table._part_vectors.shape[1]

    @property
    def size(self) -> int:
        """How many numbers the whole matrix has."""
        return self.shape[0] * self.shape[1]

    @property
    def nbytes(self) -> int:
        """The memory that the rows in use take, in bytes."""
        return self._table._part_vectors.nbytes

    def __len__(self) -> int:
        """The number of buckets."""
        return self.shape[0]

    def __repr__(self) -> str:
        """The shape, and how many rows exist."""
        return f"BucketMatrix<shape={self.shape}, {self._table._naming.row_count} rows in use>"

    def _buckets(self, index: Any) -> Tokens:
        """The buckets that an index of rows selects, in the shape that it gives them."""
        if isinstance(index, slice):
            return np.arange(*index.indices(len(self))).astype(np.uint32)
        numbers = np.asarray(index)
        if numbers.dtype.kind not in "iu":  # such as a mask, which NumPy knows how to apply
            return np.arange(len(self), dtype=np.uint32)[index]
        if ((numbers < -len(self)) | (numbers >= len(self))).any():
            raise IndexError(f"the index {index!r:.60} is out of bounds for {len(self)} buckets")
        return np.asarray(numbers.astype(np.int64) % len(self), np.uint32)

    def _copied(self, buckets: Tokens) -> Floats:
        require_memory(4 * buckets.size * self.shape[1], f"a matrix of {buckets.size:,} buckets")
        rows = self._table._naming.rows_of(buckets.ravel())
        matrix = np.zeros((len(rows), self.shape[1]), np.float32)
        matrix[rows != NO_ROW] = self._table._part_vectors[rows[rows != NO_ROW]]
        return matrix.reshape(*buckets.shape, self.shape[1])

    def _selected(self, index: Any) -> tuple[Tokens, Floats, tuple[Any, ...]]:
        """The buckets that `index` touches, a copy of their rows, and the index that selects the same in that copy."""
        first, *rest = index if isinstance(index, tuple) else (index,)
        buckets = self._buckets(first)
        if isinstance(first, slice) or first is Ellipsis:
            return buckets, self._copied(buckets), (slice(None), *rest)
        distinct, places = np.unique(buckets, return_inverse=True)
        return distinct, self._copied(distinct), (places.reshape(buckets.shape), *rest)

    def __getitem__(self, index: Any) -> Any:
        """What `index` would select in the whole matrix, as a read-only copy."""
        _, rows, within = self._selected(index)
        selected = rows[within]
        if isinstance(selected, np.ndarray):
            selected.setflags(write=False)  # a change to the copy would be lost without a word
        return selected

    def __setitem__(self, index: Any, values: ArrayLike) -> None:
        """Assign `values` to what `index` selects. Call the table's `adjust_vectors` afterwards."""
        buckets, rows, within = self._selected(index)
        rows[within] = values
        self._table._write_buckets(buckets, rows)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        """A copy of the whole matrix, of the type `dtype`. It is read-only unless `copy` asks for a copy outright."""
        if copy is False:
            raise ValueError("the rows of the buckets are not one array, so they cannot be had without a copy")
        matrix: Array = np.asarray(self._copied(self._buckets(slice(None))), dtype)
        matrix.setflags(write=bool(copy))
        return matrix

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Run the `method` of `ufunc` on copies of the matrices in `inputs`. `options` may name this one as `out`."""
        if method == "at":  # it would change a copy
            return NotImplemented
        arrays = [np.asarray(value) if isinstance(value, BucketMatrix) else value for value in inputs]
        if not any(isinstance(out, BucketMatrix) for out in options.get("out", ())):
            return getattr(ufunc, method)(*arrays, **options)
        (target,) = options.pop("out")
        target[:] = getattr(ufunc, method)(*arrays, out=np.array(target), **options)
        return target

    def __getattr__(self, name: str) -> Any:
        """The array attribute `name`, such as `copy` or `mean`, of a read-only copy of the whole matrix."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return getattr(np.asarray(self), name)
