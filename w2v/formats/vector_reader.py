"""Reading word2vec.c's text and binary files, and so GloVe's and fastText's."""

import codecs
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from w2v import _core
from w2v.arrays import Array
from w2v.formats.fasttext_file import is_fasttext
from w2v.formats.files import File, is_plain, name_of, reading
from w2v.formats.text import CHUNK, explained, read_chunks, require_codec
from w2v.machine import require_memory
from w2v.settings import MOST

LONGEST_ROW = 1 << 24
_BLANKS = " \t\r"
_HEADER = re.compile(rb"\s*(\d{1,30})[ \t]+(\d{1,30})[ \t\r]*(?:\n|\Z)")
_UNINDENTED_LINE = re.compile(rb"^\S.*\n", re.MULTILINE)
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1b]")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)


@dataclass
class Layout:
    """Which of the formats a file is in. GloVe's is text with `no_header`."""

    binary: bool
    no_header: bool


def _first_line(data: bytes) -> bytes:
    """Return the first line that is not blank, with any white space at its start."""
    start = data.rfind(b"\n", 0, len(data) - len(data.lstrip(b"\r\n \t"))) + 1
    return data[start:].partition(b"\n")[0]


def _trailing_numbers(line: bytes) -> int:
    """Count the numbers that end a line. Its first field is the key, unless white space comes before that."""
    fields = line.split()[0 if line[:1].isspace() else 1 :][::-1]
    return next((count for count, field in enumerate(fields) if not _NUMBER.fullmatch(field)), len(fields))


def _size_without_header(head: bytes) -> int:
    """Return the vector size of a GloVe file.

    A line that starts with white space has either a blank key or an indented one, which may be a number. So the
    first line that starts otherwise decides, and if there is none, the lines are taken to be indented.
    """
    line = _UNINDENTED_LINE.search(head)
    return _trailing_numbers(line[0] if line else _first_line(head).lstrip())


def _ends_in_numbers(body: bytes, size: int) -> bool:
    return _trailing_numbers(_first_line(body)) >= max(size, 1)


def _is_text_row(body: bytes, size: int) -> bool:
    return _ends_in_numbers(body, size) and not _CONTROL_BYTE.search(_first_line(body))


def _is_binary_row(body: bytes, size: int) -> bool:
    """Whether the bytes after the first key are something other than text."""
    vector = body.partition(b" ")[2][: 4 * size]
    garbled = bool(_CONTROL_BYTE.search(vector)) or "\ufffd" in vector.decode("utf-8", "replace")[:-1]
    return garbled and not _ends_in_numbers(body, size)


def _is_wide(encoding: str) -> bool:
    """Whether spaces and digits are not plain ASCII, as in UTF-16."""
    return not " 1".encode(encoding).endswith(b" 1")


def guess_layout(head: bytes, encoding: str) -> Layout:
    """Tell the layout of a file from `head`, its first bytes, and the `encoding` of its keys."""
    head = (head.decode(encoding, "ignore").encode() if _is_wide(encoding) else head).removeprefix(codecs.BOM_UTF8)
    header = _HEADER.match(head if b"\n" in head else head.replace(b"\r", b"\n"))
    return Layout(bool(header and _is_binary_row(head[header.end() :], int(header[2]))), not header)


def _without_padding(keys: list[str]) -> list[str]:
    """Strip the white space that people put around the keys of a text file.

    White space is no padding in a key that has nothing else. Nor is it in a file where it alone tells two keys
    apart, as with the tokens " the" and "the".
    """
    stripped = [key.strip(_BLANKS) or key for key in keys]
    if stripped == keys:
        return keys
    written = [key.rstrip(" ") or key for key in keys]  # extra spaces before the numbers only line them up
    return written if len(set(stripped)) < len(set(written)) else stripped


class _Reader:
    """Parses chunks into a matrix that grows with the bytes present, not with what the header claims."""

    def __init__(self, name: str, layout: Layout, encoding: str, errors: str, dtype: np.dtype) -> None:
        self.name, self.layout, self.encoding, self.errors, self.dtype = name, layout, encoding, errors, dtype
        self.keys: list[str] = []
        self.lines = 0  # of a text file, that have been parsed
        self.padded = False  # whether a text key may have white space at either end

    def start(self, head: bytes, limit: int | None, file_size: int) -> bytes:
        """Read the header, and return the bytes after it."""
        body = head = head.removeprefix(codecs.BOM_UTF8)
        header = _HEADER.match(head)
        self.claimed: int | None = None
        if not head.strip():
            raise EOFError(f"{self.name} is empty")
        if is_fasttext(head):
            raise ValueError(f"{self.name} is a fastText model: use load_facebook_vectors or load_facebook_model")
        if self.layout.no_header:
            self.size = _size_without_header(head)
            if header and not head[:1].isspace() and _trailing_numbers(_first_line(head[header.end() :])) > 1:
                raise ValueError(f"{self.name}, line 1: this is a header, so pass no_header=False")
        elif header:
            self.claimed, self.size, body = int(header[1]), int(header[2]), head[header.end() :]
            self.lines = head.count(b"\n", 0, header.end())
        else:
            raise ValueError(
                f"{self.name}, line 1: expected the header 'count size', not {_first_line(head)[:40]!r}. "
                "For a file without one, as GloVe's, pass no_header=True; for UTF-16, encoding='utf-16'; "
                "for a saved model, use load()"
            )
        if not 0 < self.size <= MOST["vector_size"]:
            raise ValueError(
                f"{self.name}, line 1: a vector must have 1 to {MOST['vector_size']:,} numbers, not {self.size}"
            )
        if self.layout.binary and _is_text_row(body, self.size):
            raise ValueError(f"{self.name} is a text file: pass binary=False")
        if not self.layout.binary and header and _is_binary_row(body, self.size):
            raise ValueError(f"{self.name} is a binary file: pass binary=True")

        self.wanted = min(
            (count for count in (self.claimed, limit) if count is not None), default=np.iinfo(np.int64).max
        )
        self.least_row = self.size * (4 if self.layout.binary else 2) + 1
        room = self.wanted if self.claimed is not None and self.wanted * self.least_row <= file_size else 0
        self.vectors = np.empty((self._affordable(room), self.size), self.dtype)
        return body

    def _affordable(self, rows: int) -> int:
        require_memory(rows * self.size * self.dtype.itemsize, f"{rows:,} vectors of {self.name} (limit= loads fewer)")
        return rows

    def parse(self, data: bytes, is_last: bool = False) -> bytes:
        """Take the whole rows, and return the bytes after them. `is_last` says that the file ends with `data`."""
        done = len(self.keys)
        end = min(self.wanted, done + len(data) // self.least_row + 1)
        if end > len(self.vectors):  # realloc moves pages, so growing needs no second copy
            self.vectors.resize((self._affordable(min(self.wanted, end + end // 16)), self.size), refcheck=False)
        target = self.vectors[done:end]
        exact = self.dtype == np.float64 and not self.layout.binary
        parsed = target if exact or self.dtype == np.float32 else np.empty(target.shape, np.float32)
        spans, used, problem = _core.read_rows(data, parsed, self.layout.binary, is_last)
        if parsed is not target:
            target[: len(spans)] = parsed[: len(spans)]
        try:
            _core.decode_keys(self.keys, data, spans, self.encoding, self.errors)
        except UnicodeDecodeError as error:
            remedy = "Give the file's encoding, or pass unicode_errors='ignore' or 'replace' for keys that were cut"
            raise explained(error, f"{self.name}, the key of row {len(self.keys) + 1}", remedy) from None
        if not self.layout.binary:
            text = np.frombuffer(data, np.uint8, used)
            self.lines += int(np.count_nonzero(text == ord("\n")))
            self.padded |= bool((text[np.append(spans[:, 0], spans[:, 1] - 1)] <= ord(" ")).any())
        else:
            self._check_binary_keys(done)
            if problem:
                raise ValueError(f"{self.name}, row {len(self.keys) + 1}: {problem}")
        if problem:
            fault = f"{self.name}, line {self.lines + 1}: {problem}; expected a key and {self.size} numbers"
            at_end = not data[used:].partition(b"\n")[2].strip() and not next(self.chunks, b"")
            if at_end and (self.claimed or 0) > len(self.keys) + 1:
                raise EOFError(f"{fault}. The file ends there, but its header claims {self.claimed} vectors")
            raise ValueError(fault)
        if len(data) - used > LONGEST_ROW:
            raise ValueError(f"{self.name}, row {len(self.keys) + 1}: no end within {LONGEST_ROW:,} bytes")
        return data[used:]

    def _check_binary_keys(self, first: int) -> None:
        """Refuse keys that hold NUL: if the header's size is wrong, the bytes of numbers end up in the keys."""
        if "\0" in "".join(self.keys[first:]):
            for row, key in enumerate(self.keys[first:], first + 1):
                if "\0" in key and key != "\0":  # a lone NUL is the key of gensim's null word
                    raise ValueError(f"{self.name}, row {row}: {key!r:.40} is no key; is the header's size wrong?")

    def read(self, chunks: Iterator[bytes], limit: int | None, file_size: int) -> tuple[list[str], Array]:
        head = next(chunks, b"") + next(chunks, b"")  # enough for the longest first row
        if b"\r" in head and b"\n" not in head and not self.layout.binary:  # lines that end in CR alone
            head, chunks = head.replace(b"\r", b"\n"), (chunk.replace(b"\r", b"\n") for chunk in chunks)
        self.chunks = chunks
        rest = self.parse(self.start(head, limit, file_size))
        while len(self.keys) < self.wanted and (chunk := next(chunks, b"")):
            rest = self.parse(rest + chunk)
        rest = self.parse(rest if self.layout.binary else rest + b"\n", is_last=True)
        if len(self.keys) < self.wanted and self.claimed is not None:
            raise EOFError(
                f"{self.name} ends at row {len(self.keys) + 1}, but its header claims {self.claimed} vectors: "
                "the file is cut short or the header is wrong"
            )
        if len(self.keys) == self.claimed != limit and (rest.strip() or any(chunk.strip() for chunk in chunks)):
            raise ValueError(
                f"{self.name}, row {len(self.keys) + 1}: there is more than the {self.claimed} vectors of size "
                f"{self.size} that the header claims. To load just those, pass limit={self.claimed}"
            )
        self.vectors.resize((len(self.keys), self.size), refcheck=False)
        return _without_padding(self.keys) if self.padded else self.keys, self.vectors


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK), b"")


def read_vectors(
    file: File,
    layout: Layout,
    encoding: str = "utf-8",
    errors: str = "strict",
    limit: int | None = None,
    dtype: DTypeLike = np.float32,
) -> tuple[list[str], Array]:
    """Read a file of vectors.

    Args:
        file: A path or an open binary file.
        layout: Which format the file is in.
        encoding: The encoding of the keys.
        errors: What to do with a key that cannot be decoded, as in `bytes.decode`.
        limit: The most rows to read, or None for all.
        dtype: The type of the matrix.

    Returns:
        The key of every row, repeated ones included, and the matrix.

    Raises:
        LookupError: There is no such `encoding` or `errors`.
        EOFError: The file has fewer rows than its header says.
        ValueError: The file is malformed, or is not in this layout.
    """
    require_codec(encoding, errors)
    if layout.binary and layout.no_header:
        raise ValueError("no_header=True is for text files: a binary file cannot be read without its header")
    recoded = not layout.binary and _is_wide(encoding)
    reader = _Reader(name_of(file), layout, "utf-8" if recoded else encoding, errors, np.dtype(dtype))
    if recoded:
        return reader.read((text.encode() for text in read_chunks(file, encoding, errors)), limit, 0)
    with reading(file) as stream:
        return reader.read(_chunks(stream), limit, os.fstat(stream.fileno()).st_size if is_plain(file) else 0)


def read_counts(file: File, encoding: str = "utf-8", errors: str = "strict") -> dict[str, int]:
    """Read a vocabulary file, which has a key and its count on each line.

    Args:
        file: A path or an open file.
        encoding: The encoding of the file.
        errors: What to do with text that cannot be decoded, as in `bytes.decode`.

    Returns:
        The count of each key. A repeated key keeps its first count.

    Raises:
        ValueError: A line is not a key and a count.
    """
    text = "".join(read_chunks(file, encoding, errors))
    keys, counts = [], []
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):  # CR may also be a key
        before, separator, count = line.rstrip(_BLANKS).replace("\t", " ").rpartition(" ")
        if separator and count.isascii() and count.isdigit() and len(count) < 19:
            keys.append(line[: len(before)])
            counts.append(int(count))
        elif line.strip():
            raise ValueError(f"{name_of(file)}, line {number}: expected a key and its count, not {line!r:.60}")
    first: dict[str, int] = {}
    for key, seen in zip(_without_padding(keys), counts, strict=True):
        first.setdefault(key, seen)
    return first
