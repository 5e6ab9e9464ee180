"""An item's parts as the user names them: its attributes, such as a brand and a category."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, repeat
from typing import Any, ClassVar, Self

import numpy as np

from w2v.arrays import KEY_TYPES, Array, Key
from w2v.formats.native import pack_keys, unpack_keys
from w2v.parts.composition import NO_ROW, Parts

type AttributeSource = Mapping[Any, Iterable[Key] | None] | Callable[[Any], Iterable[Key] | None]
"""A mapping, or a function, from an item to its attributes. None, or a missing item, means that it has none."""


def attribute_tuple(attributes: Iterable[Key] | None, owner: str) -> tuple[Key, ...]:
    """Check one item's attributes.

    Args:
        attributes: What the user gave.
        owner: What a message calls the item.

    Returns:
        The attributes, each once. Those of a set are sorted, because its order changes from process to process.

    Raises:
        TypeError: `attributes` is not a list of str and int. A str is refused, as its letters would pass for a list.
    """
    if attributes is None:
        return ()
    if isinstance(attributes, str | bytes | Mapping) or not isinstance(attributes, Iterable):
        raise TypeError(f"the attributes of {owner} must be a list, such as ['brand:x'], not {attributes!r:.60}")
    names: list[Any] = sorted(attributes, key=repr) if isinstance(attributes, Set) else list(attributes)
    for name in names:
        if not isinstance(name, KEY_TYPES):
            raise TypeError(f"an attribute must be a str or an int, but {owner} has {name!r:.60}")
    return tuple(dict.fromkeys(str(name) if isinstance(name, str) else int(name) for name in names))


@dataclass(frozen=True, eq=False)
class Attributes:
    """Names an item's parts by its attributes. This is a `Naming`.

    Attributes:
        own_weight: The weight of an item's own row, from 0 to 1. An item without attributes is just its own row.
        of_item: The attributes of each item that has any. It may hold items that are in no vocabulary.
        rows: The row of each attribute that an item of the vocabulary has, in the order of the rows.

    Raises:
        ValueError: `own_weight` is not between 0 and 1.
    """

    KIND: ClassVar[str] = "attributes"

    own_weight: float
    of_item: dict[Key, tuple[Key, ...]] = field(default_factory=dict, repr=False)
    rows: dict[Key, int] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.own_weight, int | float | np.floating) or not 0 <= self.own_weight <= 1:
            raise ValueError(f"the weight of an item's own row must be a number from 0 to 1, not {self.own_weight!r}")

    @property
    def row_count(self) -> int:
        """How many attributes have a row."""
        return len(self.rows)

    def including(self, source: AttributeSource, items: Iterable[Key]) -> Self:
        """Take in more items' attributes. What `source` says of an item replaces what was known of it.

        Args:
            source: A mapping, which is copied whole, or a function.
            items: The items that a function is asked about.

        Returns:
            A new naming, with the same rows.

        Raises:
            TypeError: `source` is neither, or gives something other than a list of str and int.
        """
        if not hasattr(source, "items") and not callable(source):
            raise TypeError(f"attributes must be a mapping or a function, not a {type(source).__name__}")
        pairs = source.items() if hasattr(source, "items") else ((item, source(item)) for item in items)
        given = {}
        for item, names in pairs:
            if not isinstance(item, KEY_TYPES):
                raise TypeError(f"an item with attributes must be a str or an int, not {item!r:.60}")
            given[item if isinstance(item, str) else int(item)] = attribute_tuple(names, f"{item!r:.60}")
        return replace(self, of_item={item: names for item, names in (self.of_item | given).items() if names})

    def parts_of(self, words: Sequence[Key]) -> Parts:
        """The parts of the items `words`, which need not be in any vocabulary."""
        starts, names = _flattened([self.of_item.get(word, ()) for word in words])
        rows = np.fromiter(map(self.rows.get, names, repeat(NO_ROW)), np.uint32, len(names))
        return Parts(starts, rows, np.where(starts[1:] > starts[:-1], self.own_weight, 1).astype(np.float32))

    def grown(self, words: Sequence[Key]) -> Self:
        """A naming in which every attribute of the items `words` has a row. New rows follow the old ones."""
        names = dict.fromkeys(chain(self.rows, *(self.of_item.get(word, ()) for word in words)))
        return self if len(names) == len(self.rows) else replace(self, rows=_numbered(names))

    def without_rows(self) -> Self:
        """A naming in which items have the same attributes, none of which has a row."""
        return replace(self, rows={})

    def packed(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The fields and the tensors that a native file needs to hold this naming."""
        starts, names = _flattened(list(self.of_item.values()))
        numbers = _numbered(dict.fromkeys(chain(self.rows, names)))  # the attributes that have a row come first
        tensors = pack_keys("parts.names", list(numbers)) | pack_keys("parts.items", list(self.of_item))
        tensors |= {"parts.starts": starts, "parts.numbers": np.fromiter(map(numbers.get, names), np.uint32)}
        return {"own_weight": float(self.own_weight), "row_count": self.row_count}, tensors

    @classmethod
    def unpacked(cls, fields: Mapping[str, Any], tensors: Mapping[str, Array]) -> Self:
        """Rebuild a naming from the `fields` and `tensors` that `packed` gave, or raise ValueError."""
        distinct = unpack_keys("parts.names", tensors)
        names = [distinct[number] for number in tensors["parts.numbers"].tolist()]
        lists = (tuple(names[start:end]) for start, end in pairwise(tensors["parts.starts"].tolist()))
        of_item = dict(zip(unpack_keys("parts.items", tensors), lists, strict=True))
        return cls(fields["own_weight"], of_item, _numbered(distinct[: fields["row_count"]]))


def _flattened(lists: list[tuple[Key, ...]]) -> tuple[Array, list[Key]]:
    """Where each of `lists` starts, and where the last ends, in the one list that they make together."""
    return np.cumsum([0, *map(len, lists)], dtype=np.int64), list(chain.from_iterable(lists))


def _numbered(names: Iterable[Key]) -> dict[Key, int]:
    return {name: number for number, name in enumerate(names)}
