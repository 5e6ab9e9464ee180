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
from w2v.arrays import Array, aligned_zeros, lengths_of
from w2v.formats.files import File, is_plain, is_replaceable, local_path, name_of, reading, rewriting
from w2v.formats.system import open_shared
from w2v.formats.temporary import unlinked_file
from w2v.machine import require_memory

VERSION = 1
_DTYPES = {"BOOL": "?"} | {f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "FIU" for size in (1, 2, 4, 8)}
_DTYPE_NAMES = {np.dtype(code): name for name, code in _DTYPES.items() if name != "F8"}
_LONGEST_HEADER = 99_000_000  # bytes; safetensors refuses a header of more than 100 MB
_BYTES_AT_ONCE = 1 << 20
_LARGEST_CHECKSUM = 2**32 - 1
TEXT_ERRORS = "surrogatepass"


@dataclass
class Document:
    """The contents of a native file.

    Attributes:
        kind: What the file holds, such as 'model' or 'vectors'.
        fields: Small values that JSON can hold, such as settings.
        tensors: The arrays by name. "Tensor" is safetensors' word for an array.
    """

    kind: str
    fields: dict[str, Any]
    tensors: dict[str, Array]


def is_native(head: bytes) -> bool:
    """Tell whether `head`, the first ten or more bytes of a file, is the start of a safetensors file."""
    return head[4:10] == b'\0\0\0\0{"'


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def is_tensor_type(dtype: np.dtype) -> bool:
    """Tell whether a native file can hold arrays of the type `dtype` directly, as tensors."""
    return dtype.newbyteorder("<") in _DTYPE_NAMES


def _first_checksum(array: Array) -> int:
    """The checksum of a tensor's type and shape, which the checksum of its bytes continues."""
    return zlib.crc32(f"{array.dtype.newbyteorder('<').str}{list(array.shape)}".encode())


def _plain_value(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"a w2v file holds numbers, strings and lists of them, so it cannot hold {value!r:.60}")


def to_json(value: Any) -> str:
    """Write a value as JSON, with NumPy's scalars and arrays as numbers and lists.

    Args:
        value: What to write. Unlike `plain_data.pack`, this does not keep its types.

    Returns:
        The JSON text.

    Raises:
        TypeError: JSON cannot hold some part of the value.
    """
    return json.dumps(value, default=_plain_value)


def save(file: File, document: Document) -> None:
    """Write a native file. The tensors may be changing meanwhile, as a model's weights do while it trains.

    Each tensor is read only once, a little at a time, so its checksum is that of the very bytes that were written.
    The header holds the checksums, so it is filled in last. safetensors' own writers cannot work this way.

    Args:
        file: A path, a URL or an open binary file.
        document: What to write.

    Raises:
        TypeError: The file cannot hold the type of a tensor or a field. Nothing is written.
        ValueError: The fields are too large for the header. Nothing is written.
        OSError: The file cannot be written.
    """
    for name, array in document.tensors.items():
        if not is_tensor_type(array.dtype):
            raise TypeError(f"a w2v file cannot hold {name} of the type {array.dtype}")
    # With the widest types first, every tensor starts at a multiple of its item size.
    tensors = dict(sorted(document.tensors.items(), key=lambda entry: -entry[1].itemsize))
    document = Document(document.kind, json.loads(to_json(document.fields)), tensors)  # a private copy
    # The header's own checksum may turn out to have more digits than it has here.
    room = len(_header(document, dict.fromkeys(tensors, _LARGEST_CHECKSUM))) + len(str(_LARGEST_CHECKSUM))
    room += -room % 8
    if room > _LONGEST_HEADER:
        raise ValueError(f"the settings and comment take {room:,} bytes, and a file holds {_LONGEST_HEADER:,}")
    with rewriting(file) as stream:
        start = stream.tell()
        stream.write(bytes(8 + room))
        checksums = {name: _write_tensor(stream, array) for name, array in tensors.items()}
        end = stream.tell()
        stream.seek(start)
        stream.write(room.to_bytes(8, "little") + _header(document, checksums).ljust(room))
        stream.seek(end)


def _header(document: Document, checksums: Mapping[str, int | None]) -> bytes:
    content = json.dumps({"kind": document.kind, "fields": document.fields, "checksums": checksums})
    metadata = {"w2v": str(VERSION), "content": content, "checksum": str(zlib.crc32(content.encode()))}
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name, array in document.tensors.items():
        start, end = end, end + array.nbytes
        dtype = _DTYPE_NAMES[array.dtype.newbyteorder("<")]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [start, end]}
    return json.dumps(header).encode()


def _write_tensor(stream: IO[bytes], array: Array) -> int:
    """Write an array's bytes from small private copies, and return their checksum."""
    checksum = _first_checksum(array)
    rows = np.atleast_1d(array)  # copied whole, so that a vector assigned between two copies is not half old
    if rows[:1].nbytes > _BYTES_AT_ONCE and rows.flags.c_contiguous:
        rows = rows.reshape(-1)
    step = max(_BYTES_AT_ONCE // max(rows[:1].nbytes, 1), 1)
    for start in range(0, len(rows), step):
        data = _bytes_of(np.array(rows[start : start + step], array.dtype.newbyteorder("<"), order="C"))
        checksum = zlib.crc32(data, checksum)
        stream.write(data)
    return checksum


@contextmanager
def local_copy(file: File, mmap: str | None = None) -> Iterator[Path]:
    """Provide a file's bytes as an uncompressed local file, which is what safetensors and mapping need.

    Args:
        file: A path, a URL or an open binary file.
        mmap: The mode in which the caller will map the file, or None if it will not.

    Yields:
        The file's own path if it is such a file already, and otherwise that of a temporary copy.

    Raises:
        OSError: The file cannot be read, or `mmap` is given for a file that would have to be copied.
        ValueError: `mmap` is not a mode for reading.
    """
    if mmap not in (None, False, "r", "r+", "c"):
        raise ValueError(f"mmap must be None, 'r', 'r+' or 'c', not {mmap!r}")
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
    """Report an error in a block that puts a file's parts together as damage to the file.

    Args:
        name: What the message calls the file.

    Raises:
        ValueError: The block met a missing part, or a value of the wrong type or size.
    """
    try:
        yield
    except (ValueError, KeyError, TypeError, IndexError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{name} is cut short or damaged: {cause}") from error


def load(path: Path, name: str, mmap: str | None = None) -> Document:
    """Read a native file. The whole header is checked before any tensor is read.

    Args:
        path: An uncompressed local file.
        name: What messages call the file.
        mmap: 'r' to map float matrices read-only, 'c' to map them so that changes stay in memory, or 'r+' so that
            changes go to the file. The checksums of mapped matrices are not checked, and 'r+' takes them out.

    Returns:
        The file's contents.

    Raises:
        ValueError: The file is damaged, or was written by another program or in a newer format.
        MemoryError: The file is larger than the memory available, and `mmap` is not given.
    """
    from safetensors import SafetensorError, safe_open

    with open_shared(path, "r+b" if mmap == "r+" else "rb") as stream:
        stream.seek(0)  # on macOS, a file opened through /dev/fd starts where its other user left off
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
            document = Document(content["kind"], content["fields"], tensors)
        if mmap == "r+":
            _drop_checksums_of_mapped(stream, start, document, content["checksums"])
        return document


def _drop_checksums_of_mapped(stream: IO[bytes], end: int, document: Document, old: Mapping[str, int | None]) -> None:
    """Rewrite the header, which reaches to `end`, so that the file still loads after its mapped matrices change."""
    new = {name: None if isinstance(array, np.memmap) else old[name] for name, array in document.tensors.items()}
    if new == old:
        return
    header = _header(document, new)
    if len(header) > end - 8:  # `save` leaves room for the longest checksums
        raise ValueError("the file's header has no room for the change that mmap='r+' makes: save the file again")
    stream.seek(8)
    stream.write(header.ljust(end - 8))


def _read_tensor(stream: IO[bytes], start: int, name: str, entry: Mapping[str, Any], checksum: Any, mmap: Any) -> Array:
    dtype, shape, offset = np.dtype(_DTYPES[entry["dtype"]]), tuple(entry["shape"]), start + entry["data_offsets"][0]
    if mmap and len(shape) == 2 and dtype.kind == "f" and all(shape):
        return np.memmap(stream, dtype, mmap, offset, shape)
    array = aligned_zeros(shape, dtype)
    stream.seek(offset)
    stream.readinto(_bytes_of(array))  # type: ignore[attr-defined]
    if checksum is not None and zlib.crc32(_bytes_of(array), _first_checksum(array)) != checksum:
        raise ValueError(f"the checksum of its {name!r} is wrong")
    return array


def pack_keys(name: str, keys: Sequence[Any]) -> dict[str, Array]:
    """Turn a list of keys into three tensors: their text, where each one starts, and which are ints.

    Args:
        name: The start of each tensor's name.
        keys: The keys.

    Returns:
        The tensors by name.

    Raises:
        TypeError: A key is neither a str nor an int.
    """
    is_int = np.zeros(len(keys), bool)
    try:
        text = "".join(keys)
    except TypeError:
        for key in keys:
            if not isinstance(key, str | int | np.integer):
                raise TypeError(f"only str and int keys can be saved, not {key!r:.60}") from None
        is_int = np.array([not isinstance(key, str) for key in keys], bool)
        keys = [key if isinstance(key, str) else str(int(key)) for key in keys]
        text = "".join(keys)
    encoded = np.frombuffer(text.encode("utf-8", TEXT_ERRORS), np.uint8)
    offsets = np.append(0, lengths_of(keys).cumsum())
    if len(encoded) > len(text):  # those count characters, and a character starts at each byte that is not 10xxxxxx
        offsets = np.append(np.flatnonzero(encoded >> 6 != 2), len(encoded))[offsets]
    return {f"{name}.text": encoded, f"{name}.offsets": offsets, f"{name}.is_int": is_int}


def hold_keys(name: str, keys: Sequence[Any]) -> dict[str, Array]:
    """Do as `pack_keys` does, but faster, for a document that is only read and never written to a file."""
    if set(map(type, keys)) <= {str, int}:
        return {f"{name}.objects": np.fromiter(keys, object, len(keys))}
    return pack_keys(name, keys)


def unpack_keys(name: str, tensors: Mapping[str, Array]) -> list[Any]:
    """Rebuild the keys that `pack_keys` or `hold_keys` was given.

    Args:
        name: The name that `pack_keys` was given.
        tensors: A file's tensors by name.

    Returns:
        The keys, in order.
    """
    if (objects := tensors.get(f"{name}.objects")) is not None and objects.dtype == object:
        return list(objects.tolist())
    offsets = tensors[f"{name}.offsets"]
    keys: list[Any] = []
    spans = np.stack([offsets[:-1], offsets[1:]], axis=1)
    _core.decode_keys(keys, tensors[f"{name}.text"].tobytes(), spans, "utf-8", TEXT_ERRORS)
    for row in np.flatnonzero(tensors[f"{name}.is_int"]).tolist():
        keys[row] = int(keys[row])
    return keys
