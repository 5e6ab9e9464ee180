"""Writing word2vec.c's text and binary files."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from typing import IO

import numpy as np

from w2v import _core
from w2v.arrays import Array, Key
from w2v.formats.appending import undone_on_failure
from w2v.formats.files import File, writing
from w2v.formats.overlap import require_separate
from w2v.machine import usable_cores
from w2v.parallel import ordered_map

_FLOATS_AT_ONCE = 1 << 18
_BLANK = re.compile(r"[ \t\r\n\0]")


def _awkward_key(key: str, binary: bool) -> str:
    """Return a key that is empty or holds white space or NUL, with the separator that lets it be read back."""
    if binary and (" " in key or key.startswith("\n") or ("\0" in key and key != "\0")):
        raise ValueError(f"the binary format cannot hold the key {key!r}: use binary=False, or save()")
    if not binary and (not key or "\n" in key or key.strip(" \t\r") not in (key, "")):
        raise ValueError(f"the text format cannot hold the key {key!r}: use save()")
    if binary:
        return key + " "
    last = _BLANK.split(key)[-1]
    _, _, problem = _core.read_rows(f"{key} 0.0\n".encode(), np.empty((1, 1), np.float32), False)
    if not problem:
        return key + " "
    if key[-len(last) - 1] != " ":
        raise ValueError(f"the text format cannot hold the key {key!r}: use save()")
    return key + "\t"  # after a space, its last word would pass for a number of the vector


def encode_keys(keys: Sequence[Key], binary: bool, prefix: str = "") -> list[bytes]:
    """Encode keys for `write_rows` and `write_counts`.

    Args:
        keys: The keys, in the order of the file.
        binary: Whether they are for the binary format, which holds other keys than the text format does.
        prefix: Text to put before each key.

    Returns:
        Each key in UTF-8, followed by the separator that parts it from its numbers.

    Raises:
        ValueError: Reading the file would not give one of the keys back.
    """
    texts = [f"{prefix}{key}" for key in keys]
    if len(set(map(type, keys))) > 1 and (twins := [text for text, count in Counter(texts).items() if count > 1]):
        raise ValueError(f"this format cannot hold the key {twins[0]!r} both as an int and as a str: use save()")
    try:
        joined = "".join(texts)
        if all(texts) and not any(blank in joined for blank in " \t\r\n\0"):
            return (" \n".join(texts) + " ").encode().split(b"\n") if texts else []
        return [
            (text + " " if text and not _BLANK.search(text) else _awkward_key(text, binary)).encode() for text in texts
        ]
    except UnicodeEncodeError as error:
        key = next(text for text in texts if error.object[error.start] in text)
        raise ValueError(f"UTF-8 cannot hold the key {key!r}: use save()") from None


def _precise_lines(keys: list[bytes], rows: Array) -> bytes:
    """Return text rows for numbers that float32 cannot hold. Python prints the fewest digits that read back."""
    numbers = rows.astype(np.result_type(rows.dtype, np.float64), copy=False).tolist()
    return b"".join(key + " ".join(map(str, row)).encode() + b"\n" for key, row in zip(keys, numbers, strict=True))


def _as_float32(rows: Array) -> Array:
    try:
        with np.errstate(over="raise"):
            return np.ascontiguousarray(rows, np.float32)
    except FloatingPointError:
        raise ValueError("a number is too large for the binary format's float32: use binary=False, or save()") from None


def write_rows(
    stream: IO[bytes], keys: list[bytes], vectors: Array, order: Array | None, binary: bool, newlines: bool
) -> None:
    """Write a row for each key. Text keeps the whole precision of `vectors`, and binary is float32.

    Args:
        stream: Where to write.
        keys: The result of `encode_keys`.
        vectors: The matrix.
        order: The row of `vectors` for each key, or None if they are in the same order.
        binary: Whether to write the binary format.
        newlines: Whether a binary row ends in a newline. A text row always does.

    Raises:
        ValueError: A number is too large for the binary format.
    """
    step = max(_FLOATS_AT_ONCE // max(vectors.shape[1], 1), 1)

    def encode(start: int) -> bytes | memoryview:
        rows = vectors[start : start + step] if order is None else vectors[order[start : start + step]]
        if not binary and not np.can_cast(rows.dtype, np.float32):
            return _precise_lines(keys[start : start + step], rows)
        return _core.write_rows(keys[start : start + step], _as_float32(rows), binary, newlines or not binary)

    starts = range(0, len(keys), step)
    in_turn = binary or len(starts) < 2  # only turning many numbers into text is worth threads
    for data in map(encode, starts) if in_turn else ordered_map(encode, starts, min(usable_cores(), 8)):
        stream.write(data)


def write_counts(stream: IO[bytes], keys: Sequence[bytes], counts: Array) -> None:
    """Write a line to `stream` for each of `keys`, which come from `encode_keys`, with its entry of `counts`."""
    stream.writelines(key + f"{count}\n".encode() for key, count in zip(keys, counts.tolist(), strict=True))


def write_files(
    file: File,
    keys: list[bytes],
    vectors: Array,
    order: Array | None,
    *,
    header_count: int | None,
    binary: bool,
    newlines: bool,
    append: bool,
    counts_file: File | None,
    counts: Array | None,
) -> None:
    """Write a file of vectors, and perhaps one of counts. If either fails, local files stay as they were.

    Args:
        file: Where the vectors go.
        keys: The result of `encode_keys`.
        vectors: The matrix.
        order: The row of `vectors` for each key, or None if they are in the same order.
        header_count: The number of rows that the header gives, or None for no header.
        binary: Whether to write the binary format.
        newlines: Whether a binary row ends in a newline.
        append: Whether to add to the files instead of replacing them.
        counts_file: Where the counts go, or None.
        counts: A number for each key, in the order of `keys`. It is needed only with `counts_file`.

    Raises:
        ValueError: The two files are one, or a number is too large for the binary format.
    """
    require_separate([file, counts_file])
    with ExitStack() as files:
        if append:  # entered first, so that a failure to close either stream takes back both appends
            files.enter_context(undone_on_failure(counts_file))
            files.enter_context(undone_on_failure(file))
        if counts_file is not None and counts is not None:
            stream = files.enter_context(writing(counts_file, append))
            write_counts(stream, keys, counts)
            stream.flush()  # a full disk must show before the vectors replace their file
        stream = files.enter_context(writing(file, append))
        if header_count is not None:
            stream.write(f"{header_count} {vectors.shape[1]}\n".encode())
        write_rows(stream, keys, vectors, order, binary, newlines)
