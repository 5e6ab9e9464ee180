"""Pickling an object as its native document, so that moving or renaming code cannot break a saved pickle.

By default, a pickle names the module of every class inside an object and every private attribute. Ours names only
`w2v.unpickling.restore` and the public name of the class. It holds the document that `save` would write, whose
arrays are the object's own and not copies. Beside the document go the attributes that only pickle can hold.
"""

from collections.abc import Collection
from typing import Any, ClassVar

from w2v.formats import native
from w2v.unpickling import restore

_DOCUMENT = "__w2v_document__"  # the entry of a state that holds the document; all others are attributes


class PickledAsDocument:
    """A base for classes that have a native form. It serves `pickle`, `copy`, joblib and cloudpickle.

    A public class sets `_pickled_as` to the name under which `w2v` exports it, and defines `_pickled_parts` and
    `_restore_document`. The document is restored before any attribute, so attributes may refer back to the object,
    and a user's subclass may define `__getstate__` and `__setstate__` as it would for any class.
    """

    _pickled_as: ClassVar[str]

    def _pickled_parts(self) -> tuple[native.Document | None, dict[str, Any]]:
        """Return the native document without the user's attributes, and a new dict of the attributes to set after it.

        Those attributes are the user's, and any of ours that a file cannot hold, under their public names.
        """
        raise NotImplementedError

    def _restore_document(self, document: native.Document) -> None:
        """Fill this object from the document of `_pickled_parts`. Its constructor has not run."""
        raise NotImplementedError

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        """Set the attributes of `_pickled_parts`. From a pickle of version 0.2.3, these are the whole object."""
        vars(self).update(attributes)

    def _attributes_except(self, own: Collection[str]) -> dict[str, Any]:
        """Return the attributes whose names are not in `own`, which are those that a user or a subclass has set."""
        return {name: value for name, value in vars(self).copy().items() if name not in own}

    def _take_pickled_document(self, pickled: dict[str, Any]) -> None:
        if (version := pickled["version"]) > native.VERSION:
            raise ValueError(f"the pickle has format version {version}, newer than {native.VERSION}: upgrade w2v")
        self._restore_document(native.Document(pickled["kind"], pickled["fields"], pickled["tensors"]))

    def __getstate__(self) -> dict[str, Any]:
        """Return what a pickle holds: attributes by name, and one more entry for the native document."""
        document, attributes = self._pickled_parts()
        if document is None:
            return attributes
        return attributes | {_DOCUMENT: {"version": native.VERSION, **vars(document)}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore the object from `state`, which `__getstate__` returned in this release or an earlier one."""
        attributes = dict(state)
        if _DOCUMENT in attributes:
            self._take_pickled_document(attributes.pop(_DOCUMENT))
        self._restore_attributes(attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        """Tell pickle to call `w2v.unpickling.restore` with the document, and then to set the attributes."""
        state, document = self.__getstate__(), None
        if isinstance(state, dict):  # a subclass may return anything
            document = state.pop(_DOCUMENT, None)
        return restore, (vars(type(self)).get("_pickled_as", type(self)), document), state
