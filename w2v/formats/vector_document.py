"""Keys, vectors and per-key attributes as the tensors of a native file."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from w2v.arrays import Array
from w2v.formats import plain_data
from w2v.formats.attributes import pack_named, unpack_named
from w2v.formats.native import Document, hold_keys, is_tensor_type, pack_keys, unpack_keys

_NUMERIC, _JSON, _TYPED = "attribute.", "json_attribute.", "typed_attribute"


def vectors_document(
    keys: Sequence[Any],
    vectors: Array,
    attributes: Mapping[str, Array],
    locks: ArrayLike | None,
    *,
    stored: bool = True,
) -> Document:
    """Lay out a table of vectors as the contents of a native file.

    Args:
        keys: The keys, in order.
        vectors: A row for each key.
        attributes: For each attribute's name, an array with a value for each key.
        locks: The table's `vectors_lockf`, or None.
        stored: Whether the document may be written to a file. If not, the keys need not be turned into bytes.

    Returns:
        A document of the kind 'vectors'. It shares the numeric arrays.

    Raises:
        ValueError: The matrix does not have a row for each key.
        TypeError: A key is neither a str nor an int, or an attribute is not plain data.
    """
    if vectors.ndim != 2 or len(vectors) != len(keys):
        raise ValueError(f"there are {len(keys)} keys, but vectors has the shape {vectors.shape}")
    tensors = {"vectors": vectors, **(pack_keys if stored else hold_keys)("keys", keys)}
    typed = {}
    for name, column in attributes.items():
        if isinstance(name, str) and is_tensor_type(column.dtype):
            tensors[_NUMERIC + name] = column
        elif isinstance(name, str) and column.dtype == object and plain_data.are_json_scalars(items := column.tolist()):
            tensors |= plain_data.pack(_JSON + name, items)  # the form that every release can read
        else:
            typed[name] = column
    tensors |= pack_named(_TYPED, typed, "the vector attribute")
    if locks is not None:
        tensors["vectors_lockf"] = np.atleast_1d(np.asarray(locks, np.float32))
    return Document("vectors", {}, tensors)


def vectors_of(document: Document) -> tuple[list[Any], Array, dict[str, Array], Array | None]:
    """Take a table of vectors out of a document.

    Args:
        document: The contents of a file of vectors or of a model.

    Returns:
        The keys, vectors, attributes and locks that `vectors_document` was given.

    Raises:
        ValueError: The arrays do not have an entry for each key.
    """
    keys, vectors = unpack_keys("keys", document.tensors), document.tensors["vectors"]
    attributes = unpack_named(_TYPED, document.tensors)
    for name, tensor in document.tensors.items():
        if name.startswith(_NUMERIC):
            attributes[name.removeprefix(_NUMERIC)] = tensor
        elif name.startswith(_JSON):
            attributes[name.removeprefix(_JSON)] = np.fromiter(json.loads(tensor.tobytes()), object)
    if vectors.ndim != 2 or any(array.shape[:1] != (len(keys),) for array in (vectors, *attributes.values())):
        raise ValueError(f"its arrays do not fit its {len(keys)} keys")
    return keys, vectors, attributes, document.tensors.get("vectors_lockf")
