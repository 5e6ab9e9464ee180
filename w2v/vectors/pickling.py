"""How a table of vectors goes into a pickle or a copy, and how it comes out of a native document."""

from copy import copy
from typing import Any

import numpy as np

from w2v.formats import native
from w2v.formats.pickling import PickledAsDocument
from w2v.formats.vector_document import vectors_document, vectors_of
from w2v.vectors.editing import EditableTable
from w2v.vectors.scratch import Scratch
from w2v.vectors.table import VectorTable

_CONTAINERS = ("index_to_key", "key_to_index", "expandos")
_OF_PARTS = ("_composed", "_derived", "_naming", "_own", "_part_vectors")
_CACHES_OF_0_2_3 = ("norms", "_int_keys")


def _own_attributes() -> set[str]:
    """The attributes that `KeyedVectors` and `ComposedVectors` manage themselves. Any other is the user's."""
    return {*vars(VectorTable(1)), *_OF_PARTS}


class PickledTable(EditableTable, PickledAsDocument):
    """The part of `KeyedVectors` that pickles it. No pickle holds the lock or the caches."""

    def _fill_from(self, document: native.Document) -> None:
        """Replace the contents with those of a document of vectors or of a model, without copying its arrays."""
        keys, vectors, columns, locks = vectors_of(document)
        self._fill(keys, vectors, columns)
        self.vectors_lockf = self.vectors_lockf if locks is None else np.array(locks)
        self._pruned_below = int(document.fields.get("pruned_below", 0))

    def _fits_a_document(self) -> bool:
        """Whether a document would give back exactly these keys and rows.

        It would not if rows are reserved, if a key is of another type than str and int, or if the user has edited
        `key_to_index` or the arrays so that they do not follow `index_to_key`.
        """
        keys, rows = self.index_to_key, self.key_to_index
        return (
            (type(keys), type(rows)) == (list, dict)
            and isinstance(self.vectors, np.ndarray)
            and self.vectors.shape == (len(keys), self.vector_size)
            and set(map(type, keys)) <= {str, int}
            and list(rows) == keys
            and list(rows.values()) == list(range(len(keys)))
        )

    def _pickled_parts(self) -> tuple[native.Document | None, dict[str, Any]]:
        # Containers are copied because they are pickled after this returns, when another thread may add a key.
        with self._lock:
            attributes = self._attributes_except(_own_attributes())
            if not self._fits_a_document():  # so use the attributes of version 0.2.3, which every release must read
                attributes |= {name: copy(getattr(self, name)) for name in _CONTAINERS}
                shared = ("vectors", "vector_size", "vectors_lockf", "next_index", "_pruned_below")
                return None, attributes | {name: getattr(self, name) for name in shared}
            columns, locks = dict(self.expandos), self.vectors_lockf
            if not all(type(name) is str and _is_numeric(column, len(self)) for name, column in columns.items()):
                attributes["expandos"], columns = columns, {}
            document = vectors_document(self.index_to_key, self.vectors, columns, locks)
            document.fields["pruned_below"] = self._pruned_below
            return document, attributes

    def _restore_document(self, document: native.Document) -> None:
        VectorTable.__init__(self, 0)
        self._fill_from(document)

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        attributes = {name: value for name, value in attributes.items() if name not in _CACHES_OF_0_2_3}
        if "index_to_key" not in attributes:  # a document has filled the table
            vars(self).update(attributes)
            return
        if "vectors" in attributes:
            attributes["_vectors"] = attributes.pop("vectors")
        vars(self).update({"_revision": 1, **attributes, "_scratch": Scratch()})
        if None in self.index_to_key[: self._filled()]:  # version 0.2.3 could leave reserved rows between keys
            self._reorder(np.argsort([key is None for key in self.index_to_key], kind="stable"))


def _is_numeric(column: object, rows: int) -> bool:
    """Whether `column` is an array of numbers with this many rows, which a document holds as it is."""
    return isinstance(column, np.ndarray) and column.shape[:1] == (rows,) and native.is_tensor_type(column.dtype)
