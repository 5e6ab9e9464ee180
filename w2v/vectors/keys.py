"""Finding the row of a key, and deciding when an int is a row number."""

from collections.abc import Iterable
from typing import Any, TypeGuard

import numpy as np

from w2v.arrays import Counts
from w2v.vectors.missing import MissingKeyError, ambiguous_int
from w2v.vectors.scratch import Scratch


class KeyRows:
    """The part of `KeyedVectors` that knows which row each key has. `VectorTable` sets its attributes."""

    index_to_key: list[Any]
    key_to_index: dict[Any, int]
    _pruned_below: int
    _scratch: Scratch

    # Whether a subclass overrides how a key is looked up. If it does, queries call its methods for every key.
    # Otherwise they take their rows straight from the matrix, which is faster.
    _custom_lookup = False

    def __len__(self) -> int:
        """The number of rows: one for each key, and any that `count` reserved and that are still empty."""
        return len(self.index_to_key)

    def _filled(self) -> int:
        """How many rows have a key. Any rows after those are reserved by the constructor's `count`."""
        keys = self.index_to_key
        return len(self.key_to_index) if len(keys) and keys[-1] is None else len(keys)

    def __contains__(self, key: object) -> bool:
        """Whether `kv[key]` would give a vector.

        Args:
            key: A key, or a row number as for `get_index`.

        Returns:
            True if there is a vector for it. A subclass that makes up vectors for unseen words overrides this.

        Raises:
            ValueError: `key` is an ambiguous int; see `get_index`.
        """
        return key in self.key_to_index or ((type(key) is not str or self._custom_lookup) and self.has_index_for(key))

    def has_index_for(self, key: object) -> bool:
        """Whether a key has a row in `vectors`. This differs from `key in kv` only for a subclass's unseen words.

        Args:
            key: A key, or a row number as for `get_index`.

        Returns:
            True if `get_index` would find it.

        Raises:
            ValueError: `key` is an ambiguous int; see `get_index`.
        """
        return self.get_index(key, -1) >= 0

    def _is_row_number(self, key: object) -> TypeGuard[int]:
        """Whether something that is not a key stands for a row. An int does, but only where no key is an int."""
        if not isinstance(key, int | np.integer) or self._scratch.has_int_keys(self.key_to_index):
            return False
        number = int(key)
        in_range = 0 <= number < self._filled()
        if self.key_to_index.get(str(number), number) != number:
            raise ambiguous_int(number, self.key_to_index, self.index_to_key[number] if in_range else None)
        return in_range

    def get_index(self, key: object, default: int | None = None) -> int:
        """Find the row of a key in `vectors` and `index_to_key`.

        Where no key is an int, an int stands for that row, here and in every lookup and query. But if its digits
        are the str key of another row, as when numbered items were read from a text file, it is ambiguous.

        Args:
            key: A key, or a row number.
            default: What to return for a missing key. If it is None, a missing key is an error.

        Returns:
            The row, or `default`.

        Raises:
            KeyError: The key is missing and there is no `default`. The message suggests close spellings.
            ValueError: `key` is an ambiguous int. The message gives both readings.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> kv.get_index("dog"), kv.get_index("cow", -1)
            (1, -1)
        """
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
