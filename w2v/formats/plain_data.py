"""Plain Python data and NumPy arrays as tensors of a native file, so that they come back with their types.

A value is written as JSON. None, bool, int, float, str and list stand for themselves. Every other value is a JSON
object with one entry, such as `{"tuple": [1, 2]}`, whose name is called its tag. Reading looks the tag up in a fixed
table, so a file cannot name any code to run.
"""

import base64
import json
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import numpy as np

from w2v.arrays import Array
from w2v.formats.native import TEXT_ERRORS, is_tensor_type

_DEEPEST = 100  # levels of nesting; far more would exhaust the stack of whoever loads the file
_LONGEST_DECIMAL = 1 << 2000  # Python can refuse to convert larger ints to and from decimal digits
_SMALLEST_TENSOR = 1 << 16  # bytes; smaller arrays go into the JSON, because the header has room for few tensors

_JSON_SCALARS = {type(None), bool, float, str}
_COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}
_MAPPINGS = {kind.__name__: kind for kind in (dict, OrderedDict, Counter)}
_FACTORIES = {kind.__name__: kind for kind in (int, float, str, list, set, dict, Counter)}


class NotPlainError(TypeError):
    """A value is not plain data. The message describes the part at fault, as in 'an object of the type function'."""


def are_json_scalars(items: list[Any]) -> bool:
    """Tell whether JSON holds each item exactly, with no tag.

    Args:
        items: Any values.

    Returns:
        True if each is None, a bool, a float, a str, or an int that is not huge.
    """
    kinds = set(map(type, items))
    if int in kinds and max(abs(item) for item in items if type(item) is int) >= _LONGEST_DECIMAL:
        return False
    return kinds - {int} <= _JSON_SCALARS


def pack(name: str, value: object) -> dict[str, Array]:
    """Turn a value into tensors. Large arrays are used as they are, without a copy.

    Args:
        name: The name of the tensor that holds the JSON. Large arrays are named `name.0`, `name.1` and so on.
        value: What to pack.

    Returns:
        The tensors by name.

    Raises:
        NotPlainError: The value, or something inside it, would not come back as it is.
    """
    encoder = _Encoder(name)
    text = json.dumps(encoder.encode(value), ensure_ascii=False, separators=(",", ":"))
    return {name: np.frombuffer(text.encode("utf-8", TEXT_ERRORS), np.uint8), **encoder.tensors}


def unpack(name: str, tensors: Mapping[str, Array]) -> Any:
    """Rebuild the value that `pack` was given.

    Args:
        name: The name that `pack` was given.
        tensors: A file's tensors by name.

    Returns:
        The value.

    Raises:
        ValueError: The JSON is malformed. Other damage raises one of the errors that `refusing_damage` catches.
    """
    builders = _BUILDERS | {"tensor": tensors.__getitem__}

    def build(tagged: dict[str, Any]) -> Any:
        ((tag, content),) = tagged.items()
        if tag not in builders:
            raise ValueError(f"it holds a value of the unknown type {tag!r:.40}")
        return builders[tag](content)

    return json.loads(tensors[name].tobytes().decode("utf-8", TEXT_ERRORS), object_hook=build)


class _Encoder:
    """Makes the JSON form of one value, and collects the arrays that become tensors of their own."""

    def __init__(self, name: str) -> None:
        self.tensors: dict[str, Array] = {}
        self._name = name
        self._enclosing: set[int] = set()  # the ids of the containers around the value being encoded

    def encode(self, value: Any) -> Any:
        # Types are compared exactly, because an instance of a subclass would come back as its base class.
        kind = type(value)
        if kind in _JSON_SCALARS:
            return value
        if kind is int:
            return value if abs(value) < _LONGEST_DECIMAL else {"int": hex(value)}
        if id(value) in self._enclosing:
            raise NotPlainError(f"a {kind.__name__} that contains itself")
        if len(self._enclosing) >= _DEEPEST:
            raise NotPlainError(f"data nested more than {_DEEPEST} levels deep")
        self._enclosing.add(id(value))
        encoded = self._items(value) if kind is list else self._tagged(value, kind)
        self._enclosing.remove(id(value))
        return encoded

    def _items(self, values: Iterable[Any]) -> list[Any]:
        items = list(values)  # a copy, which another thread cannot change halfway
        if are_json_scalars(items):
            return items  # a vocabulary's millions of words and counts take this quick way
        return [self.encode(item) for item in items]

    def _entries(self, mapping: Mapping[Any, Any]) -> list[list[Any]]:
        copy = dict(mapping)
        return [self._items(copy), self._items(copy.values())]

    def _tagged(self, value: Any, kind: type) -> dict[str, Any]:
        tag = kind.__name__
        if kind in _COLLECTIONS.values():
            return {tag: self._items(value)}
        if kind in _MAPPINGS.values():
            return {tag: self._entries(value)}
        if kind is defaultdict and value.default_factory in (None, *_FACTORIES.values()):
            return {tag: [value.default_factory and value.default_factory.__name__, *self._entries(value)]}
        if kind is deque:
            return {tag: [self._items(value), value.maxlen]}
        if kind in (bytes, bytearray, np.bytes_):
            return {tag: _as_text(value)}
        if kind is np.str_:
            return {tag: str.__str__(value)}
        if kind is complex:
            return {tag: [value.real, value.imag]}
        if kind is range:
            return {tag: self._items([value.start, value.stop, value.step])}
        if kind is date or (kind is datetime and type(value.tzinfo) in (type(None), timezone)):
            return {tag: value.isoformat()}
        if kind is timedelta:
            return {tag: [value.days, value.seconds, value.microseconds]}
        if kind is type(Path()):
            return {"Path": str(value)}
        if kind in (np.ndarray, np.memmap):
            return self._array(np.asarray(value))
        if isinstance(value, np.generic) and kind is value.dtype.type:
            return {"scalar": self._array(np.asarray(value))}
        detail = {defaultdict: " with a function of its own", datetime: " with a named time zone"}.get(kind, "")
        raise NotPlainError(f"an object of the type {kind.__qualname__}{detail}")

    def _array(self, array: Array) -> dict[str, Any]:
        if array.dtype == object:
            return {"objects": [self._items(array.flat), array.shape]}
        if array.dtype.hasobject or not array.itemsize:
            raise NotPlainError(f"an array of the type {array.dtype}")
        if array.nbytes >= _SMALLEST_TENSOR and array.dtype.isnative and is_tensor_type(array.dtype):
            return self._tensor(array)
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        content = self._tensor(data) if array.nbytes >= _SMALLEST_TENSOR else {"bytearray": _as_text(data.data)}
        return {"array": [content, self.encode(np.lib.format.dtype_to_descr(array.dtype)), array.shape]}

    def _tensor(self, array: Array) -> dict[str, str]:
        name = f"{self._name}.{len(self.tensors)}"
        self.tensors[name] = array
        return {"tensor": name}


def _as_text(data: bytes | memoryview) -> str:
    return base64.b64encode(data).decode()


def _built_array(data: Any, description: Any, shape: list[int]) -> Array:
    try:
        dtype = np.lib.format.descr_to_dtype(description)
    except SyntaxError as error:  # NumPy parses the shape in a type such as '(2,3)f4' as a Python literal
        raise ValueError(error) from None
    # frombuffer refuses any type that holds objects, so a file's bytes are never taken for pointers.
    return np.frombuffer(data, dtype).reshape(shape)


def _built_dict(keys: list[Any], values: list[Any]) -> dict[Any, Any]:
    return dict(zip(keys, values, strict=True))


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    **_COLLECTIONS,
    "dict": lambda parts: _built_dict(*parts),
    "OrderedDict": lambda parts: OrderedDict(_built_dict(*parts)),
    "Counter": lambda parts: Counter(_built_dict(*parts)),
    "defaultdict": lambda parts: defaultdict(parts[0] and _FACTORIES[parts[0]], _built_dict(*parts[1:])),
    "deque": lambda parts: deque(*parts),
    "int": lambda digits: int(digits, 16),
    "bytes": base64.b64decode,
    "bytearray": lambda text: bytearray(base64.b64decode(text)),
    "bytes_": lambda text: np.bytes_(base64.b64decode(text)),
    "str_": np.str_,
    "complex": lambda parts: complex(*parts),
    "range": lambda parts: range(*parts),
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
    "timedelta": lambda parts: timedelta(*parts),
    "Path": Path,
    "scalar": lambda array: array[()],
    "objects": lambda parts: np.fromiter(parts[0], object).reshape(parts[1]),
    "array": lambda parts: _built_array(*parts),
}
"""For each tag, the function that rebuilds a value from what the tag's entry holds."""
