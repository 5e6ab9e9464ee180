"""What a model has learned beside its word vectors, kept in step with a `wv` that users may edit or replace."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from operator import is_
from typing import Any, NamedTuple

from w2v.arrays import Counts, Floats
from w2v.machine import require_memory
from w2v.models import with_parts
from w2v.settings import Settings
from w2v.training.run import Journal
from w2v.training.spec import Spec, require_softmax_fits
from w2v.training.tables import Tables
from w2v.vectors.composed import ComposedVectors
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vocab import Vocabulary
from w2v.weights.initial import random_vectors
from w2v.weights.matrices import Matrices, RowKind, Weights, shaped, trainable

_BYTES_A_WORD, _BYTES_A_PATH = 200, 130  # the key, its entry in a dict and the tables; its way down the tree


class View(NamedTuple):
    """The weights as they are for one version of `wv`.

    Attributes:
        parts: That `wv`, its list of keys and its array of counts, which are compared by identity.
        version: Its revision and length, and the names of the matrices that the settings needed.
        counts: Its counts, as whole numbers.
        weights: The weights, with a row for each of its words.
    """

    parts: tuple[Any, ...]
    version: tuple[Any, ...]
    counts: Counts
    weights: Weights


class Snapshot(NamedTuple):
    """All of a model that training changes, at one moment. It shares the model's arrays.

    Attributes:
        table: The keys, vectors and counts.
        weights: The other matrices, with rows for just those keys.
        journal: The record of the epochs. It claims none that the weights lack.
    """

    table: KeyedVectors
    weights: Weights
    journal: Journal


@dataclass(eq=False)
class State:
    """A model's weights and journal. Only `commit`, `restart` and `lend` change what it holds.

    Attributes:
        spec_class: What knows which matrices the model has.
        weights: The weights as they were last built or trained. Users may have edited `wv` since.
        journal: The record of training.
    """

    spec_class: type[Spec]
    weights: Weights
    journal: Journal

    def __post_init__(self) -> None:
        self._view: View | None = None  # these two are caches
        self._tables: Tables | None = None
        self._restarting_with: list[Any] | None = None  # the new keys, during `restart`

    def view(self, wv: KeyedVectors, settings: Settings) -> View:
        """Return the weights that fit `wv` and `settings`. Unless either has changed, this takes constant time."""
        _require_ours(wv)
        needed, view = self.spec_class.needed_matrices(settings), self._view
        parts, version = (wv, wv.index_to_key, wv.expandos.get("count")), (wv._revision, len(wv), needed)
        if view is None or view.version != version or not all(map(is_, view.parts, parts, strict=False)):
            vocabulary = Vocabulary(wv.index_to_key, wv._counts())
            view = self._view = View(parts, version, vocabulary.counts, self._fitted(vocabulary, settings))
        return view

    def latest(self, keys: list[Any]) -> Weights:
        """Return the weights from which those for the vocabulary `keys` are made.

        Users may have written to the matrices of the cached view. So it is preferred to `weights`, except where going
        by way of it would lose a row or shape the tree, since merely looking at a model must not affect it.
        """
        weights, seen = self.weights, self._view.weights if self._view else self.weights
        if seen is weights or not set(seen.matrices) >= set(weights.matrices):
            return weights
        return seen if seen.keys == keys or (seen.tree is None and set(seen.keys) >= set(weights.keys)) else weights

    def _fitted(self, vocabulary: Vocabulary, settings: Settings, origin: Weights | None = None) -> Weights:
        weights = (origin or self.latest(vocabulary.keys)).following(vocabulary)
        return weights.providing(self.spec_class.needed_matrices(settings), settings.vector_size, vocabulary.counts)

    def commit(self, wv: KeyedVectors, settings: Settings, changes: Mapping[str, Floats | None] | None = None) -> View:
        """Adopt the view for `wv` and `settings`, with the matrices in `changes` put in, and return that view."""
        view = self.view(wv, settings)
        self.weights = view.weights.with_matrices(changes or {})
        if self.weights is not view.weights:
            complete = self.weights.matrices.keys() >= view.weights.matrices.keys()
            view = view._replace(weights=self.weights)
            self._view = view if complete else None
        return view

    def restart(self, wv: KeyedVectors, settings: Settings, vocabulary: Vocabulary, vectors: Floats) -> None:
        """Fill `wv` with a new `vocabulary` and its `vectors`, and start afresh with what `settings` need."""
        _require_ours(wv)
        self._restarting_with = vocabulary.keys
        if isinstance(wv, ComposedVectors):
            with_parts.restart(wv, vocabulary, vectors, settings)
        else:
            wv._fill(vocabulary.keys, vectors, {"count": vocabulary.counts})
        self._view, self.weights, self.journal = None, Weights(self.spec_class.LAYOUT), Journal()
        self._restarting_with = None
        self.commit(wv, settings)

    def tables(self, view: View, settings: Settings) -> Tables:
        """Return the kernel's tables for a `view` and these `settings`."""
        self._tables = Tables.of(view.counts, settings, view.weights.tree, self._tables)
        return self._tables

    def matrices(self, wv: KeyedVectors, settings: Settings) -> Matrices:
        """Return the input rows of `wv` and each matrix that `settings` train. Raise a ValueError for a wrong shape."""
        weights, size = self.view(wv, settings).weights, settings.vector_size
        matrices = with_parts.inputs_of(wv) if isinstance(wv, ComposedVectors) else {"vectors": wv.vectors}
        shaped("wv.vectors", matrices["vectors"], (len(wv), size))
        for name in self.spec_class.needed_matrices(settings):
            matrix = weights.matrices[name]
            height = len(matrix) if weights.layout[name] is RowKind.OTHER else len(wv)
            matrices[name] = shaped(name, matrix, (height, size))
        return matrices

    @contextmanager
    def lend(self, wv: KeyedVectors, settings: Settings) -> Iterator[Matrices]:
        """Provide `matrices` for the same `wv` and `settings`, so that an epoch can change them in place.

        One that is mapped read-only, or that a user has given another type, is first replaced by a copy.
        """
        matrices = {name: trainable(matrix) for name, matrix in self.matrices(wv, settings).items()}
        _hand_over(wv, matrices)
        self.commit(wv, settings, {name: matrices[name] for name in self.spec_class.needed_matrices(settings)})
        try:
            yield matrices
        finally:
            _note_change(wv)

    def snapshot(self, wv: KeyedVectors, settings: Settings) -> Snapshot:
        """Return what to save of a model with this `wv` and these `settings`, even in the midst of a change."""
        _require_ours(wv)
        journal, origin = self.journal.snapshot(), None  # taken first, so that it claims no epoch that the weights lack
        if wv.index_to_key is self._restarting_with:
            journal, origin = Journal(), Weights(self.spec_class.LAYOUT)
        table = wv._snapshot()
        return Snapshot(table, self._fitted(Vocabulary(table.index_to_key, table._counts()), settings, origin), journal)

    def memory(self, words: int, settings: Settings) -> dict[str, int]:
        """Return the bytes that each part of a model with this many `words` and these `settings` takes."""
        layout, needed = self.spec_class.LAYOUT, self.spec_class.needed_matrices(settings)
        names = ["vectors", *(name for name in needed if layout[name] is not RowKind.OTHER)]
        vocab = words * (_BYTES_A_WORD + _BYTES_A_PATH * settings.hs)
        return {"vocab": vocab} | dict.fromkeys(names, words * settings.vector_size * 4)

    def new_vectors(self, old: int, added: int, settings: Settings) -> Floats:
        """Draw vectors for `added` words after `old` ones, unless `settings` or the memory forbid so large a model."""
        words, size = old + added, settings.vector_size
        require_softmax_fits(settings, words)
        require_memory(
            sum(self.memory(words, settings).values()), f"a model of {words:,} words with vector_size={size}"
        )
        return random_vectors(added, size, [settings.seed, old] if old else settings.seed, settings.workers)


def _hand_over(wv: KeyedVectors, matrices: Matrices) -> None:
    """Make `wv` hold the input rows among `matrices`."""
    if isinstance(wv, ComposedVectors):
        with_parts.hand_over(wv, matrices)
    else:
        wv.vectors = matrices["vectors"]


def _note_change(wv: KeyedVectors) -> None:
    """Make `wv` forget what it has worked out from its rows."""
    if isinstance(wv, ComposedVectors):
        wv.adjust_vectors()
    else:
        wv.norms = None


def _require_ours(wv: object) -> None:
    if not isinstance(wv, KeyedVectors):
        raise TypeError(f"wv must be w2v's KeyedVectors, not {type(wv).__module__}'s: use Word2Vec.from_vectors")
