"""Taking back an append that fails, without keeping a copy of the file."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from w2v.formats import system
from w2v.formats.files import File, is_replaceable, local_path


@contextmanager
def undone_on_failure(file: File | None) -> Iterator[None]:
    """Guard a block that appends to a file: if the block raises, the file is cut back to its former length.

    A compressed file is restored in the same way, because an append adds a whole new member to it. Other
    processes that append under this guard wait for their turn.

    Args:
        file: The file that the block appends to. The block must close the streams that it opens on it. Nothing
            is done for None, or for a stream, a pipe or a URL, from which bytes cannot be taken back.

    Raises:
        OSError: The file cannot be written.
    """
    if not is_replaceable(file):
        yield
        return
    path = os.path.realpath(local_path(file))
    existed = os.path.exists(path)
    with ExitStack() as stack:
        if sys.platform == "win32":  # before the file is opened, because its holder may have to remove it
            stack.enter_context(system.mutex(path))
        held = stack.enter_context(open(path, "ab", buffering=0))
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(held, fcntl.LOCK_EX)
        length = os.fstat(held.fileno()).st_size
        try:
            yield
            os.fsync(held.fileno())  # some file systems report a full disk only here
        except BaseException:
            held.truncate(length)
            if not existed and not length:
                held.close()  # Windows cannot remove an open file
                os.remove(path)
            raise
