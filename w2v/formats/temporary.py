"""Temporary files and folders that do not pile up when a process is killed."""

import os
import platform
import shutil
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_LONGEST_SAVE = 24 * 3600  # seconds


class _ThisThread(threading.local):
    def __init__(self) -> None:
        self.folders: list[Path] = []  # those that this thread has locked, or is about to lock


_this_thread = _ThisThread()


@contextmanager
def unlinked_file() -> Iterator[tuple[IO[bytes], Path]]:
    """A file that goes with this process, and a path by which the process can open it again."""
    with tempfile.TemporaryFile() as stream:
        yield stream, Path(stream.name if isinstance(stream.name, str) else f"/dev/fd/{stream.fileno()}")


@contextmanager
def workspace(target: Path) -> Iterator[Path]:
    """An empty folder beside `target`, held by one process at a time. Those that killed processes left are removed."""
    host = f".w2v-{zlib.crc32(platform.node().encode()):08x}"
    folder = target.with_name(f"{host}{zlib.crc32(os.fsencode(target.name)):08x}.partial")
    while folder in _this_thread.folders:
        # A signal handler is saving in the middle of another save, which cannot let go until the handler returns.
        folder = folder.with_stem(f"{folder.stem}+")
    for other in set(target.parent.glob(".w2v-*.partial")).difference(_this_thread.folders):
        with suppress(OSError), _locked(other, wait=False):
            # On a network file system, another machine's locks do not show here.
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
    """Makes the folder if need be. Without `wait`, anything short of a real lock is an OSError."""
    if sys.platform == "win32":  # there, a file in use cannot be removed or replaced
        if not wait:
            raise BlockingIOError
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
