"""Keys and their vectors, and looking them up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import compress
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from w2v.arrays import KEY_TYPES, Array, Counts, Key
from w2v.machine import require_memory
from w2v.vectors.missing import MissingKeyError, ambiguous_int, listed, removed
from w2v.vectors.scratch import Scratch

Rows: TypeAlias = slice | Counts
_Result = TypeVar("_Result")
_LOOKUP_METHODS = ("get_vector", "get_index", "has_index_for", "__contains__")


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
    """The part of `KeyedVectors` that stores vectors and looks them up."""

    index_to_key: list[Any]
    key_to_index: dict[Any, int]
    vector_size: int
    expandos: dict[str, Array]
    vectors_lockf: Array
    _vectors: Array

    vocab = removed("vocab", "key_to_index, index_to_key and get_vecattr(key, 'count')")
    index2word = removed("index2word", "index_to_key")
    index2entity = removed("index2entity", "index_to_key")
    syn0 = removed("syn0", "vectors")
    vectors_norm = removed("vectors_norm", "get_normed_vectors()")

    # Whether a subclass overrides how a key is looked up. If it does, queries call its methods for every key.
    # Otherwise they take their rows straight from the matrix, which is faster.
    _custom_lookup = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls._custom_lookup = any(getattr(cls, name) is not getattr(VectorTable, name) for name in _LOOKUP_METHODS)

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        require_memory(count * (vector_size * np.dtype(dtype).itemsize + 8), f"{count:,} vectors of size {vector_size}")
        self._scratch = Scratch()
        self._revision = 0  # rises whenever keys or counts change
        self._fill([None] * count, np.zeros((count, vector_size), dtype), {}, {})

    def _fill(
        self, keys: list[Any], vectors: Array, attributes: dict[str, Array], rows: dict[Any, int] | None = None
    ) -> None:
        """Replace the whole contents, without copying them. `rows` is `key_to_index`, if the caller has it."""
        rows = dict(zip(keys, range(len(keys)), strict=True)) if rows is None else rows
        rows.pop(None, None)  # None marks a reserved row, and is not a key
        with self._lock:
            self._scratch.forget()
            self.norms = None
            # One call sets them all, so that a signal handler that saves cannot find new keys with old vectors.
            vars(self).update(
                index_to_key=keys,
                key_to_index=rows,
                _vectors=vectors,
                vector_size=vectors.shape[1],
                expandos=attributes,
                vectors_lockf=np.ones(1, np.float32),
            )
            self.norms = None
            self.next_index = self._filled()
            self._pruned_below = 0  # the min_count that left words out, if one did
            self._revision += 1

    @property
    def _lock(self) -> AbstractContextManager[bool]:
        """Hold this to change the table, or to read several of its parts that must agree."""
        return self._scratch.lock

    def _undisturbed(self, read: Callable[[], _Result]) -> _Result:
        """The result of `read`, from a run during which no other thread changed the vectors.

        The first run takes no lock, so that threads can search side by side.
        """
        writes = self._scratch.writes
        result = read()
        if self._scratch.writes == writes:
            return result
        with self._lock:
            return read()

    @property
    def vectors(self) -> Array:
        """The matrix, with a row for each of `index_to_key`."""
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: Array) -> None:
        with self._scratch.lock:
            self.norms = None
            self._vectors = vectors

    @property
    def norms(self) -> Array | None:
        """Each vector's length, or None until a search or `fill_norms` measures them. Set it to None to drop them."""
        return self._scratch.norms

    @norms.setter
    def norms(self, norms: Array | None) -> None:
        # The lock makes this wait for a thread that is measuring the old vectors, whose result must not stay.
        scratch = self._scratch
        with scratch.lock:
            scratch.norms = norms
            scratch.writes += 1

    def __len__(self) -> int:
        return len(self.index_to_key)

    def _filled(self) -> int:
        """How many rows have a key. Any rows after those are reserved by the constructor's `count`."""
        keys = self.index_to_key
        return len(self.key_to_index) if len(keys) and keys[-1] is None else len(keys)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {self._filled()} keys>"

    def __contains__(self, key: Any) -> bool:
        return key in self.key_to_index or ((type(key) is not str or self._custom_lookup) and self.has_index_for(key))

    def __iter__(self) -> Iterator[Array]:
        """The vectors, in order."""
        return iter(self.vectors[: self._filled()])

    def __reversed__(self) -> Iterator[Array]:
        """The vectors, from the last to the first."""
        return iter(self.vectors[: self._filled()][::-1])

    def has_index_for(self, key: Any) -> bool:
        """Whether `key` has a row."""
        return self.get_index(key, -1) >= 0

    def _is_row_number(self, key: Any) -> bool:
        """Whether something that is not a key stands for a row. An int does, but only where no key is an int."""
        if not isinstance(key, int | np.integer) or self._scratch.has_int_keys(self.key_to_index):
            return False
        number = int(key)
        in_range = 0 <= number < self._filled()
        if self.key_to_index.get(str(number), number) != number:
            raise ambiguous_int(number, self.key_to_index, self.index_to_key[number] if in_range else None)
        return in_range

    def get_index(self, key: Any, default: int | None = None) -> int:
        """The row of `key`, or `default` if that is given, or else a KeyError."""
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if type(key) is not str and self._is_row_number(key):
            return int(key)
        if default is None:
            raise MissingKeyError(key, self.key_to_index, self._pruned_below)
        return default

    def _key_of(self, key: Any) -> Any:
        """The key as `index_to_key` spells it, given a key or a row number. One without a row comes back as it is."""
        row = self.get_index(key, -1)
        return key if row < 0 else self.index_to_key[row]

    def _rows(self, keys: Iterable[Any]) -> Counts:
        """`get_index` for each of `keys`. The dictionary alone is tried first, as that is several times faster."""
        keys = keys if isinstance(keys, list) else list(keys)
        if not self._custom_lookup:
            try:
                return np.fromiter(map(self.key_to_index.get, keys), np.int64, len(keys))
            except TypeError:  # the dictionary gave None for one of them
                pass
        return np.fromiter(map(self.get_index, keys), np.int64, len(keys))

    def _are_known(self, keys: Iterable[Any]) -> list[bool]:
        """`key in self` for each of `keys`."""
        surely_known = () if self._custom_lookup else self.key_to_index
        return [key in surely_known or key in self for key in keys]

    def get_vector(self, key: Any, norm: bool = False) -> Array:
        """The vector of `key`, read-only; at length 1 if `norm` is set."""
        row = self.get_index(key)  # before the matrix is read, which another thread may be growing to add this key
        vector = self._vectors[row]
        vector = unit(vector) if norm else vector
        vector.setflags(write=False)
        return vector

    def word_vec(self, key: Any, norm: bool = False) -> Array:
        """The same as `get_vector`."""
        return self.get_vector(key, norm=norm)

    def _vectors_of(self, keys: Iterable[Any], norm: bool = False) -> Array:
        """A new matrix with what `get_vector` gives for each of `keys`."""
        if self._custom_lookup:
            vectors = [self.get_vector(key, norm=True) if norm else self.get_vector(key) for key in keys]
            return np.array(vectors) if vectors else np.empty((0, self.vector_size), np.float32)
        rows = self._rows(keys)
        matrix = np.asarray(self._vectors[rows])
        return divided(matrix, lengths(matrix)[:, None]) if norm else matrix

    def __getitem__(self, keys: Any) -> Array:
        """The vector of a key, or a matrix for a list of keys."""
        # This is `get_vector` for the commonest case, written out because a call would add half to its time.
        if type(keys) is str and not self._custom_lookup:
            try:
                row = self.key_to_index[keys]
            except KeyError:
                pass
            else:
                vector = self._vectors[row]
                vector.setflags(False)
                return vector
        return self.get_vector(keys) if isinstance(keys, KEY_TYPES) else self._vectors_of(listed("keys", keys))

    def fill_norms(self, force: bool = False) -> None:
        """Work out `norms`, each vector's length. Pass `force` after changing `vectors` in place."""
        with self._lock:
            if force or self.norms is None or len(self.norms) != len(self.vectors):
                self._scratch.norms, self._scratch.rows_measured = lengths(self.vectors), 0

    def _require_a_row_for_each_key(self) -> None:
        if len(self.vectors) != len(self):
            raise ValueError(f"there are {len(self)} keys, but vectors has the shape {np.shape(self.vectors)}")

    def _norms(self) -> Array:
        """The lengths of all the vectors. It is the same array from call to call until the vectors change."""
        norms = self._scratch.norms
        if norms is None or not len(norms) == len(self.vectors) == len(self):
            with self._lock:
                self._require_a_row_for_each_key()
                self.fill_norms()
                norms = self.norms
        assert norms is not None
        return norms

    def _norms_of(self, rows: Rows) -> Array:
        """The lengths of some of the vectors.

        A loop that changes one vector and then searches a few must not measure all of them each time. So queries
        measure only their own rows, until that work adds up to the cost of measuring every row once.
        """
        if self._scratch.norms is None:
            with self._lock:
                self._require_a_row_for_each_key()
                vectors = self.vectors[rows]
                self._scratch.rows_measured += len(vectors)
                if self._scratch.rows_measured < len(self):
                    return lengths(vectors)
        return self._norms()[rows]

    def get_normed_vectors(self) -> Array:
        """A copy of `vectors` with every row at length 1."""
        with self._lock:
            return divided(self.vectors, self._norms()[:, None])

    def embedding_matrix(self, words: Sequence[Key] | Mapping[Key, int] | None = None, pad: bool = False) -> Array:
        """A float32 matrix for `torch.nn.Embedding.from_pretrained` or Keras's `Embedding`.

        Its rows are the vectors of `words` in order, or of all keys, with zeros for a missing word. With `pad`,
        a row of zeros comes first. A mapping from word to row, like a Keras `word_index`, is followed as it is.
        """
        keys = self.index_to_key[: self._filled()] if words is None else listed("words", words)
        targets = np.fromiter(words.values(), np.int64) if isinstance(words, Mapping) else np.arange(len(keys)) + pad
        if targets.min(initial=pad) < pad:
            raise ValueError(f"rows start at {int(pad)} with pad={pad}, but the mapping gives {targets.min()}")
        known = self._are_known(keys)
        matrix = np.zeros((targets.max(initial=pad - 1) + 1, self.vector_size), np.float32)
        matrix[targets[np.array(known, bool)]] = self._vectors_of(compress(keys, known))
        return matrix
