"""Saving the attributes that users set on an object, such as `model.item_names`.

A class takes part with two calls: `pack_user_attributes` when it saves, and `restore_user_attributes` when it loads.
Both need the object's *own* names, which are the attributes that the class manages itself.
"""

import logging
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import count, takewhile
from typing import Any

from w2v.arrays import Array
from w2v.formats import plain_data

logger = logging.getLogger(__name__)

type Ignore = str | Iterable[str] | None
"""What `ignore=` takes: the name of an attribute to leave out of a file, or several names."""


def ignored_names(ignore: Ignore) -> frozenset[str]:
    """Read an `ignore=` argument.

    Args:
        ignore: One name, several names, or None.

    Returns:
        The names.
    """
    return frozenset([ignore] if isinstance(ignore, str) else () if ignore is None else ignore)


def pack_named(prefix: str, values: Mapping[Any, object], noun: str) -> dict[str, Array]:
    """Turn named values into tensors, or say which of them cannot be saved.

    Args:
        prefix: The start of each tensor's name.
        values: The values by name.
        noun: What an error calls a value, such as 'the vector attribute'.

    Returns:
        The tensors by name.

    Raises:
        TypeError: A value is not plain data.
    """
    tensors, faults = {}, {}
    for number, (name, value) in enumerate(values.items()):
        try:
            tensors.update(plain_data.pack(f"{prefix}.{number}", [name, value]))
        except plain_data.NotPlainError as error:
            faults[name] = f"{noun} {name!r}, which holds {error}"
    if faults:
        raise TypeError(
            f"cannot save {', or '.join(faults.values())}: a w2v file holds only plain data and arrays. "
            f"To save the rest, pass ignore={list(faults)} to save or to Checkpoint"
        )
    return tensors


def unpack_named(prefix: str, tensors: Mapping[str, Array]) -> dict[Any, Any]:
    """Rebuild the values that `pack_named` was given.

    Args:
        prefix: The prefix that `pack_named` was given.
        tensors: A file's tensors by name.

    Returns:
        The values by name; none if the file has no tensors with this prefix.
    """
    names = takewhile(tensors.__contains__, (f"{prefix}.{number}" for number in count()))
    return dict(plain_data.unpack(name, tensors) for name in names)


def pack_user_attributes(role: str, owner: object, own: Collection[str], ignore: Ignore = ()) -> dict[str, Array]:
    """Turn every attribute that is not one of the object's own into tensors.

    Args:
        role: What the object is in its file, such as 'model'. It keeps apart the objects that share a file.
        owner: The object.
        own: The names of the attributes that its class saves in another way, or never saves.
        ignore: Attributes whose values are left out. As in gensim, they come back as None.

    Returns:
        The tensors by name.

    Raises:
        TypeError: An attribute is not plain data, and is not in `ignore`.
    """
    ignored, values = ignored_names(ignore), {}
    for name, value in vars(owner).copy().items():
        inherited = getattr(type(owner), name, None)
        if name in own or isinstance(inherited, cached_property):  # a cached value is worked out again on demand
            continue
        if name not in ignored:
            values[name] = value
        elif inherited is None:  # otherwise None would hide the class's method or default
            values[name] = None
    return pack_named(f"user.{role}", values, f"the {type(owner).__name__}'s attribute")


def restore_user_attributes(role: str, owner: object, own: Collection[str], tensors: Mapping[str, Array]) -> None:
    """Set the attributes that `pack_user_attributes` saved. A file cannot replace the object's own this way.

    Args:
        role: The role that `pack_user_attributes` was given.
        owner: The object being loaded.
        own: The names of the attributes that its class manages.
        tensors: A file's tensors by name.

    Raises:
        ValueError: A name in the file is not a str.
    """
    for name, value in unpack_named(f"user.{role}", tensors).items():
        if not isinstance(name, str):
            raise ValueError(f"{name!r:.40} is not the name of an attribute")
        if name in own:
            logger.warning("the saved attribute %r is left out, because %s uses that name", name, type(owner).__name__)
        else:
            vars(owner)[name] = value
