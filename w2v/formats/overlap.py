"""Refusing an output that is the same file as an input, or as another output."""

import os
import stat
from collections.abc import Hashable, Iterable
from contextlib import suppress

from w2v.formats.files import File, is_local, is_path, local_path, name_of, outermost


def _status(file: File) -> os.stat_result | None:
    """What the system knows of a file, or None for a URL, a stream in memory or a file that does not exist."""
    with suppress(OSError, ValueError, AttributeError):
        if is_local(file):
            return os.stat(local_path(outermost(file)))
        if not is_path(file):
            return os.fstat(file.fileno())  # type: ignore[union-attr]
    return None


def _identity(file: File) -> Hashable:
    """A value that all names of one file share, as do the streams that are open on it."""
    if status := _status(file):
        # A terminal or /dev/null stores nothing, so any number of outputs may share it.
        if stat.S_ISCHR(status.st_mode):
            return object()
        if status.st_ino:  # on Windows it is 0 for every pipe, and for every file on some network drives
            return status.st_dev, status.st_ino
    if is_local(file):
        return os.path.normcase(os.path.realpath(local_path(file)))
    return os.fspath(file) if is_path(file) else id(file)


def is_same_file(first: File, second: File) -> bool:
    """Tell whether the paths or streams `first` and `second` lead to one file or pipe, through any links."""
    return _identity(first) == _identity(second)


def require_separate(outputs: Iterable[File | None], inputs: Iterable[File | None] = ()) -> None:
    """Check, before any work is done, that writing the outputs destroys no input and no other output.

    Args:
        outputs: The paths or streams to be written. None stands for an output that was not asked for.
        inputs: The paths or streams to be read, with folders already listed as files. None is passed over.

    Raises:
        ValueError: An output is the same file as an input or as another output, by whatever name.
    """
    written: dict[Hashable, File] = {}
    for output in (output for output in outputs if output is not None):
        if (identity := _identity(output)) in written:
            names = f"{name_of(written[identity])} and {name_of(output)}"
            raise ValueError(f"the outputs {names} are the same file, so one would be lost: choose another name")
        written[identity] = output
    for file in (file for file in inputs if file is not None):
        status = _status(file)
        two_way = status is not None and stat.S_ISSOCK(status.st_mode)  # as standard input and output may be
        if not two_way and (identity := _identity(file)) in written:
            raise ValueError(f"{name_of(written[identity])} is also an input, and would be lost: choose another name")
