"""Naming the file in the errors that a decompressor raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO


@contextmanager
def naming_damage(name: str) -> Iterator[None]:
    """Turn whatever a decompressor raises into an EOFError or an OSError that has the file's `name`."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        kind = EOFError if isinstance(error, EOFError) else OSError
        raise kind(f"{name} cannot be decompressed: {error}") from error


@dataclass
class Decompressed:
    """A decompressing stream whose errors name its file.

    Each decompressor has its own kinds of error. They are caught around `read` alone, so that an error in the
    code which uses the bytes is never mistaken for one of them.
    """

    stream: IO[bytes]
    name: str

    def read(self, size: int = -1) -> bytes:
        """Return up to `size` bytes, or raise EOFError if the file is cut short and OSError if it is damaged."""
        with naming_damage(self.name):
            return self.stream.read(size)
