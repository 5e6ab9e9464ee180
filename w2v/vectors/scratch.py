"""What a table of vectors keeps only for speed and for safety between threads. No file or pickle holds any of it."""

import os
import threading
from itertools import islice
from typing import Any
from weakref import WeakSet

import numpy as np

from w2v.arrays import Array, resized


class Scratch:
    """The lock and the caches of one table. A copy or a pickle of it comes out empty.

    Attributes:
        lock: Held by whatever changes the table or fills a cache. Lookups and searches normally run without it.
        writes: Rises before and after each change to the vectors, so that a search can tell that one overlapped it.
        appending: Whether keys are being added, during which the arrays can be longer than the list of keys.
        norms: The length of each vector, or None if the vectors have changed since they were measured.
        rows_measured: How many rows queries have measured for themselves since `norms` was last filled.
    """

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.writes = 0
        self.appending = False
        self.norms: Array | None = None
        self.rows_measured = 0
        self._keys_seen: tuple[dict[Any, int] | None, int, bool] = None, 0, False
        self._buffers: dict[object, tuple[Array, Array]] = {}
        _LIVE.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scratch, ()

    def has_int_keys(self, keys: dict[Any, int]) -> bool:
        """Whether any of `keys` is an int. Only those added since the last call are looked at."""
        seen, count, found = self._keys_seen
        if seen is keys and count == len(keys):
            return found
        with self.lock:
            if seen is not keys or count > len(keys):
                count, found = 0, False
            kinds = set(map(type, islice(reversed(keys), len(keys) - count)))
            found = found or any(issubclass(kind, int | np.integer) for kind in kinds)
            self._keys_seen = keys, len(keys), found
        return found

    def fitted(self, name: object, array: Array, rows: int, fill: int = 0) -> Array:
        """`array` cut to `rows` or padded with `fill`, such that growing it row by row takes linear time in all.

        A padded array is the start of a longer buffer, which is kept under `name`. If that same array comes
        back to be padded again, it grows into the rest of the buffer and nothing is copied.
        """
        if rows <= len(array):
            return resized(array, rows)
        last, buffer = self._buffers.get(name, (None, array))
        if last is not array or rows > len(buffer):
            buffer = np.zeros((rows + len(array) // 8, *array.shape[1:]), array.dtype)
            buffer[: len(array)] = array
        grown = buffer[:rows]
        if fill:
            grown[len(array) :] = fill
        self._buffers[name] = grown, buffer
        return grown

    def forget(self) -> None:
        """Let go of the keys and arrays of a table whose contents are being replaced."""
        self._keys_seen = None, 0, False
        self._buffers.clear()


_LIVE: WeakSet[Scratch] = WeakSet()


def _renew_locks() -> None:
    """A forked child inherits locks, but not the threads that held them, and would wait for those for ever."""
    for scratch in _LIVE:
        scratch.lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_locks)
