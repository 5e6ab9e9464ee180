"""Opening local, compressed and remote files, and replacing a file whole or not at all."""

from __future__ import annotations

import io
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeGuard, cast

from w2v.formats.decompressed import Decompressed
from w2v.formats.temporary import workspace

PathLike: TypeAlias = str | os.PathLike[str]
File: TypeAlias = PathLike | IO[Any]

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".lz4")
_BYTES_A_WRITE = 1 << 16  # the slowest compressor takes a fraction of a second for this many
_LARGEST_DRAFT_IN_MEMORY = 1 << 22  # bytes


def is_path(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` is a name, such as a path or a URL, and not an open file."""
    return isinstance(file, str | os.PathLike)


def is_local(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` names something on this machine: a path, or a `file://` URL."""
    return is_path(file) and "://" not in os.fspath(file).removeprefix("file://")


def local_path(file: PathLike) -> str:
    """Return the path that the local name `file` stands for, with `file://` removed and `~` expanded."""
    return os.path.expanduser(os.fspath(file).removeprefix("file://"))


def is_plain(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` names a local file that is not compressed."""
    return is_local(file) and not os.fspath(file).lower().endswith(COMPRESSED_SUFFIXES)


def name_of(file: File) -> str:
    """Return what a message should call `file`, which may be a name or an open file."""
    return os.fspath(file) if is_path(file) else str(getattr(file, "name", "the stream"))


def _open(file: Any, mode: str) -> AbstractContextManager[IO[bytes]]:
    """Open a name, with the compression that its suffix calls for. An open file is passed through and left open."""
    if hasattr(file, "read") or hasattr(file, "write"):
        return nullcontext(file)
    if not is_path(file):
        raise TypeError(f"expected a path or an open file, not {type(file).__name__}")
    if is_plain(file):  # importing smart_open takes longer than most commands
        return open(local_path(file), mode)
    import smart_open

    # The compression is named outright. Left to infer it, a smart_open that lacks it would pass the bytes through.
    suffix = next((suffix for suffix in COMPRESSED_SUFFIXES if os.fspath(file).lower().endswith(suffix)), None)
    return smart_open.open(os.fspath(file), mode, compression=suffix or "infer_from_extension")


@contextmanager
def reading(file: File) -> Iterator[IO[bytes]]:
    """Open a file for reading, and decompress it if its name says that it is compressed.

    Args:
        file: A path, a URL or an open binary file. An open file is left open.

    Yields:
        A stream of the file's bytes.

    Raises:
        OSError: The file cannot be opened. Reading raises this too if the file cannot be decompressed.
        EOFError: Reading raises this if a compressed file is cut short.
    """
    with _open(file, "rb") as stream:
        compressed = is_path(file) and os.fspath(file).lower().endswith(COMPRESSED_SUFFIXES)
        yield cast(IO[bytes], Decompressed(stream, name_of(file))) if compressed else stream


def require_writable(file: File) -> None:
    """Check that a file can be written, before the long work whose result is to go there.

    Args:
        file: Where the result will go. URLs and open files are not checked.

    Raises:
        IsADirectoryError: The name is that of a folder.
        FileNotFoundError: The file's folder does not exist.
        PermissionError: The folder or the file is not writable, or a new file could not keep the old one's owner.
    """
    if not is_local(file):
        return
    target = Path(os.path.realpath(local_path(file)))
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {file}: it is a folder")
    if not is_replaceable(file):
        return
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {file}: there is no folder {target.parent}")
    if not _may_write(target.parent):
        raise PermissionError(f"cannot write {file}: the folder {target.parent} is not writable")
    if target.exists():
        # Renaming over a file asks nothing of its permissions, so they have to be checked here.
        if not _may_write(target):
            raise PermissionError(f"cannot write {file}: the file is read-only, or belongs to another user")
        if sys.platform != "win32" and _owners(target.stat()) != (os.geteuid(), os.getegid()):
            with tempfile.TemporaryFile(dir=target.parent) as trial:
                _copy_owners(target, trial.fileno())


def _may_write(path: Path) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def _owners(status: os.stat_result) -> tuple[int, int]:
    return status.st_uid, status.st_gid


def _copy_owners(old: Path, descriptor: int) -> None:
    """Give an open file the owner and group of the file that it is to replace."""
    wanted, present = old.stat(), os.fstat(descriptor)
    if sys.platform == "win32" or _owners(wanted) == _owners(present):
        return
    try:
        os.fchown(descriptor, *_owners(wanted))
    except OSError as error:
        # Users may own a file of a group that they are not in. If that group has no special rights, none are lost.
        group_matters = (wanted.st_mode & stat.S_IRWXG) >> 3 != wanted.st_mode & stat.S_IRWXO
        if wanted.st_uid != present.st_uid or group_matters:
            raise PermissionError(
                f"cannot replace {old}: the new file could not keep its owner ({wanted.st_uid}) and group "
                f"({wanted.st_gid}). Remove it first, or save under another name"
            ) from error


def is_replaceable(file: object) -> TypeGuard[PathLike]:
    """Tell whether `file` names a local regular file or one yet to be made, and not a pipe, a device or a URL."""
    if not is_local(file) or local_path(file).startswith(("/dev/std", "/dev/fd/")):
        return False
    return os.path.isfile(local_path(file)) or not os.path.exists(local_path(file))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Replace a local file in one step, so that a failure or a kill leaves the old file whole.

    The new file keeps the old one's mode, owner and group. A process that has mapped the old file goes on seeing it.

    Args:
        path: The file to replace or create. A symbolic link is followed.

    Yields:
        The path of an empty file to write. It takes the place of `path` if the block succeeds.

    Raises:
        OSError: `require_writable` refuses the path, or writing fails.
    """
    target = Path(os.path.realpath(local_path(path)))
    require_writable(target)
    with workspace(target) as folder:
        partial = folder / target.name
        partial.touch()
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
            if target.exists():
                _copy_owners(target, written.fileno())
                shutil.copystat(target, partial)  # the mode, and extended attributes such as access lists
                os.utime(partial)
        partial.replace(target)


@contextmanager
def writing(file: File, append: bool = False) -> Iterator[IO[bytes]]:
    """Open a file for writing, and compress it if its name says so. A local file changes only if the block succeeds.

    Args:
        file: A path, a URL or an open binary file. An open file is left open.
        append: Whether to add to the end of the file. It is then written in place, and it is up to
            `appending.undone_on_failure` to take back an append that fails.

    Yields:
        A stream to write to.

    Raises:
        OSError: The file cannot be written.
    """
    if append or not is_replaceable(file):
        with _open(file, "ab" if append else "wb") as stream:
            yield _interruptible(file, stream)
    else:
        with replacing(file) as partial, _open(partial, "wb") as stream:
            yield _interruptible(partial, stream)


class _SmallWrites(io.BufferedIOBase):
    """Passes data to a stream in small pieces, because Python handles Ctrl-C only between calls to a compressor."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def flush(self) -> None:
        if not self._stream.closed:  # this object is flushed once more when it is collected
            self._stream.flush()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        view = memoryview(data)
        if view.nbytes:  # an empty view cannot always be cast
            view = view.cast("B")
            for start in range(0, len(view), _BYTES_A_WRITE):
                self._stream.write(view[start : start + _BYTES_A_WRITE])
        return view.nbytes


def _interruptible(file: File, stream: IO[bytes]) -> IO[bytes]:
    return stream if is_plain(file) or not is_path(file) else cast(IO[bytes], _SmallWrites(stream))


@contextmanager
def rewriting(file: File) -> Iterator[IO[bytes]]:
    """Like `writing`, but with a stream that can go back and overwrite what it has written.

    A compressor, a pipe or an upload cannot do that. For those, the stream leads to a temporary draft, which is
    copied to the file when the block ends.

    Args:
        file: A path, a URL or an open binary file.

    Yields:
        A stream that can write, tell and seek.

    Raises:
        OSError: The file or the draft cannot be written.
    """
    with writing(file) as stream:
        if _can_overwrite(stream):
            yield stream
            return
        # The folder of the file is preferred, because the system's temporary folder may be small or held in memory.
        folder = os.path.dirname(os.path.realpath(local_path(file))) if is_replaceable(file) else None
        with tempfile.SpooledTemporaryFile(_LARGEST_DRAFT_IN_MEMORY, dir=folder) as draft:
            yield draft
            draft.seek(0)
            shutil.copyfileobj(draft, stream, _BYTES_A_WRITE)


def _can_overwrite(stream: IO[bytes]) -> bool:
    """Whether a stream can go back and overwrite its own bytes.

    `seekable()` alone does not tell: gzip's files can only seek forwards, and appending ignores the position.
    """
    raw = stream.raw if isinstance(stream, io.BufferedWriter | io.BufferedRandom) else stream
    if not isinstance(raw, io.FileIO):
        return isinstance(stream, io.BytesIO)
    if sys.platform != "win32":
        import fcntl

        if fcntl.fcntl(raw, fcntl.F_GETFL) & os.O_APPEND:  # as after a shell's >>, which `mode` does not show
            return False
    return raw.seekable() and "a" not in raw.mode
