"""The native file: safetensors with a version, a kind and checksums. docs/formats.md specifies it."""

import json
import os
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, aligned_zeros
from w2v.formats.files import File, is_plain, is_replaceable, local_path, name_of, reading, writing
from w2v.formats.temporary import unlinked_file
from w2v.machine import require_memory

VERSION = 1
_DTYPES = {"BOOL": "?"} | {f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "FIU" for size in (1, 2, 4, 8)}
_DTYPE_NAMES = {np.dtype(code): name for name, code in _DTYPES.items() if name != "F8"}
_LONGEST_HEADER = 99_000_000  # safetensors refuses much more
_BYTES_AT_ONCE = 1 << 24
_KEY_ERRORS = "surrogatepass"


@dataclass
class Document:
    kind: str
    fields: dict[str, Any]
    tensors: dict[str, Array]


def is_native(head: bytes) -> bool:
    return head[4:10] == b'\0\0\0\0{"'


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _checksum(array: Array) -> int:
    return zlib.crc32(_bytes_of(array), zlib.crc32(f"{array.dtype.str}{list(array.shape)}".encode()))


def _plain_value(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a w2v file holds numbers, strings and lists of them, so it cannot hold {value!r:.60}")


def to_json(value: Any) -> str:
    return json.dumps(value, default=_plain_value)


def save(file: File, document: Document) -> None:
    """safetensors' own writers need a path or a second copy in memory, and a file here may be any stream."""
    widest_first = sorted(document.tensors.items(), key=lambda entry: -entry[1].itemsize)  # keeps each one aligned
    tensors = {name: np.ascontiguousarray(array, array.dtype.newbyteorder("<")) for name, array in widest_first}
    checksums = {name: _checksum(array) for name, array in tensors.items()}
    content = to_json({"kind": document.kind, "fields": document.fields, "checksums": checksums})
    metadata = {"w2v": str(VERSION), "content": content, "checksum": str(zlib.crc32(content.encode()))}
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name, array in tensors.items():
        if array.dtype not in _DTYPE_NAMES:
            raise TypeError(f"a w2v file cannot hold {name} of the type {array.dtype}")
        start, end = end, end + array.nbytes
        header[name] = {"dtype": _DTYPE_NAMES[array.dtype], "shape": array.shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    if len(text) > _LONGEST_HEADER:
        raise ValueError(f"the settings and comment take {len(text):,} bytes, and a file holds {_LONGEST_HEADER:,}")
    text += b" " * (-len(text) % 8)
    with writing(file) as stream:
        stream.write(len(text).to_bytes(8, "little") + text)
        for array in tensors.values():
            data = _bytes_of(array)
            for start in range(0, len(data), _BYTES_AT_ONCE):
                stream.write(data[start : start + _BYTES_AT_ONCE])


@contextmanager
def local_copy(file: File, mmap: str | None = None) -> Iterator[Path]:
    """The path of a plain local file with these bytes: its own, where it has one."""
    if is_plain(file) and is_replaceable(file):
        yield Path(local_path(file))
        return
    if mmap:
        raise OSError(f"cannot map {name_of(file)}: mmap needs a local file that is not compressed")
    with unlinked_file() as (target, path), reading(file) as source:
        shutil.copyfileobj(source, target)
        target.seek(0)
        yield path


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """Whatever goes wrong while a file's parts are put together is the file's fault."""
    try:
        yield
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{name} is cut short or damaged: {cause}") from error


def load(path: Path, name: str, mmap: str | None = None) -> Document:
    """Check the whole header, then read the tensors. With `mmap`, matrices are mapped and their checksums skipped."""
    from safetensors import SafetensorError, safe_open

    if mmap not in (None, "r", "c"):
        raise ValueError(f"mmap must be None, 'r' or 'c', not {mmap!r}: writing to the file would break its checksums")
    with path.open("rb") as stream:
        stream.seek(0)  # on macOS, /dev/fd shares a position
        with refusing_damage(name):
            try:
                with safe_open(path, "numpy"):
                    header = json.loads(stream.read(int.from_bytes(stream.read(8), "little")))
            except SafetensorError as error:
                raise ValueError(error) from None
            metadata = header.pop("__metadata__", None) or {}
            version = int(metadata.get("w2v", 0))
        if not version:
            raise ValueError(f"{name} is a safetensors file, but w2v did not write it")
        if version > VERSION:
            raise ValueError(f"{name} has format version {version}, newer than this w2v's {VERSION}: upgrade w2v")
        if not mmap:
            require_memory(os.fstat(stream.fileno()).st_size, f"loading {name} without mmap='r'")
        with refusing_damage(name):
            if str(zlib.crc32(metadata["content"].encode())) != metadata["checksum"]:
                raise ValueError("the checksum of its header is wrong")
            content, start = json.loads(metadata["content"]), stream.tell()
            tensors = {
                tensor: _read_tensor(stream, start, tensor, header[tensor], checksum, mmap)
                for tensor, checksum in content["checksums"].items()
            }
            return Document(content["kind"], content["fields"], tensors)


def _read_tensor(stream: IO[bytes], start: int, name: str, entry: Mapping[str, Any], checksum: int, mmap: Any) -> Array:
    dtype, shape, offset = np.dtype(_DTYPES[entry["dtype"]]), tuple(entry["shape"]), start + entry["data_offsets"][0]
    if mmap and len(shape) == 2 and dtype.kind == "f" and all(shape):
        return np.memmap(stream, dtype, mmap, offset, shape)
    array = aligned_zeros(shape, dtype)
    stream.seek(offset)
    stream.readinto(_bytes_of(array))  # type: ignore[attr-defined]
    if _checksum(array) != checksum:
        raise ValueError(f"the checksum of its {name!r} is wrong")
    return array


def pack_keys(name: str, keys: Sequence[Any]) -> dict[str, Array]:
    is_text = [isinstance(key, str) for key in keys]
    if not all(is_text):
        for key in keys:
            if not isinstance(key, str | int | np.integer):
                raise TypeError(f"only str and int keys can be saved, not {key!r:.60}")
        keys = [key if text else str(int(key)) for key, text in zip(keys, is_text, strict=True)]
    encoded = [key.encode("utf-8", _KEY_ERRORS) for key in keys]
    return {
        f"{name}.text": np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}.offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
        f"{name}.is_int": ~np.array(is_text, bool),
    }


def unpack_keys(name: str, tensors: Mapping[str, Array]) -> list[Any]:
    offsets = tensors[f"{name}.offsets"]
    keys: list[Any] = []
    spans = np.stack([offsets[:-1], offsets[1:]], axis=1)
    _core.decode_keys(keys, tensors[f"{name}.text"].tobytes(), spans, "utf-8", _KEY_ERRORS)
    for row in np.flatnonzero(tensors[f"{name}.is_int"]).tolist():
        keys[row] = int(keys[row])
    return keys
