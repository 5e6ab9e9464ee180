"""A table whose vectors are composed from each key's own row and the rows of its parts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from w2v.arrays import Array, Counts, Floats, Key, aligned_zeros
from w2v.formats.attributes import Ignore
from w2v.formats.native import Document
from w2v.parts.composition import Naming, Parts, compose_all
from w2v.parts.stored import add_parts, kind_of_parts, take_parts
from w2v.vectors.editing import starting_rows
from w2v.vectors.keyed_vectors import KeyedVectors

_PICKLED_PARTS = "__w2v_parts__"  # the entry for the parts in the state of a table that no document can hold


class ComposedVectors[Kind: Naming](KeyedVectors):
    """What `FastTextKeyedVectors` and `AttributeKeyedVectors` share.

    Training changes `vectors_vocab` and `part_vectors`. `vectors` is composed from those two when it is first needed.
    Setting a key's vector changes its own row to match, so the vector survives composing again.
    """

    # `vectors.pickling` lists these too, so that saving does not take them for attributes that the user has set.
    _naming: Kind
    _own: Array
    _part_vectors: Floats
    _composed: Array | None
    _derived: dict[str, tuple[object, Any]]

    @classmethod
    def _no_parts(cls) -> Kind:
        """The naming of a table in which every key is just its own row."""
        raise NotImplementedError

    def _set_parts(self, naming: Kind, part_vectors: Floats | None = None) -> None:
        """Replace the naming, and the matrix of parts if one is given. Rows that the matrix lacks start as zeros."""
        with self._lock:
            matrix = self._part_vectors if part_vectors is None else part_vectors
            if len(matrix) < naming.row_count:
                matrix, old = aligned_zeros((naming.row_count, self.vector_size)), matrix
                matrix[: len(old)] = old
            self._part_vectors, self._naming = matrix, naming

    def _start_parts(self, naming: Kind) -> None:
        self._set_parts(naming, np.zeros((0, self.vector_size), np.float32))

    def _fill(
        self, keys: list[Any], vectors: Array, attributes: dict[str, Array], rows: dict[Any, int] | None = None
    ) -> None:
        """Replace the keys, with `vectors` as their own rows. The parts' rows stay."""
        with self._lock:
            super()._fill(keys, vectors, attributes, rows)
            self._finish_filling()

    def _finish_filling(self) -> None:
        """Take as own rows the matrix that the base class has set in one step with the keys, if there is one."""
        if (rows := vars(self).get("_vectors")) is not None:
            self._own, self._composed, self._derived = rows, None, {}
            vars(self).pop("_vectors", None)  # the property below stands in for it

    def _contents(self) -> tuple[list[Any], Array, dict[str, Array]]:
        with self._lock:
            self._finish_filling()  # a signal handler that saves may have interrupted `_fill`
            return super()._contents()

    @property
    def _vectors(self) -> Array:
        vectors = self._composed
        if vectors is None:
            with self._lock:
                if self._composed is None:
                    words = self.index_to_key[: min(self._filled(), len(self._own))]
                    self._composed = compose_all(self._naming, words, self._own, self._part_vectors)
                vectors = self._composed
        return vectors

    @_vectors.setter
    def _vectors(self, vectors: Array) -> None:
        self._composed = vectors

    @property
    def _dtype(self) -> np.dtype:
        return (self._own if self._composed is None else self._composed).dtype

    @property
    def vectors_vocab(self) -> Array:
        """Each key's own row. After changing it in place, call `adjust_vectors`."""
        return self._own

    @vectors_vocab.setter
    def vectors_vocab(self, rows: ArrayLike) -> None:
        with self._lock:
            self._own = self._checked(rows, "vectors_vocab", len(self), self._own.dtype)
            self.adjust_vectors()

    def _checked(self, rows: ArrayLike, name: str, count: int, dtype: Any = np.float32) -> Array:
        matrix = np.ascontiguousarray(rows, dtype)
        if matrix.shape != (count, self.vector_size):
            raise ValueError(f"{name} must have the shape {count, self.vector_size}, not {matrix.shape}")
        return matrix

    @property
    def part_vectors(self) -> Floats:
        """A row for each part that some key has. After changing it in place, call `adjust_vectors`."""
        return self._part_vectors

    def _derive[Result](self, name: str, make: Callable[[list[Any]], Result]) -> Result:
        """`make(keys)`, which is kept under `name` until the keys or the naming change."""
        with self._lock:
            state = self._revision, len(self), self._naming
            if name not in self._derived or self._derived[name][0] != state:
                self._derived[name] = state, make(self.index_to_key[: self._filled()])
            return self._derived[name][1]

    @property
    def parts(self) -> Parts:
        """For each key, its rows in `part_vectors` and the weight of its own row."""
        return self._derive("parts", self._naming.parts_of)

    def adjust_vectors(self) -> None:
        """Make `vectors` follow changes to the own rows and the parts' rows. The work is put off until it is needed."""
        with self._lock:
            self.norms = self._composed = None

    def resize_vectors(self, seed: int = 0) -> None:
        """Fit the own rows to an `index_to_key` that was changed by hand, and give a row to every part of every key.

        A part's new row is zeros, which is what it counted as before, so no old key's vector changes.

        Args:
            seed: The seed for the new own rows, which are small random vectors, as at the start of training.
        """
        with self._lock:
            old = len(self._own)
            self._composed = self._own  # the arrays are fitted by way of `vectors`, which need not be composed for that
            super()._fit_arrays(old, len(self))
            self._own = self._composed
            if len(self) > old:
                self._own[old:] = starting_rows(seed, old, len(self), self.vector_size)
            self._set_parts(self._naming.grown(self.index_to_key[: self._filled()]))
            self._revision += 1
            self.adjust_vectors()

    def _part_locks(self) -> Floats | None:
        """What training multiplies the changes to each row of `part_vectors` by, or None for factors of 1."""
        return None

    def _fit_arrays(self, old: int, rows: int) -> None:
        super()._fit_arrays(old, rows)
        self._own = self._scratch.fitted("vectors_vocab", self._own, rows)

    def _write(self, rows: slice | Counts, matrix: Array) -> None:
        super()._write(rows, matrix)
        if not self._scratch.appending:  # the keys of appended rows are not known yet
            places = np.arange(len(self))[rows] if isinstance(rows, slice) else rows
            self._match_own_rows([self.index_to_key[row] for row in places.tolist()], places, matrix)

    def _append(self, keys: list[Any], matrix: Array) -> None:
        super()._append(keys, matrix)
        self._match_own_rows(keys, np.array([self.key_to_index[key] for key in keys], np.int64), matrix)

    def _match_own_rows(self, keys: Sequence[Key], rows: Counts, vectors: Array) -> None:
        """Set the own rows of `keys` so that composing gives `vectors`."""
        if not self._own.flags.writeable:
            self._own = np.array(self._own)
        self._own[rows] = self._naming.parts_of(keys).own_rows_for(vectors, self._part_vectors)

    def _reorder(self, order: Counts) -> None:
        own = self._own[order]
        super()._reorder(order)  # this fills the table with the finished vectors, as if they were own rows
        self._own, self._composed = own, self._own

    def _rotate(self, rotation: Array) -> None:
        with self._lock:
            self._own = (self._own @ rotation).astype(self._own.dtype, copy=False)
            self._part_vectors = (self._part_vectors @ rotation).astype(np.float32, copy=False)
            self.adjust_vectors()

    def _keep_first(self, count: int) -> None:
        """Drop all keys but the first `count`. Every part keeps its row."""
        with self._lock:
            composed = self._composed
            columns = {name: column[:count] for name, column in self.expandos.items()}
            self._fill(self.index_to_key[:count], self._own[:count], columns)
            self._composed = None if composed is None else composed[:count]

    def _document(self, ignore: Ignore = (), snapshot: KeyedVectors | None = None) -> Document:
        with self._lock:
            document = super()._document(ignore, snapshot)
            add_parts(document, self._naming, self._own[: len(document.tensors["vectors"])], self._part_vectors)
        return document

    def _fill_from(self, document: Document) -> None:
        super()._fill_from(document)
        self._start_parts(self._no_parts())
        if kind_of_parts(document) == self._naming.KIND:
            self._restore_parts(document, self._own)

    def _restore_parts(self, document: Document, vectors: Array) -> None:
        """Take the parts out of `document`, for a table whose finished `vectors` are known."""
        naming, own, part_vectors = take_parts(document, type(self._no_parts()), vectors.shape)
        self._naming, self._own, self._part_vectors, self._composed = naming, own, part_vectors, vectors

    def _pickled_parts(self) -> tuple[Document | None, dict[str, Any]]:
        with self._lock:
            document, attributes = super()._pickled_parts()
            holder = Document("parts", {}, {}) if document is None else document
            add_parts(holder, self._naming, self._own, self._part_vectors)
        return document, attributes | ({_PICKLED_PARTS: vars(holder)} if document is None else {})

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        if _PICKLED_PARTS in attributes:
            attributes = dict(attributes)
            holder = Document(**attributes.pop(_PICKLED_PARTS))
            self._derived = {}
            self._restore_parts(holder, holder.tensors["parts.own"])
            self._composed = attributes.pop("vectors")
        super()._restore_attributes(attributes)
