"""Keys and their vectors, and looking them up."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from w2v.arrays import KEY_TYPES, AnyKey, Array, Counts, Floats
from w2v.machine import require_memory
from w2v.vectors.keys import KeyRows
from w2v.vectors.missing import listed
from w2v.vectors.scratch import Scratch

type Rows = slice | Counts
_LOOKUP_METHODS = ("get_vector", "get_index", "has_index_for", "__contains__")


def lengths(matrix: Array) -> Array:
    """The Euclidean length of each row of `matrix`, found without a temporary array as large as the matrix."""
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.promote_types(matrix.dtype, np.float32)))


def divided(values: Array, norms: Array | np.floating[Any]) -> Array:
    """`values / norms`, except that a value whose norm is zero is left as it is, so a zero vector stays zero."""
    with np.errstate(invalid="ignore"):
        return values / np.where(norms == 0, np.ones_like(norms), norms)


def unit(vectors: Array) -> Array:
    """`vectors`, which is one vector or a matrix of rows, scaled to length 1. A zero vector stays zero."""
    return divided(vectors, np.linalg.norm(vectors, axis=-1, keepdims=True))


class VectorTable(KeyRows):
    """The part of `KeyedVectors` that stores vectors and looks them up."""

    vector_size: int
    expandos: dict[str, Array]
    vectors_lockf: Array
    _vectors: Array

    def __init_subclass__(cls, **options: Any) -> None:
        """Note whether the subclass overrides how a key is looked up, so that queries honour it."""
        super().__init_subclass__(**options)
        cls._custom_lookup = any(getattr(cls, name) is not getattr(VectorTable, name) for name in _LOOKUP_METHODS)

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        """Make a table without keys.

        Args:
            vector_size: How many numbers each vector has.
            count: How many rows to reserve. `add_vector` and `add_vectors` fill them in order. Until then they count
                in `len()` and have None in `index_to_key`, but no query sees them.
            dtype: The type of the numbers.
            mapfile_path: This has no effect, as in gensim.

        Raises:
            MemoryError: `count` vectors would not fit in memory.
        """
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
            # One step sets them all, so that a signal handler that saves cannot find new keys with old vectors.
            # Updating `vars(self)` would do that too, but CPython would then read every attribute more slowly.
            self.__dict__ = {
                **vars(self),
                "index_to_key": keys,
                "key_to_index": rows,
                "_vectors": vectors,
                "vector_size": vectors.shape[1],
                "expandos": attributes,
                "vectors_lockf": np.ones(1, np.float32),
            }
            self.norms = None
            self.next_index = self._filled()
            self._pruned_below = 0  # the min_count that left words out, if one did
            self._revision += 1

    @property
    def _lock(self) -> AbstractContextManager[bool]:
        """Hold this to change the table, or to read several of its parts that must agree."""
        return self._scratch.lock

    def _undisturbed[Result](self, read: Callable[[], Result]) -> Result:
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
        """The matrix, with a row for each of `index_to_key`. After changing it in place, call `fill_norms(True)`."""
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: Array) -> None:
        with self._scratch.lock:
            self.norms = None
            self._vectors = vectors

    @property
    def _dtype(self) -> np.dtype:
        """The type of `vectors`. A subclass that builds the matrix on demand can tell this without building it."""
        return self._vectors.dtype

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

    def __repr__(self) -> str:
        """The class, the size of the vectors and the number of keys."""
        return f"{type(self).__name__}<vector_size={self.vector_size}, {self._filled()} keys>"

    def __iter__(self) -> Iterator[Array]:
        """Iterate over the vectors, in the order of `index_to_key`."""
        return iter(self.vectors[: self._filled()])

    def __reversed__(self) -> Iterator[Array]:
        """Iterate over the vectors, from the last to the first."""
        return iter(self.vectors[: self._filled()][::-1])

    def get_vector(self, key: AnyKey, norm: bool = False) -> Array:
        """Look up the vector of one key.

        A subclass may override this, and `__contains__`, to change vectors or to make some up for unseen words.
        Every lookup, query and evaluator then calls it for the keys that it is given. Neighbours still come from
        the rows of `vectors`.

        Args:
            key: A key, or a row number as for `get_index`.
            norm: Whether to scale the vector to length 1. A zero vector stays zero.

        Returns:
            A read-only vector. Without `norm` it is a view of `vectors`, which later training changes.

        Raises:
            KeyError: The key is missing.
            ValueError: `key` is an ambiguous int; see `get_index`.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> kv.get_vector("dog", norm=True)
            array([0.8, 0.6], dtype=float32)
        """
        row = self.get_index(key)  # before the matrix is read, which another thread may be growing to add this key
        vector: Any = unit(self._vectors[row]) if norm else self._vectors[row]
        vector.setflags(False)  # naming the argument, write=, would add half to the time of a lookup
        return vector

    def _vectors_of(self, keys: Iterable[Any], norm: bool = False) -> Array:
        """A new matrix with what `get_vector` gives for each of `keys`."""
        if self._custom_lookup:
            vectors = [self.get_vector(key, norm=True) if norm else self.get_vector(key) for key in keys]
            return np.array(vectors) if vectors else np.empty((0, self.vector_size), np.float32)
        rows = self._rows(keys)
        matrix = np.asarray(self._vectors[rows])
        return divided(matrix, lengths(matrix)[:, None]) if norm else matrix

    def __getitem__(self, keys: AnyKey | Iterable[AnyKey]) -> Array:
        """Look up the vector of a key, or the vectors of several.

        Args:
            keys: One key, or a list of keys. Row numbers serve too, as for `get_index`.

        Returns:
            For one key, what `get_vector` gives. For a list, a new matrix with a row for each key.

        Raises:
            KeyError: A key is missing.
            ValueError: A key is an ambiguous int; see `get_index`.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> kv["dog"]
            array([4., 3.], dtype=float32)
            >>> kv[["car", "cat"]].tolist()
            [[0.0, 1.0], [1.0, 0.0]]
        """
        # This is `get_vector` for the commonest case, written out because a call would add half to its time.
        if not self._custom_lookup:
            try:
                row = self.key_to_index[keys]
            except KeyError, TypeError:  # a missing key, a row number or a list
                pass
            else:
                vector = self._vectors[row]
                vector.setflags(False)
                return vector
        return self.get_vector(keys) if isinstance(keys, KEY_TYPES) else self._vectors_of(listed("keys", keys))

    def fill_norms(self, force: bool = False) -> None:
        """Measure each vector's length into `norms`. Searches do this themselves when they need to.

        Args:
            force: Whether to measure again if `norms` is already there. Pass it after changing `vectors` in place.
        """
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
        """Scale a copy of every vector to length 1.

        Returns:
            A new matrix of the shape of `vectors`. A zero vector stays zero.

        Raises:
            ValueError: `vectors` was replaced by a matrix that does not have a row for each key.
        """
        with self._lock:
            return divided(self.vectors, self._norms()[:, None])

    def embedding_matrix(self, words: Iterable[AnyKey] | None = None, pad: bool = False) -> Floats:
        """Lay out vectors for `torch.nn.Embedding.from_pretrained` or Keras's `Embedding`.

        Args:
            words: The keys in the order of the rows wanted, or a mapping from key to row, such as a Keras
                `word_index`. The default is all the keys.
            pad: Whether row 0 is for padding. A list of keys then starts at row 1, and a mapping must leave it free.

        Returns:
            A new float32 matrix. The row for padding, and those of missing keys, are zeros.

        Raises:
            TypeError: `words` is a str.
            ValueError: The mapping gives a negative row, or row 0 with `pad`.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> kv.embedding_matrix(["dog", "cow"], pad=True).tolist()
            [[0.0, 0.0], [4.0, 3.0], [0.0, 0.0]]
        """
        keys = self.index_to_key[: self._filled()] if words is None else listed("words", words)
        targets = np.fromiter(words.values(), np.int64) if isinstance(words, Mapping) else np.arange(len(keys)) + pad
        if targets.min(initial=pad) < pad:
            raise ValueError(f"rows start at {int(pad)} with pad={pad}, but the mapping gives {targets.min()}")
        known = self._are_known(keys)
        matrix = np.zeros((targets.max(initial=pad - 1) + 1, self.vector_size), np.float32)
        matrix[targets[np.array(known, bool)]] = self._vectors_of(compress(keys, known))
        return matrix
