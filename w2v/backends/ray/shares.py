"""Dividing a corpus among workers: files in order and by size, and sessions or walks by turns."""

import codecs
import io
import logging
import os
import re
from dataclasses import dataclass, replace
from itertools import islice

from w2v.corpus.numbered import Numbered
from w2v.corpus.sessions import Sessions
from w2v.corpus.source import Encodable, Reading
from w2v.corpus.walks import Walks
from w2v.formats.files import File, is_local, is_path, is_plain, is_replaceable, local_path, name_of, outermost
from w2v.formats.listing import Kind, Listed, open_each
from w2v.formats.text import LONGEST_TOKEN
from w2v.settings import Column

logger = logging.getLogger(__name__)
_REACH = 4 * LONGEST_TOKEN  # bytes in which to look for a place to cut


@dataclass(frozen=True)
class Extent:
    """A whole file, a range of the bytes of a text that is not compressed, or a part of a table's rows.

    Attributes:
        path: The file's name, which is the same on every node.
        size: The size of the whole file on the driver's node, or None for a URL.
        start: The first byte of the range.
        end: The byte after the range, or None for the whole file.
        found: Whether the file turned up in a folder or matched a pattern, and so may be passed over.
        rows: For a table, the part of each batch of rows that is meant, as two fractions.
    """

    path: str
    size: int | None
    start: int = 0
    end: int | None = None
    found: bool = False
    rows: tuple[float, float] = (0, 1)

    def to_read(self) -> File:
        """Return a path or a stream with these bytes. Raise a ValueError if this node's file has another size."""
        if self.size is not None and (here := os.path.getsize(outermost(self.path))) != self.size:
            raise ValueError(f"{self.path} has {here:,} bytes on a worker's node, but {self.size:,} on the driver's")
        if self.end is None:
            return Listed(self.path, self.found, self.rows)
        return _Range(self.path, self.start, self.end)  # type: ignore[return-value]


class _Range(io.RawIOBase):
    """A stream of some of a file's bytes. It opens the file for each read, so it never needs closing."""

    kind = Kind.TEXT  # the driver has seen the file's start, and a line in its middle may look like anything

    def __init__(self, path: str, start: int, end: int) -> None:
        self.name, self._path, self._at, self._end = f"{path} from byte {start:,}", path, start, end

    def read(self, size: int = -1) -> bytes:
        with open(self._path, "rb") as stream:
            stream.seek(self._at)
            data = stream.read(min(size, self._end - self._at))
        self._at += len(data)
        return data


@dataclass(frozen=True)
class Turns(Encodable):
    """One worker's turns at the jobs that make a corpus. Each worker gets a copy of all the events or edges.

    Attributes:
        corpus: The whole corpus.
        number: The worker's place among the workers, from 0.
        workers: How many take turns.
    """

    corpus: Sessions | Walks
    number: int
    workers: int

    def _source(self, reading: Reading) -> Numbered:
        whole = self.corpus._source(reading)
        return replace(whole, jobs=lambda epoch: islice(whole.jobs(epoch), self.number, None, self.workers))


type Share = list[Extent] | Turns


def take_turns(corpus: Sessions | Walks, workers: int) -> list[Turns]:
    """Return a share of `corpus` for each of the `workers`, or fewer shares if it is too short for so many."""
    busy = len(list(islice(corpus._source(Reading()).jobs(0), workers)))
    if busy < workers:
        logger.warning("the corpus is so short that it gives work to only %d of %d workers", busy, workers)
    return [Turns(corpus, number, busy) for number in range(busy)]


def _whole(file: File) -> Extent:
    if not is_path(file) or (is_local(file) and not is_replaceable(file)):
        raise ValueError(f"Ray workers open the corpus themselves, so it must be files, and {name_of(file)} is not one")
    if not is_local(file):
        return Extent(os.fspath(file), None)
    path = os.path.abspath(local_path(file))
    return Extent(path, os.path.getsize(outermost(path)), found=isinstance(file, Listed))


def _can_cut(encoding: str) -> bool:
    """Whether a space or a newline is one byte, which is never part of another character."""
    return not codecs.lookup(encoding).name.startswith(("utf-16", "utf-32", "utf-7", "iso2022", "hz"))


def _is_text(path: str, encoding: str, column: Column | None) -> bool:
    """Whether a file will be read as text. A worker that gets any other whole will refuse it or pass over it."""
    [kind] = [opened.kind for opened in open_each([path], encoding, "strict")]
    return kind not in (Kind.BINARY, Kind.PARQUET) if column is False else kind is Kind.TEXT


def _cut_from(path: str, at: int, size: int) -> int:
    """The first place to cut from byte `at` on: after the next line end, or in a very long line the next space."""
    with open(path, "rb") as stream:
        stream.seek(at)
        ahead = stream.read(_REACH)
    found = re.search(rb"\r\n?|\n", ahead) or (len(ahead) == _REACH and re.search(rb"[ \t]", ahead))
    return at + found.end() if found else size


def divide(files: list[File], workers: int, encoding: str, column: Column | None = None) -> list[list[Extent]]:
    """Divide a corpus into shares of about equal size.

    Args:
        files: The corpus.
        workers: How many shares are wanted.
        encoding: The encoding of the files, which decides whether they can be cut.
        column: The model's setting. A table cannot be entered in the middle, so each worker that has a part of one
            reads through it all, and splits only its part of each batch of rows.

    Returns:
        A share for each worker, or fewer if some would be empty. Read in order, they are the whole of a text.

    Raises:
        ValueError: A file is a stream or a pipe, which a worker could not open.
    """
    extents = [_whole(file) for file in files]
    known = [extent.size for extent in extents if extent.size]
    weights = [max(known, default=1) if extent.size is None else extent.size for extent in extents]
    tables = column is not None and column is not False
    each, before = max(sum(weights), 1) / workers, 0
    shares: list[list[Extent]] = [[] for _ in range(workers)]
    for extent, weight in zip(extents, weights, strict=True):
        cuts = {0, weight}
        places = [at for worker in range(1, workers) if 0 < (at := int(each * worker) - before) < weight]
        if tables:
            cuts.update(places)
        elif places and is_plain(extent.path) and _can_cut(encoding) and _is_text(extent.path, encoding, column):
            cuts.update(_cut_from(extent.path, at, weight) for at in places)
        for start, end in zip(sorted(cuts), sorted(cuts)[1:], strict=False):
            if tables:
                part = replace(extent, rows=(start / weight, end / weight))
            else:
                part = extent if len(cuts) == 2 else replace(extent, start=start, end=end)
            shares[int((before + (start + end) / 2) / each)].append(part)
        before += weight
    shares = [share for share in shares if share] or [[]]
    if len(shares) < workers and any(weights):
        logger.warning(
            "the corpus gives work to only %d of %d workers: archived, compressed, remote or UTF-16 text is not cut",
            len(shares),
            workers,
        )
    return shares
