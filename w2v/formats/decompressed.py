"""Naming the file in the errors that a decompressor raises."""

from dataclasses import dataclass
from typing import IO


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
        try:
            return self.stream.read(size)
        except MemoryError:
            raise
        except Exception as error:
            kind = EOFError if isinstance(error, EOFError) else OSError
            raise kind(f"{self.name} cannot be decompressed: {error}") from error
