"""Temporary files and folders that do not pile up when a process is killed."""

import os
import shutil
import socket
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from w2v.formats import system

_LONGEST_SAVE = 24 * 3600  # seconds


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.folders: list[Path] = []  # those that this thread has locked, or is about to lock


_this_thread = _ThisThread()


@contextmanager
def unlinked_file() -> Iterator[tuple[IO[bytes], Path]]:
    """Make a temporary file that has no name in any folder, so that it vanishes however the process ends.

    Yields:
        The open file, and a path by which this process can open it a second time, with `system.open_shared`.
    """
    with tempfile.TemporaryFile() as stream:
        yield stream, Path(stream.name if isinstance(stream.name, str) else f"/dev/fd/{stream.fileno()}")


@contextmanager
def workspace(target: Path) -> Iterator[Path]:
    """Make an empty hidden folder in which to prepare a file, and remove it afterwards.

    Processes and threads that ask for the same target take turns. Folders that killed processes left beside the
    target are removed first.

    Args:
        target: The file to be prepared. The folder is made beside it, so that a rename can move the result into place.

    Yields:
        The folder.
    """
    host = f".w2v-{zlib.crc32(socket.gethostname().encode()):08x}"  # on Windows, platform.node() would query WMI
    folder = target.with_name(f"{host}{zlib.crc32(os.fsencode(target.name)):08x}.partial")
    while folder in _this_thread.folders:
        # A signal handler is saving in the middle of another save, which cannot let go until the handler returns.
        folder = folder.with_stem(f"{folder.stem}+")
    for other in set(target.parent.glob(".w2v-*.partial")).difference(_this_thread.folders):
        with suppress(OSError), _locked(other, wait=False):
            # On a network file system another machine's locks may not show here, so its folders get a day's grace.
            if other.name.startswith(host) or time.time() - other.stat().st_mtime > _LONGEST_SAVE:
                shutil.rmtree(other)
    with _locked(folder, wait=True):
        try:
            for leftover in folder.iterdir():
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, wait: bool) -> Iterator[None]:
    """Lock a folder, and record that this thread holds it."""
    _this_thread.folders.append(folder)
    try:
        with _system_lock(folder, wait):
            yield
    finally:
        _this_thread.folders.remove(folder)


@contextmanager
def _system_lock(folder: Path, wait: bool) -> Iterator[None]:
    """Make a folder if need be, and hold the operating system's lock on it.

    Without `wait`, it raises an OSError if someone else holds the lock, or if the system has no such locks.
    """
    if sys.platform == "win32":
        with system.mutex(folder, wait):
            folder.mkdir(exist_ok=True)
            yield
        return
    import fcntl

    while True:
        with suppress(FileExistsError):
            folder.mkdir(0o700)
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except FileNotFoundError:
            continue
        try:
            with suppress(*[OSError] if wait else []):  # some network file systems have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            # The previous holder removes the folder when it is done, so the lock may be on one that is gone.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), folder.stat()):
                    break
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)
    try:
        yield
    finally:
        os.close(descriptor)
