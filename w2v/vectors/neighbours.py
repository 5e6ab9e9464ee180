"""Searching all the keys for those closest to a query."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from w2v.arrays import KEY_TYPES, Array, Counts, Floats, Key
from w2v.formats.files import File
from w2v.vectors import search
from w2v.vectors.index import Index
from w2v.vectors.missing import listed
from w2v.vectors.similarity import Similarities
from w2v.vectors.table import Rows, unit

Ranked = list[tuple[Any, float]]


def _terms(value: Any) -> list[Any]:
    """A key, a vector or any number of them, as a list."""
    if value is None:
        return []
    is_vector = isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biuf"
    return [value] if is_vector or isinstance(value, KEY_TYPES) else listed("a query", value)


def _best(scores: Array, topn: int) -> Counts:
    """The places of the `topn` highest scores, highest first. NaN is never among them."""
    ranking = search.Ranking(1, min(topn, len(scores)))
    ranking.offer(scores[None], np.ones(len(scores)))
    places = ranking.result()[0][0]
    return places[places >= 0]


def _has_weight(term: Any) -> bool:
    """Whether this is a (key or vector, weight) pair, and not a vector written as a list."""
    return isinstance(term, tuple | list) and len(term) == 2 and not isinstance(term[0], float | np.floating)


class Neighbours(Similarities):
    """The half of `KeyedVectors`' queries that searches."""

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
        candidates: Iterable[Key] | None = None,
    ) -> Any:
        """The `topn` (key, cosine) pairs closest to the mean of `positive` and minus `negative`, without those keys.

        Each term is a key, a vector or a (key, weight) pair. The search covers the first `restrict_vocab`
        rows, or rows `clip_start:clip_end`, or those of `candidates` that are known. `indexer`, from
        `build_index()`, makes it approximate. With `topn=None` the result is an array of all the cosines.
        """
        if topn is not None and topn < 1:
            return []
        signed = [(term, sign) for terms, sign in ((positive, 1), (negative, -1)) for term in _terms(terms)]
        weighted = [term if _has_weight(term) else (term, sign) for term, sign in signed]
        if not weighted:
            raise ValueError("cannot compute similarity with no input")
        query = unit(sum(weight * self._vector(term, norm=True).astype(np.float32) for term, weight in weighted))  # type: ignore[arg-type]
        given = [term for term, _ in weighted if isinstance(term, KEY_TYPES)]
        span = self._span(clip_start, clip_end, restrict_vocab)
        if candidates is not None and self._custom_lookup:
            return self._rank_candidates(query, listed("candidates", candidates), span, given, topn)
        scope = self._scope(span, candidates)
        if topn is None:
            return self._cosines(query, scope)
        own = {self.get_index(key, -1) for key in given}
        if indexer is not None and candidates is None and span == slice(0, self._filled()):
            if not isinstance(indexer, Index):
                return indexer.most_similar(query, topn)
            rows, scores = indexer.search(self, query[None], topn + len(own))
        else:
            rows, scores = self._nearest(query[None], topn + len(own), scope)
        return self._ranked(rows[0], scores[0], own, topn)

    def _span(self, start: int, end: int | None, first_rows: int | None) -> slice:
        """The rows that `clip_start`, `clip_end` and `restrict_vocab` allow, less any that have no key."""
        start, end, _ = (slice(first_rows) if first_rows else slice(start, end or None)).indices(self._filled())
        return slice(start, end)

    def _scope(self, span: slice, candidates: Iterable[Key] | None) -> Rows:
        """The rows to search: all of `span`, or those in it that belong to `candidates`."""
        if candidates is None:
            return span
        known = [self.get_index(key, -1) for key in listed("candidates", candidates)]
        start, end = span.start, span.stop
        return np.array([row for row in dict.fromkeys(known) if start <= row < end], np.int64)

    def _rank_candidates(
        self, query: Array, candidates: list[Any], span: slice, given: list[Any], topn: int | None
    ) -> Ranked | Array:
        """`most_similar` among candidates whose vectors come from a subclass, which need not have rows for them."""
        rows = {self._key_of(key): self.get_index(key, -1) for key in candidates if key in self}
        keys = [key for key, row in rows.items() if row < 0 or span.start <= row < span.stop]
        if topn is None:
            return self.cosine_similarities(query, self._vectors_of(keys))
        left_out = set(map(self._key_of, given))
        keys = [key for key in keys if key not in left_out]
        scores = self.cosine_similarities(query, self._vectors_of(keys))
        return [(keys[place], float(scores[place])) for place in _best(scores, topn).tolist()]

    def _nearest(self, queries: Array, topn: int, scope: Rows) -> tuple[Counts, Floats]:
        def find() -> tuple[Counts, Floats]:
            norms = self._norms_of(scope)
            return search.nearest(self.vectors[scope], norms, queries, min(topn, len(norms)))

        rows, scores = self._undisturbed(find)
        return np.where(rows < 0, -1, rows + scope.start if isinstance(scope, slice) else scope[rows]), scores

    def _ranked(self, rows: Counts, scores: Floats, left_out: set[int], topn: int) -> Ranked:
        pairs = zip(rows.tolist(), scores.tolist(), strict=True)
        return [(self.index_to_key[row], score) for row, score in pairs if row >= 0 and row not in left_out][:topn]

    def most_similar_batch(
        self,
        keys_or_vectors: Any,
        topn: int = 10,
        restrict_vocab: int | None = None,
        indexer: Index | None = None,
        candidates: Iterable[Key] | None = None,
    ) -> tuple[Counts, Floats]:
        """`most_similar` for many keys or vectors at once, as two (queries, topn) arrays: rows and cosines.

        `index_to_key[row]` is a neighbour's key. A key is not its own neighbour. There are fewer columns if
        there are fewer keys, and a place that nothing fills has the row -1.
        """
        if (
            isinstance(keys_or_vectors, np.ndarray)
            and keys_or_vectors.ndim == 2
            and keys_or_vectors.shape[1] == self.vector_size
        ):
            queries, own = keys_or_vectors, np.full(len(keys_or_vectors), -2)
        else:
            is_key_array = isinstance(keys_or_vectors, np.ndarray) and keys_or_vectors.dtype.kind in "iu"
            terms = keys_or_vectors.tolist() if is_key_array else _terms(keys_or_vectors)
            queries = np.array([self._vector(term) for term in terms]).reshape(-1, self.vector_size)
            own = np.array([self.get_index(term, -2) if isinstance(term, KEY_TYPES) else -2 for term in terms])
        queries, topn = unit(queries.astype(np.float32)), max(topn, 0)
        span = self._span(0, None, restrict_vocab)
        if indexer is not None and candidates is None and span == slice(0, self._filled()):
            rows, scores = indexer.search(self, queries, topn + 1)
        else:
            rows, scores = self._nearest(queries, topn + 1, self._scope(span, candidates))
        is_own = rows == own[:, None]
        rows[is_own], scores[is_own] = -1, -np.inf
        width = min(topn, rows.shape[1] - bool(len(rows) and is_own.any(axis=1).all()))
        order = np.argsort(is_own, axis=1, kind="stable")[:, :width]
        return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """`most_similar` for one key."""
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """The same as `similar_by_key`."""
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        """`most_similar` for one vector."""
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """Like `most_similar`, by the multiplicative objective of Levy and Goldberg, 2014."""
        if topn is not None and topn < 1:
            return []
        positive, negative = _terms(positive), _terms(negative)
        if not positive:
            raise ValueError("cannot compute similarity with no input")
        scope = self._span(0, None, restrict_vocab)
        shifted = [(1 + self._cosines(self._vector(term, norm=True), scope)) / 2 for term in positive + negative]
        scores = np.prod(shifted[: len(positive)], axis=0) / (np.prod(shifted[len(positive) :], axis=0) + 1e-6)
        if topn is None:
            return scores
        given = {self.get_index(term, -1) for term in positive + negative if isinstance(term, KEY_TYPES)}
        rows = _best(scores, topn + len(given))
        return self._ranked(rows, scores[rows], given, topn)

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """`similarity(wa, wb)` over the sum of the cosines of the `topn` neighbours of `wa`."""
        neighbours = self.similar_by_key(wa, topn)
        if not neighbours:
            raise ValueError("cannot calculate relative cosine similarity without any neighbours")
        return float(self.similarity(wa, wb)) / sum(score for _, score in neighbours)

    def build_index(self, recall: float = 0.98) -> Index:
        """An index for approximate search, to pass as `indexer=`. It needs the `ann` extra.

        It is tuned to find about `recall` of the true ten nearest neighbours.
        """
        self._drop_reserved_rows()
        return Index.build(self, recall)

    def load_index(self, fname: File) -> Index:
        """Open an index that was built on these vectors and saved with its `save` method."""
        self._drop_reserved_rows()
        return Index.load(fname, self)
