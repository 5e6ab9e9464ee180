"""`AttributeKeyedVectors`, which can make a vector for a new item from its attributes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType

import numpy as np
from numpy.typing import DTypeLike

from w2v.arrays import Array, Key
from w2v.parts.attributes import Attributes, AttributeSource, attribute_tuple
from w2v.vectors.composed import ComposedVectors
from w2v.vectors.table import unit


class AttributeKeyedVectors(ComposedVectors[Attributes]):
    """The vectors of items that have attributes, such as a brand and a category.

    An item's vector is a weighted mean of its own row and of its attributes' rows, so `vector_from` can place an item
    that was never seen. The `wv` of a model that was given `attributes` is such a table.

    Args:
        vector_size: How many numbers a vector has.
        own_weight: The weight of an item's own row, from 0 to 1. Its attributes share the rest equally. An item without
            attributes is just its own row.
        count: Rows to reserve, as for `KeyedVectors`.
        dtype: The NumPy type of the vectors. The attributes' rows are always float32.

    Raises:
        ValueError: `own_weight` is not between 0 and 1.

    Example:
        >>> vectors = AttributeKeyedVectors(2, own_weight=0.5)
        >>> vectors.add_vectors(["sku1", "sku2"], [[1, 0], [0, 1]])
        >>> vectors.set_attributes({"sku1": ["brand:x", "soap"], "sku2": ["soap"]})
        >>> vectors.part_vectors[:] = [[4, 0], [0, 2]]  # training would find these
        >>> vectors.vector_from(["brand:x", "soap", "never seen"]).tolist()
        [2.0, 1.0]
    """

    _pickled_as = "AttributeKeyedVectors"
    _kind_of_parts = Attributes.KIND

    def __init__(self, vector_size: int, own_weight: float = 1, count: int = 0, dtype: DTypeLike = np.float32) -> None:
        super().__init__(vector_size, count, dtype)
        self._start_parts(Attributes(own_weight))

    @classmethod
    def _no_parts(cls) -> Attributes:
        return Attributes(1)

    @property
    def own_weight(self) -> float:
        """The weight of an item's own row. Assigning to it changes the vectors, and holds for further training."""
        return self._naming.own_weight

    @own_weight.setter
    def own_weight(self, own_weight: float) -> None:
        with self._lock:
            self._set_parts(replace(self._naming, own_weight=own_weight))
            self.adjust_vectors()

    @property
    def attributes(self) -> Mapping[Key, tuple[Key, ...]]:
        """A read-only mapping from each item that has attributes to those. It can hold items that have no vector."""
        return MappingProxyType(self._naming.of_item)

    @property
    def attribute_to_index(self) -> Mapping[Key, int]:
        """A read-only mapping from each attribute that some key has to its row in `part_vectors`."""
        return MappingProxyType(self._naming.rows)

    def set_attributes(self, attributes: AttributeSource) -> None:
        """Record items' attributes, which are saved with the vectors. A new attribute's row starts as zeros.

        Args:
            attributes: A mapping from an item to a list of its attributes, which are str or int. It is copied whole,
                and items that it does not name keep what they have. Or a function, which is called for every key and
                is not kept.

        Raises:
            TypeError: `attributes` is neither, or gives something other than such lists. Nothing is changed.
        """
        with self._lock:
            keys = self.index_to_key[: self._filled()]
            self._set_parts(self._naming.including(attributes, keys).grown(keys))
            self.adjust_vectors()

    def vector_from(self, attributes: Iterable[Key], norm: bool = False) -> Array:
        """Make a vector for an item that was never seen. Pass it to `most_similar` or `add_vector` like any other.

        Args:
            attributes: The item's attributes. Those that no item of the vocabulary has are passed over.
            norm: Whether to scale the vector to length 1.

        Returns:
            The mean of the known attributes' rows.

        Raises:
            KeyError: None of the attributes is known.
            TypeError: `attributes` is a single str, or holds something other than str and int.
        """
        names = attribute_tuple(attributes, "the new item")
        with self._lock:
            known, matrix = self._naming.rows, self._part_vectors
        rows = [known[name] for name in names if name in known]
        if not rows:
            example = f"Known ones look like {next(iter(known))!r}" if known else "No item has any"
            raise KeyError(f"none of the attributes {list(names)!r:.200} is known. {example}")
        vector = np.asarray(matrix[rows]).mean(axis=0).astype(self._dtype, copy=False)
        return unit(vector) if norm else vector
