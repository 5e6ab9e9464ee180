"""The one function of w2v that its pickles name. Saved pickles depend on it, so it must never move."""

import pkgutil
from typing import Any

# Where to find the classes that `w2v` itself does not export. When one of them moves, only this table changes.
_ELSEWHERE = {"Index": "w2v.vectors.index"}


def restore(cls: str | type, document: dict[str, Any] | None) -> object:
    """Make an object from the native document in its pickle. `pickle.load` calls this, and then sets the attributes.

    Args:
        cls: The name of one of w2v's classes, such as 'KeyedVectors', or a user's subclass of one.
        document: The format's `version`, and the `kind`, `fields` and `tensors` that a native file would hold. It is
            None where the attributes hold the whole object.

    Returns:
        The object, made without calling its constructor.

    Raises:
        ValueError: A newer release of w2v wrote the pickle, in a format that this one does not know.
    """
    found: Any = pkgutil.resolve_name(f"{_ELSEWHERE.get(cls, 'w2v')}:{cls}") if isinstance(cls, str) else cls
    instance = object.__new__(found)
    if document is not None:
        instance._take_pickled_document(document)
    return instance
