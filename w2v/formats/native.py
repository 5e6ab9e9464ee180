"""The native file: safetensors with a version, a kind and checksums. docs/formats.md specifies it."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, aligned_zeros
from w2v.formats.files import File, is_plain, is_replaceable, name_of, reading, replacing, writing
from w2v.machine import require_memory

VERSION = 1
_DTYPES = {"BOOL": "?"} | {f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "FIU" for size in (1, 2, 4, 8)}
_KEY_ERRORS = "surrogatepass"


@dataclass
class Document:
    kind: str
    fields: dict[str, Any]
    tensors: dict[str, Array]


def is_native(head: bytes) -> bool:
    return head[4:10] == b'\0\0\0\0{"'


def _checksum(array: Array) -> int:
    return zlib.crc32(
        array.reshape(-1).view(np.uint8).data, zlib.crc32(f"{array.dtype.str}{list(array.shape)}".encode())
    )


def _plain_value(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a w2v file holds numbers, strings and lists of them, so it cannot hold {value!r:.60}")


def to_json(value: Any) -> str:
    return json.dumps(value, default=_plain_value)


def save(file: File, document: Document) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    # safetensors would write a strided view's memory, not its values.
    tensors = {name: np.ascontiguousarray(a, a.dtype.newbyteorder("<")) for name, a in document.tensors.items()}
    checksums = {name: _checksum(array) for name, array in tensors.items()}
    content = to_json({"kind": document.kind, "fields": document.fields, "checksums": checksums})
    metadata = {"w2v": str(VERSION), "content": content, "checksum": str(zlib.crc32(content.encode()))}
    try:
        if is_plain(file) and is_replaceable(file):
            with replacing(file) as partial:
                save_file(tensors, partial, metadata)
            return
        with tempfile.TemporaryDirectory() as folder, writing(file) as target:
            save_file(tensors, Path(folder, "plain"), metadata)
            with Path(folder, "plain").open("rb") as source:
                shutil.copyfileobj(source, target)
    except SafetensorError as error:
        raise OSError(f"cannot write {name_of(file)}: {error}") from error


@contextmanager
def local_copy(file: File, mmap: str | None = None) -> Iterator[Path]:
    """The path of a plain local file with these bytes: its own, where it has one."""
    if is_plain(file) and is_replaceable(file):
        yield Path(file).expanduser()
        return
    if mmap:
        raise OSError(f"cannot map {name_of(file)}: mmap needs a local file that is not compressed")
    with tempfile.TemporaryDirectory() as folder, reading(file) as source:
        with Path(folder, "plain").open("wb") as target:
            shutil.copyfileobj(source, target)
        yield Path(folder, "plain")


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
    stream.readinto(array.reshape(-1).view(np.uint8))  # type: ignore[attr-defined]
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
