"""The operations on files in which Windows differs from other systems, made to behave alike."""

import errno
import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

_SHARE_ALL = 7  # others may read, write, and rename or delete
_WAIT_SLICE = 100  # milliseconds; Ctrl-C is handled between waits


def open_shared(path: str | Path, mode: str = "rb") -> IO[bytes]:
    """Open an existing file, and leave others free to rename or delete it while it is open or mapped.

    On Windows, a plain `open` forbids that. For the same reason it cannot open a `TemporaryFile` by its name.

    Args:
        path: The file.
        mode: 'rb' or 'r+b'.

    Returns:
        The open file.

    Raises:
        OSError: The file cannot be opened.
    """
    return open(path, mode, opener=_shared_descriptor)


def _shared_descriptor(path: str, flags: int) -> int:
    if sys.platform != "win32":
        return os.open(path, flags)
    import _winapi
    import msvcrt

    access = _winapi.GENERIC_READ | (_winapi.GENERIC_WRITE if flags & os.O_RDWR else 0)
    try:
        handle = _winapi.CreateFile(path, access, _SHARE_ALL, 0, _winapi.OPEN_EXISTING, 0, 0)
    except OSError as error:
        code = errno.EISDIR if os.path.isdir(path) else error.errno  # Windows reports a folder as "access denied"
        raise OSError(code, os.strerror(code), path) from None
    return msvcrt.open_osfhandle(handle, flags)


def can_seek(stream: Any) -> bool:
    """Tell whether `stream` can go back to an earlier position. On Windows, pipes wrongly say that they can."""
    if sys.platform == "win32":
        with suppress(OSError, ValueError, AttributeError):  # a stream in memory has no descriptor
            if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                return False
    return getattr(stream, "seekable", bool)()


def replace(new: Path, old: Path) -> None:
    """Rename a file over another, which whoever has it open or mapped goes on seeing.

    Windows cannot overwrite a file that is in use, but it can rename one that `open_shared` opened. So there the old
    file first moves to a hidden name, from which it vanishes when its last user lets go. An empty file has
    nothing to lose, so it is filled in place: programs often save to the name of an open `NamedTemporaryFile`.

    Args:
        new: The file to rename.
        old: Its new name, on the same file system.

    Raises:
        OSError: The file cannot be replaced. The old one is still in place.
    """
    try:
        new.replace(old)
    except PermissionError:
        if sys.platform == "win32" and old.is_file():
            return _replace_in_use(new, old)
        raise


if sys.platform == "win32":

    def _replace_in_use(new: Path, old: Path) -> None:
        try:
            _swap(new, old) if old.stat().st_size else _fill(new, old)
        except PermissionError as error:
            raise PermissionError(
                f"cannot replace {old}: it is open in a program, or protected. Close it, or save under another name"
            ) from error

    def _swap(new: Path, old: Path) -> None:
        aside = old.rename(old.with_name(f".w2v-{uuid4().hex}.replaced"))
        try:
            new.rename(old)
        except BaseException:
            with suppress(FileExistsError):  # Ctrl-C came after the new file was in place
                aside.rename(old)
            raise
        with suppress(OSError):
            os.close(os.open(aside, os.O_RDONLY | os.O_TEMPORARY))

    def _fill(new: Path, old: Path) -> None:
        with new.open("rb") as source, open(old, "r+b", buffering=0, opener=_shared_descriptor) as target:
            try:
                shutil.copyfileobj(source, target)
                os.fsync(target.fileno())
            except BaseException:
                target.truncate(0)
                raise

    @contextmanager
    def mutex(path: str | Path, wait: bool = True) -> Iterator[None]:
        """Keep this machine's other processes and threads from a path, as `flock` does elsewhere.

        Windows cannot lock a folder, and its lock on a file would stop the holder's own streams too. So a named
        mutex stands for the path. Windows releases it when its holder is killed.

        Args:
            path: The file or folder, which need not exist.
            wait: Whether to wait for another holder.

        Raises:
            BlockingIOError: Another holds it, and `wait` is false.
        """
        import _winapi

        name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()
        handle = _winapi.CreateMutexW(0, False, f"Global\\w2v-{name}")
        try:
            while _winapi.WaitForSingleObject(handle, _WAIT_SLICE if wait else 0) == _winapi.WAIT_TIMEOUT:
                if not wait:
                    raise BlockingIOError(errno.EAGAIN, "it is in use", os.fspath(path))
            yield
        finally:
            with suppress(OSError):  # the wait may have ended without the mutex
                _winapi.ReleaseMutex(handle)
            _winapi.CloseHandle(handle)
