"""Arrays set aside for another pass: in memory while small, then in an unlinked file under TMPDIR."""

import io
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import cast

import numpy as np

from w2v import _core
from w2v.arrays import Array
from w2v.corpus.source import Piece, Source
from w2v.formats.files import File
from w2v.parallel import ordered_map

_MOST_IN_MEMORY = 1 << 23

type _Entry = tuple[int, np.dtype, int]
"""The place of an array's first byte, its type and its length."""


class Spool:
    """A sequence of 1-D arrays that may be larger than memory. Its temporary file closes when it is let go.

    One thread at a time may append to it. Any number may read it.
    """

    def __init__(self) -> None:
        self._file: io.BufferedIOBase = io.BytesIO()
        self._entries: list[_Entry] = []
        self._size, self._lock = 0, threading.Lock()

    @property
    def on_disk(self) -> bool:
        """Whether the arrays have outgrown memory, and so hold a temporary file open."""
        return self._size > _MOST_IN_MEMORY

    def append(self, array: Array) -> None:
        """Add a copy of `array` at the end.

        Raises:
            OSError: The temporary folder is full, or cannot be written.
        """
        self._write(self._size, array)
        self._entries.append((self._size, array.dtype, len(array)))
        self._size += array.nbytes

    def changed(self, in_place: Callable[[Array], object], workers: int) -> Iterator[Array]:
        """Have `workers` threads call `in_place` on each array. Store and yield each as its call leaves it."""

        def change(entry: _Entry) -> Array:
            array = self._read(entry)
            in_place(array)
            self._write(entry[0], array)
            return array

        return ordered_map(change, self._entries, workers)

    def items(self, first: int, count: int) -> Array:
        """Return up to `count` items from number `first` on, as if all the arrays, which have one type, were joined."""
        dtype = self._entries[0][1] if self._entries else np.dtype(np.uint32)
        count = max(min(count, self._size // dtype.itemsize - first), 0)
        return self.gather([first], [count], np.empty(count, dtype))

    def gather(self, firsts: Sequence[int], counts: Sequence[int], array: Array) -> Array:
        """Put the `items` for each of `firsts` and `counts` into `array`, and return the part that they fill."""
        done = 0
        with self._lock:
            for first, count in zip(firsts, counts, strict=True):
                self._file.seek(first * array.itemsize)
                self._file.readinto(array.data[done : done + count])
                done += count
        return array[:done]

    def __iter__(self) -> Iterator[Array]:
        return map(self._read, self._entries)

    def _read(self, entry: _Entry) -> Array:
        start, dtype, length = entry
        array = np.empty(length, dtype)
        with self._lock:
            self._file.seek(start)
            self._file.readinto(array.data)
        return array

    def _write(self, start: int, array: Array) -> None:
        try:
            with self._lock:
                if start + array.nbytes > _MOST_IN_MEMORY and isinstance(self._file, io.BytesIO):
                    self._move_to_disk(self._file)
                self._file.seek(start)
                self._file.write(array.data)
                self._file.flush()
        except OSError as error:
            cause = f"cannot keep the encoded corpus in {tempfile.gettempdir()}: {error.strerror}"
            raise OSError(error.errno, f"{cause}. Set TMPDIR to another folder") from None

    def _move_to_disk(self, memory: io.BytesIO) -> None:
        # The usual buffer would read 128 KB for each short run. One of a token's size still completes short writes.
        file = tempfile.TemporaryFile(buffering=4)  # noqa: SIM115
        weakref.finalize(self, file.close)
        file.write(memory.getvalue())
        self._file = cast(io.BufferedRandom, file)
        # Freeing so large a block whole would make glibc keep twice as much for each thread, 15 MB in all.
        memory.truncate(0)


class Recorded(Source):
    """Makes a one-shot source readable again, by recording each pass and playing the last back once it is spent.

    Args:
        source: The source to record. If it has gained more since the last pass, that is read in place of the recording.
    """

    def __init__(self, source: Source) -> None:
        self._source, self.changes = source, source.changes
        self._recording: tuple[Spool, list[int]] | None = None

    @property
    def on_disk(self) -> bool:
        """Whether the recording holds a temporary file open."""
        return self._recording is not None and self._recording[0].on_disk

    def files_read(self) -> Sequence[File]:
        return self._source.files_read()

    def pieces(self) -> Iterator[Piece]:
        spool, sentences = Spool(), []
        if self._recording is None or self.changes or self._source.has_more():
            for piece in self._source.pieces():
                for array in (*piece.words.pack(), piece.tokens):
                    spool.append(array)
                sentences.append(piece.sentences)
                yield piece
        if any(sentences) or self._recording is None:
            self._recording = spool, sentences
            return
        spool, sentences = self._recording
        arrays = iter(spool)
        for count in sentences:
            yield Piece(_core.WordTable.unpack(next(arrays), next(arrays), next(arrays)), next(arrays), count)
