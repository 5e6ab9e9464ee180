"""Text files as a corpus: a sentence a line, tokens between white space."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any, cast

from w2v import _core
from w2v.corpus.source import MOST_READERS, Piece, Reading, Source
from w2v.corpus.tokenizers import tokenized_pieces
from w2v.formats.files import File, is_local, is_path, is_replaceable
from w2v.formats.listing import Kind, Opened, open_each, report_passed_over
from w2v.formats.system import can_seek
from w2v.formats.tables import needs_a_column
from w2v.formats.text import split_lines, whole_lines
from w2v.parallel import ordered_map

BLANK = "\uffff"
"""A token to stand for a line that has none. It is a noncharacter, which no text should hold."""
_BEFORE_BLANK_LINE = re.compile(r"\n(?=[^\S\n]*\n)")


def _can_seek(file: Any) -> bool:
    return not getattr(file, "closed", False) and can_seek(file)


def _has_unread(file: Any) -> bool:
    position = file.tell()
    unread = file.read(1)
    file.seek(position)
    return bool(unread)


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
class Files(Source):
    """Files, compressed or not, that are read one after another.

    Args:
        files: Paths or open files, as `list_files` returns them.
        reading: How to read them.
        rewinds: Whether each pass reads open files from their start, where they can seek.
    """

    files: list[File]
    reading: Reading
    rewinds: bool = field(default=False, kw_only=True)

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

    def _open_each(self) -> Iterator[Opened]:
        for file in self.files:
            if self.rewinds and _can_seek(file):
                cast(IO[Any], file).seek(0)
            yield from open_each([file], self.reading.encoding, self.reading.unicode_errors)


@dataclass
class TextFiles(Files):
    """Text files. Binary files that were found in a folder or an archive are passed over.

    Args:
        limit: The most lines to read from each file.
        longest: The most tokens in a sentence. A longer line becomes several sentences.
        lines_end_sentences: If false, a line break is white space like any other.
        blank: A token to stand for each blank line, which is skipped otherwise.
        refuses_tables: Whether a table is an error. Otherwise it is read as text too.
    """

    limit: int | None = None
    longest: int | None = None
    lines_end_sentences: bool = True
    blank: str | None = None
    refuses_tables: bool = False

    def _texts(self) -> Iterator[str]:
        """The decoded text of all the files, in stretches that can be split into tokens independently."""
        skipped = []
        for opened in self._open_each():
            if self.refuses_tables and opened.kind.is_table:
                raise needs_a_column(opened)
            if opened.found and opened.kind in (Kind.BINARY, Kind.PARQUET):
                skipped.append(opened.name)
                continue
            chunks = opened.chunks()
            if not self.lines_end_sentences:
                chunks = (chunk.replace("\n", " ").replace("\r", " ") for chunk in chunks)
            texts = whole_lines(chunks, opened.name, self.reading.tokenizer is None or not self.lines_end_sentences)
            texts = texts if self.blank is None else _filled(texts, self.blank)
            yield from texts if self.limit is None else _first_lines(texts, self.limit)
        report_passed_over(skipped, "binary files")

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
