"""Text files as a corpus: a sentence a line, tokens between white space."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from w2v import _core
from w2v.corpus.source import MOST_READERS, Piece, Reading, Source
from w2v.corpus.tokenizers import tokenized_pieces
from w2v.formats.files import File, is_local, is_path, is_replaceable, local_path, name_of
from w2v.formats.text import read_chunks, split_lines
from w2v.parallel import ordered_map

LONGEST_TOKEN = 1 << 20
_BEFORE_BLANK_LINE = re.compile(r"\n(?=[^\S\n]*\n)")


def list_files(files: Any) -> list[File]:
    """The files that a `corpus_file=` argument stands for.

    Args:
        files: A path, an open file, a folder, or a list of those.

    Returns:
        The files in order. A folder gives those in and below it by name, apart from hidden ones.

    Raises:
        TypeError: An entry is neither a path nor an open file.
        FileNotFoundError: A local path does not exist.
    """
    if isinstance(files, list | tuple):
        return [file for entry in files for file in list_files(entry)]
    if not is_path(files) and not hasattr(files, "read"):
        raise TypeError(f"corpus_file must be a path, a list of paths or an open file, not {type(files).__name__}")
    if is_local(files):
        path = Path(local_path(files))
        path.stat()  # so that a missing file is an error before the others are read
        if path.is_dir():
            return list_files([os.fspath(entry) for entry in sorted(path.iterdir()) if not entry.name.startswith(".")])
    return [files]


def _can_seek(file: Any) -> bool:
    return not getattr(file, "closed", False) and getattr(file, "seekable", bool)()


def _has_unread(file: Any) -> bool:
    position = file.tell()
    unread = file.read(1)
    file.seek(position)
    return bool(unread)


def _whole_lines(chunks: Iterable[str], name: str, split_long_lines: bool) -> Iterator[str]:
    """The text of `chunks`, cut only at the ends of lines.

    With `split_long_lines`, a line that is longer than a chunk is also cut between tokens, to bound the memory used.
    """
    carried = ""
    for chunk in chunks:
        text = carried + chunk
        cut = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1  # a last CR may be half of a CRLF
        carried = text[cut:]
        if not cut and split_long_lines:
            last = text.rsplit(None, 1)[-1] if text.strip() else ""
            if len(last) > LONGEST_TOKEN:
                raise ValueError(f"{name} has over {LONGEST_TOKEN:,} characters without white space: pass tokenizer=")
            cut = len(text.rstrip()) - len(last)
            carried = last + (text[-1] if text[-1:].isspace() else "")
        if cut:
            yield text[:cut]
    if carried:
        yield carried + "\r"  # ends the last sentence, and is not counted as a line


def _first_lines(texts: Iterable[str], limit: int) -> Iterator[str]:
    """The first `limit` lines of `texts`."""
    for text in texts:
        lines = split_lines(text)
        ended = len(lines) - (text[-1] not in "\r\n")
        if ended >= limit:
            yield "\n".join(lines[:limit]) + "\n"
            return
        yield text
        limit -= ended


def _filled(texts: Iterable[str], token: str) -> Iterator[str]:
    """`texts` with `token` written on each blank line."""
    last = "\n"
    for text in texts:
        yield _BEFORE_BLANK_LINE.sub("\n" + token, last + text)[len(last) :]
        last = "\n" if text.endswith("\n") else ""


def _encode(text: str) -> Piece:
    words = _core.WordTable()
    tokens = words.encode_text(text)
    return Piece(words, tokens, _core.count_sentences(tokens))


@dataclass
class TextFiles(Source):
    """Text files, compressed or not, that are read one after another.

    Args:
        files: Paths or open files.
        reading: How to read them.
        limit: The most lines to read from each file.
        longest: The most tokens in a sentence. A longer line becomes several sentences.
        lines_end_sentences: If false, a line break is white space like any other.
        blank: A token to stand for each blank line, which is skipped otherwise.
        rewinds: Whether each pass reads open files from their start, where they can seek.
    """

    files: list[File]
    reading: Reading
    limit: int | None = None
    longest: int | None = None
    lines_end_sentences: bool = True
    blank: str | None = None
    rewinds: bool = False

    def __post_init__(self) -> None:
        self.one_shot = not all(self._can_read_again(file) for file in self.files)

    def _can_read_again(self, file: File) -> bool:
        if is_path(file):
            return not is_local(file) or is_replaceable(file)
        return self.rewinds and _can_seek(file)

    def files_read(self) -> list[File]:
        return self.files

    def has_more(self) -> bool:
        return all(map(_can_seek, self.files)) and any(map(_has_unread, self.files))

    def _texts(self) -> Iterator[str]:
        """The decoded text of all the files, in stretches that can be split into tokens independently."""
        for file in self.files:
            if self.rewinds and _can_seek(file):
                cast(IO[Any], file).seek(0)
            chunks = read_chunks(file, self.reading.encoding, self.reading.unicode_errors)
            if not self.lines_end_sentences:
                chunks = (chunk.replace("\n", " ").replace("\r", " ") for chunk in chunks)
            texts = _whole_lines(chunks, name_of(file), self.reading.tokenizer is None or not self.lines_end_sentences)
            texts = texts if self.blank is None else _filled(texts, self.blank)
            yield from texts if self.limit is None else _first_lines(texts, self.limit)

    def pieces(self) -> Iterator[Piece]:
        if self.reading.tokenizer is None:
            pieces: Iterator[Piece] = ordered_map(
                _encode, self._texts(), min(self.reading.workers, MOST_READERS), queued=2
            )
        else:
            lines = (line for text in self._texts() for line in split_lines(text) if line.strip())
            pieces = tokenized_pieces(lines, self.reading.tokenizer, self.reading.workers)
        open_length = 0
        for piece in pieces:
            if self.longest is not None:
                open_length = _core.split_long(piece.tokens, self.longest, open_length)
                piece = piece._replace(sentences=_core.count_sentences(piece.tokens))
            yield piece
