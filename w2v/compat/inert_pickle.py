"""Reading a pickle without running it.

A pickle names classes and functions, and an ordinary load imports and calls them. Here none is imported or called, not
even NumPy's. Each becomes a `Record`, which only keeps the arguments and the state that it was given. So a file may
hold objects of any class, such as a user's callback, and they stay inert.
"""

import os
import pickle
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from w2v import _core
from w2v._core import Record
from w2v.arrays import Array, lengths_of


class RefusedGlobal(pickle.UnpicklingError, ValueError):
    """A pickle is whole, but it holds an object that cannot be imported."""


def load(stream: Any, unwanted: Iterable[str] = (), counted: Mapping[str, str] | None = None) -> Any:
    """Read a pickle of protocol 2 to 5 into plain values and records.

    Args:
        stream: The pickle, as an open binary file.
        unwanted: The names of attributes that are large dicts, and that may be left empty to save time.
        counted: The names of attributes that are large dicts of words' counts, each with the name of its class.
            They are given as word tables, which are faster to make.

    Returns:
        The pickled value, with a `Record` for each object in it and a list for each tuple.

    Raises:
        ValueError: The pickle is malformed. Damage can raise other built-in errors too.
    """
    data = np.empty(stream.seek(0, os.SEEK_END), np.uint8).data  # NumPy asks for huge pages, which fill faster
    stream.seek(0)
    return _core.InertUnpickler(data[: stream.readinto(data)], frozenset(unwanted), dict(counted or {})).load()


def _bytes(value: Any) -> bytes | memoryview:
    if isinstance(value, Record):  # protocol 2 spells bytes as a call
        value = value.args[0] if value.args else b""
    return value.encode("latin-1") if isinstance(value, str) else value


def _dtype(record: Record) -> np.dtype:
    if not re.fullmatch(r"[biufUO]\d{1,6}", record.args[0]):
        raise ValueError(f"an array has the type {record.args[0]!r}")
    return np.dtype(object) if record.args[0][0] == "O" else np.dtype(record.args[0]).newbyteorder(record.state[1])


def _array_parts(record: Record) -> tuple[Record, Any, Any, bool]:
    """The type, shape and data of a pickled array, and whether it is in Fortran's order."""
    if record.name == "_frombuffer":
        data, dtype, shape, order = record.args
        return dtype, shape, data, order == "F"
    _, shape, dtype, fortran, data = record.state
    return dtype, shape, data, fortran


def _array(dtype: np.dtype, shape: Any, data: Any, fortran: bool) -> Array:
    flat = np.fromiter(map(plain, data), object) if dtype.hasobject else np.frombuffer(_bytes(data), dtype).copy()
    return flat.reshape(shape, order="F" if fortran else "C")


def plain(value: Any) -> Any:
    """Return the array, number or set that the record `value` stands for. Any other value comes back as it is."""
    if type(value) is not Record or value.args is None:
        return value
    if value.module.startswith("numpy.") and value.name in ("_reconstruct", "_frombuffer"):
        dtype, *rest = _array_parts(value)
        return _array(_dtype(dtype), *rest)
    if value.module.startswith("numpy.") and value.name == "scalar":
        scalar_type = _dtype(value.args[0])
        return _array(scalar_type, (), value.args[1], False).item() if scalar_type.itemsize else ""
    if value.name in ("set", "frozenset"):
        return frozenset(*value.args)
    return value


def plain_items(values: Iterable[Any]) -> list[Any]:
    """Return `plain` of each of `values`. That takes no call for each, unless there is a record among them."""
    items = list(values)
    return list(map(plain, items)) if Record in set(map(type, items)) else items


def items_of(sequence: Any) -> list[Any]:
    """Return the items of a list, or those of a pickled array of objects, without making them plain."""
    return _array_parts(sequence)[2] if type(sequence) is Record else list(sequence)


def joined(sequences: list[Any]) -> tuple[Array, Array]:
    """Return many short `sequences` of numbers as one array, and the length of each. No array is made for each."""
    if set(map(type, sequences)) == {Record}:
        parts = list(map(_array_parts, sequences))
        if len(types := {part[0] for part in parts}) == 1:  # a pickle names each type once, and then refers to it
            dtype, data = _dtype(types.pop()), [part[2] for part in parts]
            data = data if set(map(type, data)) == {bytes} else list(map(_bytes, data))
            return np.frombuffer(b"".join(data), dtype), lengths_of(data) // dtype.itemsize
    arrays = [np.asarray(plain(sequence), np.int64) for sequence in sequences]
    return np.concatenate(arrays), lengths_of(arrays)
