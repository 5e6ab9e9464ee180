"""Keys, vectors and per-key attributes as the tensors of a native file."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from w2v.arrays import Array
from w2v.formats.native import Document, pack_keys, to_json, unpack_keys

_NUMERIC, _JSON = "attribute.", "json_attribute."


def vectors_document(keys: Sequence[Any], vectors: Array, attributes: Mapping[str, Array], locks: Any) -> Document:
    if vectors.ndim != 2 or len(vectors) != len(keys):
        raise ValueError(f"there are {len(keys)} keys, but vectors has the shape {vectors.shape}")
    tensors = {"vectors": vectors, **pack_keys("keys", keys)}
    for name, column in attributes.items():
        if column.dtype.kind in "biuf":
            tensors[_NUMERIC + name] = column
        else:
            tensors[_JSON + name] = np.frombuffer(to_json(column).encode(), np.uint8)
    if locks is not None:
        tensors["vectors_lockf"] = np.atleast_1d(np.asarray(locks, np.float32))
    return Document("vectors", {}, tensors)


def vectors_of(document: Document) -> tuple[list[Any], Array, dict[str, Array], Array | None]:
    """The arguments that `vectors_document` was given."""
    keys, vectors = unpack_keys("keys", document.tensors), document.tensors["vectors"]
    attributes = {}
    for name, tensor in document.tensors.items():
        if name.startswith(_NUMERIC):
            attributes[name.removeprefix(_NUMERIC)] = tensor
        elif name.startswith(_JSON):
            attributes[name.removeprefix(_JSON)] = np.fromiter(json.loads(tensor.tobytes()), object)
    if vectors.ndim != 2 or any(len(array) != len(keys) for array in (vectors, *attributes.values())):
        raise ValueError(f"its arrays do not fit its {len(keys)} keys")
    return keys, vectors, attributes, document.tensors.get("vectors_lockf")
