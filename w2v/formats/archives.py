"""The files inside a zip or a tar archive. Nothing is unpacked to disk."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from fnmatch import fnmatchcase
from functools import partial
from typing import IO, Any

from w2v.formats.decompressed import naming_damage

SUFFIX = re.compile(r"\.(?:zip|tgz|tar(?:\.(?:gz|bz2|xz|zst|lz4))?)(?=[/\\]|$)", re.IGNORECASE)
"""Matches the end of an archive's name, within a path that may go on to name a file inside it."""
HEAD_SIZE = 512
_TAR_BUFFER = 1 << 16  # bytes

type Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def is_archive(head: bytes) -> bool:
    """Tell whether `head`, the first `HEAD_SIZE` bytes of a file, is the start of a zip or a tar archive."""
    return head.startswith((b"PK\3\4", b"PK\5\6")) or head[257:262] == b"ustar"


def _zip_members(stream: IO[bytes]) -> Iterator[tuple[str, Opener]]:
    import zipfile  # like tarfile, it is slow to import and seldom needed

    with zipfile.ZipFile(stream) as archive:
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename.split("/")):
            if not entry.is_dir():
                yield entry.filename, partial(archive.open, entry)


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, Opener]]:
    import tarfile

    archive: Any
    with tarfile.open(fileobj=stream, mode="r|", bufsize=_TAR_BUFFER) as archive:
        while entry := archive.next():
            archive.members.clear()  # it would keep an entry for each of millions of files
            if entry.isfile():
                yield entry.name, partial(archive.extractfile, entry)
    while stream.read(_TAR_BUFFER):  # a decompressor compares its checksum only at the very end
        pass


def members(stream: IO[bytes], archive: str, wanted: str) -> Iterator[tuple[str, Opener]]:
    """Go through the files in an archive: a zip's in order of name, and a tar's in the order of the archive.

    Args:
        stream: The archive's bytes, decompressed. For a zip it must be able to seek.
        archive: Its name.
        wanted: The name of a file or a folder inside it, or a pattern for those. If it is empty, all files are wanted.
            Hidden files are left out unless they are named exactly.

    Yields:
        Each file's name within the archive, and a function that opens it until the next file is asked for.

    Raises:
        OSError: The archive is damaged.
    """
    with naming_damage(archive):
        for name, opener in _zip_members(stream) if archive.lower().endswith(".zip") else _tar_members(stream):
            parts = [part for part in name.split("/") if part not in ("", ".")]
            visible = not any(part.startswith(".") for part in parts)
            if "/".join(parts) == wanted or (visible and _matches(parts, wanted.split("/") if wanted else [])):
                yield "/".join(parts), opener


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """Whether a path or one of its folders matches a pattern. As in `glob`, only ** can stand for several folders."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return any(_matches(parts[skipped:], pattern[1:]) for skipped in range(len(parts)))
    return (parts[0] == pattern[0] or fnmatchcase(parts[0], pattern[0])) and _matches(parts[1:], pattern[1:])
