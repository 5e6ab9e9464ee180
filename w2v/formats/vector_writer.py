"""Writing word2vec.c's text and binary files."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from w2v import _core
from w2v.arrays import Array
from w2v.machine import usable_cores
from w2v.parallel import ordered_map

_FLOATS_AT_ONCE = 1 << 18
_BLANK = re.compile(r"[ \t\r\n\0]")


def _awkward_key(key: str, binary: bool) -> str:
    """A key that holds white space or NUL, with its separator."""
    if binary and (" " in key or key.startswith("\n") or ("\0" in key and key != "\0")):
        raise ValueError(f"the binary format cannot hold the key {key!r}: use binary=False, or save()")
    if not binary and (not key or "\n" in key or key != key.strip(" \t\r")):
        raise ValueError(f"the text format cannot hold the key {key!r}: use save()")
    if binary:
        return key + " "
    last = _BLANK.split(key)[-1]
    _, _, problem = _core.read_rows(f"{key} 0.0\n".encode(), np.empty((1, 1), np.float32), False)
    if not problem:
        return key + " "
    if key[-len(last) - 1] != " ":
        raise ValueError(f"the text format cannot hold the key {key!r}: use save()")
    return key + "\t"  # its last word would pass for a number of the vector


def encode_keys(keys: Sequence[Any], binary: bool, prefix: str = "") -> list[bytes]:
    """Each key with its separator. A key that the format would not give back is a ValueError."""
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


def write_rows(
    stream: IO[bytes], keys: list[bytes], vectors: Array, order: Array | None, binary: bool, newlines: bool
) -> None:
    """Write `vectors`, or its rows in `order`, under keys from `encode_keys`."""
    step = max(_FLOATS_AT_ONCE // max(vectors.shape[1], 1), 1)

    def encode(start: int) -> memoryview:
        rows = vectors[start : start + step] if order is None else vectors[order[start : start + step]]
        return _core.write_rows(keys[start : start + step], np.ascontiguousarray(rows, np.float32), binary, newlines)

    starts = range(0, len(keys), step)
    for data in map(encode, starts) if binary else ordered_map(encode, starts, min(usable_cores(), 8)):
        stream.write(data)


def write_counts(stream: IO[bytes], keys: Sequence[bytes], counts: Array) -> None:
    stream.writelines(key + f"{count}\n".encode() for key, count in zip(keys, counts.tolist(), strict=True))
