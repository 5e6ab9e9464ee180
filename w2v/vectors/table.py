"""Keys, their vectors and their attributes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from w2v.arrays import KEY_TYPES, Array, Counts, Key, resized
from w2v.machine import require_memory
from w2v.vectors.missing import MissingKeyError, removed
from w2v.vocab import falling_order


def lengths(matrix: Array) -> Array:
    """Each row's Euclidean length, without a temporary the size of the matrix."""
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.promote_types(matrix.dtype, np.float32)))


def divided(values: Array, norms: Any) -> Array:
    """`values / norms`, where whatever belongs to a zero vector stays zero."""
    with np.errstate(invalid="ignore"):
        return values / np.where(norms == 0, np.ones_like(norms), norms)


def unit(vectors: Array) -> Array:
    """A vector, or each row of a matrix, at length 1."""
    return divided(vectors, np.linalg.norm(vectors, axis=-1, keepdims=True))


class VectorTable:
    """The storage half of `KeyedVectors`."""

    vocab = removed("vocab", "key_to_index, index_to_key and get_vecattr(key, 'count')")
    index2word = removed("index2word", "index_to_key")
    index2entity = removed("index2entity", "index_to_key")
    syn0 = removed("syn0", "vectors")
    vectors_norm = removed("vectors_norm", "get_normed_vectors()")

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        require_memory(count * (vector_size * np.dtype(dtype).itemsize + 8), f"{count:,} vectors of size {vector_size}")
        self._revision = 0  # rises whenever keys or counts change
        self._fill([None] * count, np.zeros((count, vector_size), dtype), {}, {})
        self.next_index = 0

    def _fill(
        self, keys: list[Any], vectors: Array, attributes: dict[str, Array], rows: dict[Any, int] | None = None
    ) -> None:
        self.index_to_key = keys
        self.key_to_index = dict(zip(keys, range(len(keys)), strict=True)) if rows is None else rows
        self.vectors, self.vector_size = vectors, vectors.shape[1]
        self.expandos = attributes
        self.vectors_lockf: Array = np.ones(1, np.float32)
        self.next_index = len(keys)
        self._pruned_below = 0  # the min_count that left words out, if one did
        self._int_keys = (-1, False)
        self._revision += 1

    @property
    def vectors(self) -> Array:
        """The matrix, with a row for each of `index_to_key`."""
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: Array) -> None:
        self._vectors = vectors
        self.norms: Array | None = None

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __contains__(self, key: Any) -> bool:
        return key in self.key_to_index or self._is_row_number(key)

    def __iter__(self) -> Iterator[Array]:
        """The vectors, in order."""
        return iter(self.vectors)

    def has_index_for(self, key: Any) -> bool:
        """The same as `key in self`."""
        return key in self

    def _is_row_number(self, key: Any) -> bool:
        """An int is a row number only where no key is an int."""
        if not isinstance(key, int | np.integer) or not 0 <= key < len(self):
            return False
        if self._int_keys[0] != len(self.key_to_index):
            kinds = set(map(type, self.key_to_index))
            self._int_keys = len(self.key_to_index), any(issubclass(kind, int | np.integer) for kind in kinds)
        return not self._int_keys[1]

    def get_index(self, key: Any, default: int | None = None) -> int:
        """The row of `key`, or `default` if that is given, or else a KeyError."""
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if self._is_row_number(key):
            return int(key)
        if default is None:
            raise MissingKeyError(key, self.key_to_index, self._pruned_below)
        return default

    def _rows(self, keys: Iterable[Any]) -> Counts:
        return np.fromiter(map(self.get_index, keys), np.int64)

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        """The vector of `key`, read-only; at length 1 if `norm` is set."""
        vector = self._vectors[self.get_index(key)]
        vector = unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    word_vec = get_vector

    def __getitem__(self, keys: Any) -> Array:
        """The vector of a key, or a matrix for a list of keys."""
        if type(keys) is str and (row := self.key_to_index.get(keys)) is not None:  # the hot path, without calls
            vector = self._vectors[row]
            vector.setflags(False)
            return vector
        return self.get_vector(keys) if isinstance(keys, KEY_TYPES) else np.asarray(self._vectors[self._rows(keys)])

    def __setitem__(self, keys: Any, weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def fill_norms(self, force: bool = False) -> None:
        """Work out `norms`, each vector's length. Pass `force` after changing `vectors` in place."""
        if force or self.norms is None or len(self.norms) != len(self.vectors):
            self.norms = lengths(self.vectors)

    def _norms(self) -> Array:
        if len(self.vectors) != len(self):
            raise ValueError(f"there are {len(self)} keys, but vectors has the shape {np.shape(self.vectors)}")
        self.fill_norms()
        assert self.norms is not None
        return self.norms

    def get_normed_vectors(self) -> Array:
        """A copy of `vectors` with every row at length 1."""
        return divided(self.vectors, self._norms()[:, None])

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, for good."""
        self.vectors = self._writable_vectors()
        self.vectors /= np.where(self._norms() == 0, 1, self._norms())[:, None]
        self.norms = None

    def init_sims(self, replace: bool = False) -> None:
        """`fill_norms()`, or with `replace`, `unit_normalize_all()`."""
        self.unit_normalize_all() if replace else self.fill_norms()

    def _writable_vectors(self) -> Array:
        return self.vectors if self.vectors.flags.writeable else np.array(self.vectors)

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Add one key, in the next row set aside by `count` if there is one, and return its row."""
        row = self.next_index
        if key in self.key_to_index or row >= len(self) or self.index_to_key[row] is not None:
            self.add_vectors([key], vector)
            return self.key_to_index[key]
        self.vectors[row] = self._matrix(vector, 1)[0]
        self.index_to_key[row], self.key_to_index[key] = key, row
        self.next_index, self.norms = row + 1, None
        self._revision += 1
        return row

    def _matrix(self, weights: ArrayLike, rows: int) -> Array:
        matrix = np.asarray(weights, self.vectors.dtype)
        if matrix.shape != (rows, self.vector_size) and (rows > 1 or matrix.shape != (rows * self.vector_size,)):
            raise ValueError(f"expected {rows} vectors of size {self.vector_size}, not the shape {matrix.shape}")
        return matrix.reshape(rows, self.vector_size)

    def add_vectors(
        self, keys: Any, weights: ArrayLike, extras: Mapping[str, ArrayLike] | None = None, replace: bool = False
    ) -> None:
        """Add keys with their vectors, and with a column of `extras` for each attribute.

        A key that is already there keeps its vector, unless `replace` is set.
        """
        keys = [keys] if isinstance(keys, KEY_TYPES) else keys.tolist() if isinstance(keys, np.ndarray) else list(keys)
        matrix = self._matrix(weights, len(keys))
        columns = {name: np.atleast_1d(column) for name, column in (extras or {}).items()}
        if any(len(column) != len(keys) for column in columns.values()):
            raise ValueError(f"each of extras must have a value for each of the {len(keys)} keys")
        sources: dict[Any, int] = {}
        for source, key in enumerate(keys):
            if replace or (key not in self.key_to_index and key not in sources):
                sources[key] = source
        self._append([key for key in sources if key not in self.key_to_index])
        rows, chosen = self._rows(sources), list(sources.values())
        self.vectors = self._writable_vectors()
        self.vectors[rows] = matrix if chosen == list(range(len(keys))) else matrix[chosen]
        for name, column in columns.items():
            self._attribute(name, column.dtype)[rows] = column[chosen]

    def _append(self, keys: list[Any]) -> None:
        """Give new keys rows of zeros. Spare rows are set aside, so that adding keys one by one takes linear time."""
        if not keys:
            return
        old, total = len(self), len(self) + len(keys)
        view, room = getattr(self, "_room", (None, self.vectors))
        if view is not self.vectors or total > len(room):
            room = np.zeros((total + old // 8, self.vector_size), self.vectors.dtype)
            room[:old] = self.vectors
        self.vectors = room[:total]
        self._room: tuple[Any, Any] = self.vectors, room
        self.key_to_index.update(zip(keys, range(old, total), strict=True))
        self.index_to_key += keys
        self._fit_columns(old)

    def _fit_columns(self, old: int) -> None:
        self.allocate_vecattrs()
        if np.size(self.vectors_lockf) == old > 1 or (old == 1 and np.any(self.vectors_lockf != 1)):
            self.vectors_lockf = resized(np.asarray(self.vectors_lockf), len(self), fill=1)
        self._revision += 1

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_room"}

    def resize_vectors(self, seed: int = 0) -> None:
        """Fit the arrays to an `index_to_key` that was changed by hand. New rows are small random vectors."""
        old = len(self.vectors)
        self.vectors = resized(self.vectors, len(self))
        if len(self) > old:
            fresh = np.random.default_rng(seed).random((len(self), self.vector_size), np.float32)[old:]
            self.vectors[old:] = (fresh * 2 - 1) / self.vector_size
        self._fit_columns(old)

    def allocate_vecattrs(self, attrs: Iterable[str] | None = None, types: Iterable[DTypeLike] | None = None) -> None:
        """Make sure that these attributes, or all there are, have a value for every key."""
        for name in self.expandos:
            self.expandos[name] = resized(self.expandos[name], len(self))
        for name, dtype in zip(attrs or (), types or (), strict=True):
            self._attribute(name, np.dtype(dtype))

    def _attribute(self, name: str, dtype: np.dtype) -> Array:
        """The column to write values of this type to, widened if need be so that none is cut."""
        column = self.expandos.get(name)
        dtype = dtype if dtype.kind in "biuf" else np.dtype(object)
        if column is None:
            column = np.zeros(len(self), dtype)
        column = resized(column, len(self)).astype(
            np.promote_types(column.dtype, dtype), copy=not column.flags.writeable
        )
        self.expandos[name] = column
        self._revision += name == "count"
        return column

    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        """Set an attribute of a key, such as its 'count'."""
        row = self.get_index(key)
        self._attribute(attr, np.asarray(val).dtype if np.isscalar(val) else np.dtype(object))[row] = val

    def get_vecattr(self, key: Key, attr: str) -> Any:
        """An attribute of a key, such as its 'count'."""
        return self.expandos[attr][self.get_index(key)]

    def _counts(self) -> Counts:
        """How often each key was seen; 0 where that is not known."""
        counts = np.nan_to_num(np.asarray(self.expandos.get("count", ()), float)).clip(0, 2**53)
        return resized(counts.astype(np.int64), len(self))

    def sort_by_descending_frequency(self) -> None:
        """Put the keys in order of falling count."""
        order, locks, pruned_below = falling_order(self._counts()), self.vectors_lockf, self._pruned_below
        self._take(self, order, self.expandos)
        self.vectors_lockf = np.asarray(locks)[order] if np.size(locks) == len(order) else locks
        self._pruned_below = pruned_below

    def _take(self, source: "VectorTable", rows: Counts, attributes: Iterable[str]) -> None:
        keys = [source.index_to_key[row] for row in rows.tolist()]
        self._fill(keys, np.asarray(source.vectors[rows]), {name: source.expandos[name][rows] for name in attributes})

    def embedding_matrix(self, words: Sequence[Key] | Mapping[Key, int] | None = None, pad: bool = False) -> Array:
        """A float32 matrix for `torch.nn.Embedding.from_pretrained` or Keras's `Embedding`.

        Its rows are the vectors of `words` in order, or of all keys, with zeros for a missing word. With `pad`,
        a row of zeros comes first. A mapping from word to row, like a Keras `word_index`, is followed as it is.
        """
        words = self.index_to_key if words is None else words
        if isinstance(words, str):
            raise TypeError("words must be a list of keys, not a str")
        targets = np.fromiter(words.values(), np.int64) if isinstance(words, Mapping) else np.arange(len(words)) + pad
        if targets.min(initial=pad) < pad:
            raise ValueError(f"rows start at {int(pad)} with pad={pad}, but the mapping gives {targets.min()}")
        rows = np.array([self.key_to_index.get(word, -1) for word in words], np.int64)
        matrix = np.zeros((targets.max(initial=pad - 1) + 1, self.vector_size), np.float32)
        matrix[targets[rows >= 0]] = self.vectors[rows[rows >= 0]]
        return matrix
