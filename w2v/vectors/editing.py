"""Changing a table: adding and replacing vectors, setting attributes, and putting the keys in order."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from w2v.arrays import KEY_TYPES, AnyKey, Array, Counts, Key, resized
from w2v.vectors.missing import listed
from w2v.vectors.table import VectorTable
from w2v.vocab import falling_order


def starting_rows(seed: int, first: int, end: int, size: int) -> Array:
    """The small random vectors of this `size` that training starts from with `seed`, for the rows `first` to `end`."""
    # A row's numbers depend only on the seed and its place. A step of the generator gives two of them.
    steps, odd = divmod(first * size, 2)
    generator = np.random.Generator(np.random.PCG64(seed).advance(steps))
    fresh = generator.random(odd + (end - first) * size, np.float32)[odd:].reshape(-1, size)
    return (fresh * 2 - 1) / size


class EditableTable(VectorTable):
    """The part of `KeyedVectors` that changes it. Each change holds the table's lock, so threads take turns."""

    def _contents(self) -> tuple[list[Any], Array, dict[str, Array]]:
        """The keys at this moment, with views of their vectors and attributes. Reserved rows are left out.

        The three agree even in a signal handler, which can run while its own thread holds the lock to add a key.
        """
        with self._lock:
            if not self._scratch.appending:
                self._require_a_row_for_each_key()
            keys = list(self.index_to_key[: self._filled()])
            columns = {name: resized(column, len(keys)) for name, column in self.expandos.items()}
            return keys, np.asarray(self.vectors)[: len(keys)], columns

    def __setitem__(self, keys: AnyKey | Iterable[AnyKey], weights: ArrayLike) -> None:
        """Set the vector of a key, or those of several, adding any that are new.

        Args:
            keys: One key, or a list of keys. An int is a key here, never a row number.
            weights: A vector, or a matrix with a row for each key.

        Raises:
            ValueError: `weights` has the wrong shape, or a key is an ambiguous int; see `get_index`.
        """
        self.add_vectors(keys, weights, replace=True)

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place. The lengths are lost, so a model should not train further."""
        with self._lock:
            self.vectors = self._writable_vectors()
            norms, self.norms = self._norms(), None
            self.vectors /= np.where(norms == 0, 1, norms)[:, None]

    def _writable_vectors(self) -> Array:
        """`vectors`, or a copy if it is read-only, as a mapped file is."""
        vectors = self.vectors
        return vectors if vectors.flags.writeable else np.array(vectors)

    def add_vector(self, key: AnyKey, vector: ArrayLike) -> int:
        """Add one key with its vector. Adding many keys one by one takes linear time, and threads may do so at once.

        Args:
            key: The new key. If it is already there, it keeps its vector.
            vector: `vector_size` numbers.

        Returns:
            The key's row. A new key takes the first row that `count` reserved, or else a new row at the end.

        Raises:
            ValueError: `vector` has the wrong size.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vector("cat", [1, 0]), kv.add_vector("dog", [4, 3])
            (0, 1)
        """
        matrix = self._matrix(vector, 1)
        with self._scratch.lock:
            if key not in self.key_to_index and self._filled() < len(self):
                self._append([key], matrix)
            else:
                # As in gensim, this goes through `add_vectors`, so a subclass with arrays to grow sees every new row.
                self.add_vectors([key], matrix)
            return self.key_to_index[key]

    def _matrix(self, weights: ArrayLike, rows: int) -> Array:
        """`weights` as a matrix of that many vectors. A single vector may be given flat."""
        matrix = np.asarray(weights, self.vectors.dtype)
        if matrix.shape != (rows, self.vector_size) and (rows > 1 or matrix.shape != (rows * self.vector_size,)):
            raise ValueError(f"expected {rows} vectors of size {self.vector_size}, not the shape {matrix.shape}")
        return matrix.reshape(rows, self.vector_size)

    def add_vectors(
        self,
        keys: AnyKey | Iterable[AnyKey],
        weights: ArrayLike,
        extras: Mapping[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Add keys with their vectors. New keys fill the rows that `count` reserved, and then go at the end.

        Args:
            keys: One key, or a list of keys.
            weights: A matrix with a row for each key.
            extras: Attributes by name, such as 'count', each with a value for each key.
            replace: Whether a key that is already there takes the new vector and attributes, or keeps its own.

        Raises:
            ValueError: `weights` or one of `extras` has the wrong shape. Or, with `replace`, a key is an ambiguous
                int; see `get_index`.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog"], [[1, 0], [4, 3]], extras={"count": [20, 7]})
            >>> kv.index_to_key, int(kv.get_vecattr("dog", "count"))
            (['cat', 'dog'], 7)
        """
        keys = keys.tolist() if isinstance(keys, np.ndarray) else keys
        keys = [keys] if isinstance(keys, KEY_TYPES) else listed("keys", keys)
        matrix = self._matrix(weights, len(keys))
        columns = {name: np.atleast_1d(column) for name, column in (extras or {}).items()}
        if any(len(column) != len(keys) for column in columns.values()):
            raise ValueError(f"each of extras must have a value for each of the {len(keys)} keys")
        with self._lock:
            # These map a key to its place in `keys`. Of a repeated key, `replace` takes the last, and adding the first.
            new: dict[Any, int] = {}
            replaced: dict[Any, int] = {}
            for place, key in enumerate(keys):
                if key in self.key_to_index:
                    if replace:
                        replaced[key] = place
                elif replace:
                    self._is_row_number(key)  # raises if an int may be meant to replace the str key with its digits
                    new[key] = place
                else:
                    new.setdefault(key, place)
            if new:
                self._append(list(new), matrix if len(new) == len(keys) else matrix[list(new.values())])
            if replaced:
                self._write(self._rows(replaced), matrix[list(replaced.values())])
            for name, column in columns.items():
                places = new | replaced
                self._attribute(name, column.dtype)[self._rows(places)] = column[list(places.values())]

    def _write(self, rows: slice | Counts, matrix: Array) -> None:
        """Overwrite rows. The caller holds the lock."""
        scratch, vectors = self._scratch, self._writable_vectors()
        scratch.norms = None
        scratch.writes += 1
        vectors[rows] = matrix
        self._vectors = vectors
        scratch.writes += 1

    def _append(self, keys: list[Any], matrix: Array) -> None:
        """Add new keys, in the reserved rows as far as those reach. The caller holds the lock."""
        if None in keys:
            raise TypeError("a key must be a str or an int, not None")
        self._require_a_row_for_each_key()
        old, first = len(self), self._filled()
        if self.index_to_key[first : first + len(keys)].count(None) < min(old - first, len(keys)):
            first = old  # the reserved rows were filled by hand, out of order
        end = first + len(keys)
        self._scratch.appending = True
        if end > old:
            self._fit_arrays(old, end)
        self._write(slice(first, end), matrix)
        # The keys come last, so that a thread that finds a key finds its vector too.
        self.index_to_key[first:end] = keys
        self.key_to_index.update(zip(keys, range(first, end), strict=True))
        self.next_index, self._scratch.appending = end, False
        self._revision += 1

    def _fit_arrays(self, old: int, rows: int) -> None:
        """Cut or pad every array that has an entry for each key, from `old` rows to `rows`."""
        self.vectors = self._scratch.fitted("vectors", self.vectors, rows)
        self._fit_attributes(rows)
        # A single factor applies to all keys. With one key, a factor other than 1 is taken to be that key's own.
        if np.size(self.vectors_lockf) == old > 1 or (old == 1 and np.any(self.vectors_lockf != 1)):
            self.vectors_lockf = self._scratch.fitted("vectors_lockf", np.asarray(self.vectors_lockf), rows, fill=1)

    def _fit_attributes(self, rows: int) -> None:
        for name, column in self.expandos.items():
            self.expandos[name] = self._scratch.fitted(("attribute", name), np.asanyarray(column), rows)

    def resize_vectors(self, seed: int = 0) -> None:
        """Cut or extend the vectors and attributes to fit an `index_to_key` that was changed by hand.

        Args:
            seed: The seed for the new rows, which are small random vectors, as at the start of training.
        """
        with self._lock:
            old, size = len(self.vectors), self.vector_size
            self._fit_arrays(old, len(self))
            if len(self) > old:
                self._write(slice(old, None), starting_rows(seed, old, len(self), size))
            self._revision += 1

    def _drop_reserved_rows(self) -> None:
        """Remove the rows that `count` reserved and no key has taken."""
        with self._lock:
            if self._filled() < len(self):
                del self.index_to_key[self._filled() :]
                self.resize_vectors()

    def allocate_vecattrs(self, attrs: Iterable[str] | None = None, types: Iterable[DTypeLike] | None = None) -> None:
        """Make sure that every attribute has a value for every key. A value that was not set is 0.

        Args:
            attrs: The names of attributes to create, if they do not exist.
            types: The NumPy type of each of `attrs`. An attribute that exists is widened to hold that type too.

        Raises:
            TypeError: `attrs` is a str.
            ValueError: `attrs` and `types` differ in length.
        """
        with self._lock:
            self._fit_attributes(len(self))
            for name, dtype in zip(listed("attrs", attrs or ()), types or (), strict=True):
                self._attribute(name, np.dtype(dtype))

    def _attribute(self, name: str, dtype: np.dtype) -> Array:
        """The column to write values of this type to, widened if need be so that none is cut."""
        column = self.expandos.get(name)
        dtype = dtype if dtype.kind in "biuf" else np.dtype(object)
        if column is None:
            column = np.zeros(len(self), dtype)
        column = self._scratch.fitted(("attribute", name), column, len(self))
        self.expandos[name] = column.astype(np.promote_types(column.dtype, dtype), copy=not column.flags.writeable)
        self._revision += name == "count"
        return self.expandos[name]

    def set_vecattr(self, key: AnyKey, attr: str, val: object) -> None:
        """Set an attribute of one key. Each attribute is an array in `expandos`, with a value for each row.

        Args:
            key: A key, or a row number as for `get_index`.
            attr: The attribute's name, such as 'count'. If it is new, it is 0 for all other keys.
            val: The value. The array is widened if it cannot hold this as it is.

        Raises:
            KeyError: The key is missing.
        """
        with self._lock:
            row = self.get_index(key)
            self._attribute(attr, np.asarray(val).dtype if np.isscalar(val) else np.dtype(object))[row] = val

    def get_vecattr(self, key: AnyKey, attr: str) -> Any:
        """Look up an attribute of one key.

        Args:
            key: A key, or a row number as for `get_index`.
            attr: The attribute's name. 'count' is how often the key came up in the corpus.

        Returns:
            The value, of whatever type was set. A number comes back as a NumPy scalar.

        Raises:
            KeyError: The key or the attribute is missing.
        """
        row = self.get_index(key)
        return self.expandos[attr][row]

    def _counts(self) -> Counts:
        """How often each key was seen; 0 where that is not known."""
        counts = np.nan_to_num(np.asarray(self.expandos.get("count", ()), float)).clip(0, 2**53)
        return resized(counts.astype(np.int64), len(self))

    def sort_by_descending_frequency(self) -> None:
        """Put the keys in order of falling 'count', with their vectors and attributes. Row numbers change."""
        with self._lock:
            filled = self._filled()
            self._reorder(np.append(falling_order(self._counts()[:filled]), np.arange(filled, len(self))))

    def _reorder(self, order: Counts) -> None:
        """Move row `order[i]` to row `i`, with everything that belongs to it."""
        locks, pruned_below = self.vectors_lockf, self._pruned_below
        self._take(self, order, self.expandos)
        self.vectors_lockf = np.asarray(locks)[order] if np.size(locks) == len(order) else locks
        self._pruned_below = pruned_below

    def _take(self, source: VectorTable, rows: Counts, attributes: Iterable[str]) -> None:
        """Replace the contents with copies of some rows of `source`, and of the named attributes."""
        keys = [source.index_to_key[row] for row in rows.tolist()]
        self._fill(keys, np.asarray(source.vectors[rows]), {name: source.expandos[name][rows] for name in attributes})

    def _take_keys(self, source: VectorTable, keys: Iterable[Key], rowless: bool, attributes: bool) -> None:
        """Replace the contents with the vectors that `source` gives for those of `keys` that it knows.

        `rowless` admits keys that have no row, for which a subclass makes up a vector. Their attributes are 0.
        """
        is_known = source.__contains__ if rowless else source.has_index_for
        asked = list(filter(is_known, dict.fromkeys(listed("keys", keys))))
        # A row number becomes the key in that row, so two of those asked for can turn out to be the same.
        found = {source._key_of(key): source.get_index(key, -1) for key in asked}
        rows = np.fromiter(found.values(), np.int64)
        columns = {}
        for name, column in source.expandos.items() if attributes else ():
            columns[name] = np.zeros((len(rows), *column.shape[1:]), column.dtype)
            columns[name][rows >= 0] = column[rows[rows >= 0]]
        self._fill(list(found), source._vectors_of(found), columns)
