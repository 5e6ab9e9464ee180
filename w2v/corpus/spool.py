"""Arrays set aside for another pass: in memory while small, then in an unlinked file under TMPDIR."""

import tempfile
import weakref
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from w2v import _core
from w2v.arrays import Array
from w2v.corpus.source import Piece, Source
from w2v.formats.files import File

_MOST_IN_MEMORY = 1 << 23


class Spool:
    """A sequence of 1-D arrays that may be larger than memory. Its temporary file closes when it is let go."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._entries: list[tuple[int, np.dtype, int]] = []
        self._size = 0

    @property
    def on_disk(self) -> bool:
        """Whether the arrays have outgrown memory, and so hold a temporary file open."""
        return self._size > _MOST_IN_MEMORY

    def append(self, array: Array) -> None:
        """Add a copy of `array` at the end.

        Raises:
            OSError: The temporary folder is full, or cannot be written.
        """
        try:
            self._file.seek(self._size)
            self._file.write(array.data)
            self._file.flush()
        except OSError as error:
            cause = f"cannot keep the encoded corpus in {tempfile.gettempdir()}: {error.strerror}"
            raise OSError(error.errno, f"{cause}. Set TMPDIR to another folder") from None
        self._entries.append((self._size, array.dtype, len(array)))
        self._size += array.nbytes

    def change(self, in_place: Callable[[Array], object]) -> None:
        """Call `in_place` on each array, and store the array as that call leaves it."""
        for (start, _, _), array in zip(self._entries, self, strict=True):
            in_place(array)
            self._file.seek(start)
            self._file.write(array.data)

    def items(self, first: int, count: int) -> Array:
        """Return up to `count` items from number `first` on, as if all the arrays, which have one type, were joined."""
        dtype = self._entries[0][1] if self._entries else np.dtype(np.uint32)
        array = np.empty(max(min(count, self._size // dtype.itemsize - first), 0), dtype)
        self._file.seek(first * dtype.itemsize)
        self._file.readinto(array.data)
        return array

    def __iter__(self) -> Iterator[Array]:
        for start, dtype, length in self._entries:
            array = np.empty(length, dtype)
            self._file.seek(start)
            self._file.readinto(array.data)
            yield array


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
