"""Reading a pickle without running it.

A pickle names classes and functions, called globals, and an ordinary load imports and calls them. Here none is
imported or called, not even NumPy's. Each allowed one becomes a `Record`, which only keeps the arguments and state
that it was given, and any other is refused.
"""

import os
import pickle
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from w2v.arrays import Array

_ALLOWED = re.compile(
    r"""
    gensim\.models\.word2vec\.(Word2Vec|Word2VecVocab|Word2VecTrainables|Vocab)
    | gensim\.models\.keyedvectors\.((Word2Vec|Euclidean|FastText)?KeyedVectors|(Compat)?Vocab)
    | gensim\.models\.fasttext\.FastText(KeyedVectors|Vocab|Trainables)?
    | gensim\.models\.phrases\.(Phrases|FrozenPhrases|Phraser|original_scorer|npmi_scorer)
    | gensim\.utils\.call_on_class_only
    | numpy\.(ndarray|dtype|memmap)
    | numpy\._?core\.(multiarray\.(_reconstruct|scalar)|numeric\._frombuffer|memmap\.memmap)
    | numpy\.random\.(__RandomState_ctor|_pickle\.__(randomstate|bit_generator|generator)_ctor)
    | numpy\.random\.(_mt19937\.MT19937|_pcg64\.PCG64|bit_generator\.(__pyx_unpickle_)?SeedSequence)
    | (builtins|__builtin__)\.(hash|int|long|set|frozenset|bytes|object)
    | collections\.(defaultdict|Counter)
    | _codecs\.encode
    """,
    re.VERBOSE,
)


class RefusedGlobal(pickle.UnpicklingError, ValueError):
    """A pickle names a class or function that is not allowed, or holds an object that cannot be imported."""


class Record:
    """Stands for an object of the class, or the result of the function, called `name`.

    Attributes:
        args: The arguments with which the pickle called the class or function.
        state: What the pickle then passed to `__setstate__`, which is usually a dict of attributes.
    """

    name: str
    args: tuple[Any, ...]
    state: Any = None

    def __new__(cls, *args: Any) -> Record:
        record = super().__new__(cls)
        record.args = args
        return record

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        """Drop an item of a defaultdict or Counter. gensim keeps only raw counts in those, which w2v does not need."""


def _listing(load_tuple: Callable[[Any], None]) -> Callable[[Any], None]:
    """Wrap one of the unpickler's instructions for making a tuple, so that it makes a list."""

    def load(unpickler: Any) -> None:
        load_tuple(unpickler)
        unpickler.stack[-1] = list(unpickler.stack[-1])

    return load


class _Unpickler(pickle._Unpickler):
    """The unpickler that is written in Python. In the one written in C, a single wrong byte can fill gigabytes.

    Tuples become lists, because hashing a deeply nested tuple would overflow the stack.
    """

    dispatch = pickle._Unpickler.dispatch.copy()
    # A bytearray is read as bytes. Otherwise all the memory that it claims would be filled before any is read.
    dispatch[pickle.BYTEARRAY8[0]] = dispatch[pickle.BINBYTES8[0]]
    for _code in pickle.TUPLE + pickle.TUPLE1 + pickle.TUPLE2 + pickle.TUPLE3:
        dispatch[_code] = _listing(dispatch[_code])

    def get_extension(self, code: int) -> None:
        raise RefusedGlobal("it names something by a number, which may stand for anything")

    def find_class(self, module: str, name: str) -> type:
        if module.partition(".")[0] == "w2v":
            raise RefusedGlobal("it is a pickle of w2v's own objects. If you trust it, open it with pickle.load")
        if not _ALLOWED.fullmatch(f"{module}.{name}"):
            raise RefusedGlobal(f"it names {module}.{name}, which is not part of a word2vec model and is not loaded")
        return type("Record", (Record,), {"name": name})


def load(stream: IO[bytes]) -> Any:
    """Read a pickle into plain values and records.

    Args:
        stream: The pickle, as an open local file.

    Returns:
        The pickled value, with a `Record` for each object in it and a list for each tuple.

    Raises:
        RefusedGlobal: The pickle names a class or function that is not allowed.
        pickle.UnpicklingError: The pickle is malformed. Damage can raise other built-in errors too.
    """
    size = os.fstat(stream.fileno()).st_size
    # `read(n)` reserves n bytes before it reads any, and the pickle chooses n. So n is limited to the file's size.
    bounded: Any = SimpleNamespace(read=lambda count: stream.read(min(count, size)), readline=stream.readline)
    return _Unpickler(bounded, encoding="latin-1").load()


def _bytes(value: Any) -> bytes:
    if isinstance(value, Record):  # protocol 2 spells bytes as a call
        value = value.args[0] if value.args else b""
    return value.encode("latin-1") if isinstance(value, str) else bytes(memoryview(value))


def _dtype(record: Record) -> np.dtype:
    if not re.fullmatch(r"[biufUO]\d{1,6}", record.args[0]):
        raise ValueError(f"an array has the type {record.args[0]!r}")
    return np.dtype(object) if record.args[0][0] == "O" else np.dtype(record.args[0]).newbyteorder(record.state[1])


def _array(dtype: np.dtype, shape: Any, data: Any, fortran: bool) -> Array:
    flat = np.fromiter(map(plain, data), object) if dtype.hasobject else np.frombuffer(_bytes(data), dtype).copy()
    return flat.reshape(shape, order="F" if fortran else "C")


def plain(value: Any) -> Any:
    """Return the array, number or set that the record `value` stands for. Any other value comes back as it is."""
    if not isinstance(value, Record):
        return value
    if value.name == "_reconstruct":
        _, shape, dtype, fortran, data = value.state
        return _array(_dtype(dtype), shape, data, fortran)
    if value.name == "_frombuffer":
        data, dtype, shape, order = value.args
        return _array(_dtype(dtype), shape, data, order == "F")
    if value.name == "scalar":
        dtype = _dtype(value.args[0])
        return _array(dtype, (), value.args[1], False).item() if dtype.itemsize else ""
    if value.name in ("set", "frozenset"):
        return frozenset(*value.args)
    return value
