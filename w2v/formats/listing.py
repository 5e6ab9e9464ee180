"""From what the user named to open files: lists, folders, patterns and archives, and what kind each file is."""

import codecs
import errno
import glob
import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import IO, Any, cast

from w2v.formats.files import (
    COMPRESSED_SUFFIXES,
    File,
    archive_of,
    is_local,
    is_path,
    local_path,
    name_of,
    reading,
    reading_members,
)
from w2v.formats.text import CHUNK, read_chunks

logger = logging.getLogger(__name__)
_SAMPLE = 1 << 16  # the bytes at the start of a file from which its kind is told
_JSON_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:')
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_CHARACTERS_A_CONTROL = 50  # compressed bytes have a control character in every 10, and text has next to none


class Kind(Enum):
    """What a file holds. Each value is what a message calls it."""

    TEXT = "text"
    BINARY = "binary data"
    PARQUET = "Parquet"
    JSON_LINES = "JSON Lines"
    DELIMITED = "CSV or TSV"

    @property
    def is_table(self) -> bool:
        """Whether files of this kind have columns."""
        return self not in (Kind.TEXT, Kind.BINARY)


_KINDS = {".parquet": Kind.PARQUET, ".jsonl": Kind.JSON_LINES, ".ndjson": Kind.JSON_LINES}
_KINDS |= dict.fromkeys((".csv", ".tsv"), Kind.DELIMITED)


class Listed(str):
    """A path, with what is known of how it came to be read.

    Attributes:
        found: Whether it turned up in a folder or matched a pattern, and so may be passed over.
        rows: For a table, which part of each batch of rows to read, as two fractions. Ray divides tables this way.
    """

    found: bool
    rows: tuple[float, float]

    def __new__(cls, path: str, found: bool = True, rows: tuple[float, float] = (0, 1)) -> Listed:
        listed = super().__new__(cls, path)
        listed.found, listed.rows = found, rows
        return listed


def is_pattern(name: str) -> bool:
    """Tell whether `name` has any of the characters to which `glob` gives a meaning."""
    return glob.escape(name) != name


def list_files(files: Any) -> list[File]:
    """The files that a `corpus_file=` argument stands for. An archive stays one entry, and `open_each` goes into it.

    Args:
        files: A path, an open file, a folder, a pattern such as 'posts/**/*.txt', or a list of those.

    Returns:
        The files in order. A folder or a pattern gives its files by name, apart from hidden ones.

    Raises:
        TypeError: An entry is neither a path nor an open file.
        FileNotFoundError: A local path does not exist, or a pattern matches nothing.
    """
    if isinstance(files, list | tuple):
        if files and isinstance(files[0], list | tuple):
            raise TypeError("corpus_file must be a path or a list of paths. Pass lists of tokens as the first argument")
        return [file for entry in files for file in list_files(entry)]
    if not is_path(files) and not hasattr(files, "read"):
        raise TypeError(f"corpus_file must be a path, a list of paths or an open file, not {type(files).__name__}")
    if not is_local(files):
        return [files]
    path = Path(local_path(files))
    if path.is_dir():
        return _found(entry for entry in path.iterdir() if not entry.name.startswith("."))
    if path.exists() or archive_of(files):
        return [files]
    if not is_pattern(str(path)) or isinstance(files, Listed):
        path.stat()  # so that a missing file is an error before the others are read
    matches = glob.glob(str(path), recursive=True)
    if not matches:
        raise FileNotFoundError(errno.ENOENT, "no file has this name or matches it as a pattern", os.fspath(files))
    return list(dict.fromkeys(_found(map(Path, matches))))  # ** matches folders too


def _found(paths: Iterable[Path]) -> list[File]:
    """The files at or under `paths`, in the same order on every system. Windows would sort paths without their case."""
    return list_files([Listed(str(path)) for path in sorted(paths, key=lambda path: path.parts)])


def suffix_of(name: str) -> str:
    """Return the suffix of `name` in lower case, after taking off that of any compression."""
    stem, suffix = os.path.splitext(name.lower().partition("?")[0] if "://" in name else name.lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix


def _is_binary(head: bytes, text: str, encoding: str) -> bool:
    """Text in another encoding is not binary: it must get the error that asks for its encoding."""
    if b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return False
    suspects = len(_CONTROL.findall(text)) + (text.count("\ufffd") if b"\0" in " ".encode(encoding) else 0)
    return suspects > 1 + len(text) // _CHARACTERS_A_CONTROL


@dataclass
class Opened:
    """A file that is open for reading, and whose first bytes have been looked at.

    Attributes:
        file: The path or the stream that was given. For a file in an archive, it is that of the archive.
        name: What a message should call it.
        found: Whether the user did not name it, so that it may be passed over.
        encoding: That of its text.
        errors: What to do with bytes that cannot be decoded.
    """

    file: File
    name: str
    found: bool
    encoding: str
    errors: str
    _stream: IO[Any]

    def __post_init__(self) -> None:
        self._head: Any = self._stream.read(CHUNK)
        self.kind = getattr(self.file, "kind", None) or self._told_kind(self._head[:_SAMPLE])

    def _told_kind(self, head: bytes | str) -> Kind:
        if not head:
            return Kind.TEXT
        if head[:5] == b"PAR1\x15":  # the magic word, and the start of the first header
            return Kind.PARQUET
        if kind := _KINDS.get(suffix_of(self.name)):
            return kind
        text = head if isinstance(head, str) else head.decode(self.encoding, "replace")
        if isinstance(head, bytes) and _is_binary(head, text, self.encoding):
            return Kind.BINARY
        return Kind.JSON_LINES if _JSON_OBJECT.match(text.removeprefix("\ufeff")) else Kind.TEXT

    def read(self, size: int = CHUNK) -> Any:
        """Return the next bytes, or characters. The first call returns those that were looked at, whatever `size`."""
        head, self._head = self._head, None
        return self._stream.read(size) if head is None else head

    def chunks(self) -> Iterator[str]:
        """Yield the decoded text, as `read_chunks` does."""
        return read_chunks(cast(File, self), self.encoding, self.errors)


def open_each(files: Iterable[File], encoding: str, errors: str) -> Iterator[Opened]:
    """Open files one after another, and those inside any that is an archive.

    Args:
        files: The result of `list_files`.
        encoding: That of their text.
        errors: What to do with bytes that cannot be decoded.

    Yields:
        Each file, which is closed when the next is asked for.

    Raises:
        OSError: A file cannot be read, or an archive has no file of the name asked for.
    """
    for file in files:
        if place := archive_of(file):
            for name, stream in reading_members(*place):
                yield Opened(file, f"{place[0]}/{name}", name != place[1], encoding, errors, stream)
        else:
            with reading(file) as stream:
                yield Opened(file, name_of(file), isinstance(file, Listed) and file.found, encoding, errors, stream)


def report_passed_over(skipped: list[str], what: str) -> None:
    """Log how many files were `skipped`, if any, and `what` they are."""
    if skipped:
        logger.warning("passed over %s: %d, such as %s", what, len(skipped), skipped[0])
