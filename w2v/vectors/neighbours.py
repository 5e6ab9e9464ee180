"""Searching all the keys for those closest to a query."""

from collections.abc import Iterable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from w2v.arrays import KEY_TYPES, AnyKey, Array, Counts, Floats
from w2v.formats.files import File
from w2v.vectors import search
from w2v.vectors.index import Index
from w2v.vectors.missing import listed
from w2v.vectors.similarity import Similarities
from w2v.vectors.table import Rows, unit
from w2v.vectors.terms import Indexer, Ranked, Terms, WeightedTerms, term_list, weighted_terms

_ROUNDING = 4 * np.finfo(np.float32).eps
"""How far from 1 the length of a unit vector may be."""


def _best(scores: Array, topn: int) -> Counts:
    """The places of the `topn` highest scores, highest first. NaN is never among them."""
    ranking = search.Ranking(1, min(topn, len(scores)))
    ranking.offer(scores[None], np.ones(len(scores)))
    places = ranking.result()[0][0]
    return places[places >= 0]


class Neighbours(Similarities):
    """The part of `KeyedVectors` that searches all the keys."""

    @overload
    def most_similar(
        self,
        positive: WeightedTerms = None,
        negative: WeightedTerms = None,
        topn: int = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Indexer | None = None,
        candidates: Iterable[AnyKey] | None = None,
    ) -> Ranked: ...
    @overload
    def most_similar(
        self,
        positive: WeightedTerms = None,
        negative: WeightedTerms = None,
        topn: None = ...,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Indexer | None = None,
        candidates: Iterable[AnyKey] | None = None,
    ) -> Array: ...
    def most_similar(
        self,
        positive: WeightedTerms = None,
        negative: WeightedTerms = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Indexer | None = None,
        candidates: Iterable[AnyKey] | None = None,
    ) -> Ranked | Array:
        """Find the keys closest to a key or a vector, or to a sum such as king - man + woman.

        Each key's vector is scaled to length 1 before the sum. A vector that is given is used as it is.

        Args:
            positive: What to add: a key, a vector, or a list of keys, vectors and (key or vector, weight) pairs.
            negative: What to subtract, in the same forms. A pair keeps the sign of its own weight, as in gensim.
            topn: How many neighbours to return, or None for the cosines with all the keys searched.
            clip_start: The first row to search.
            clip_end: The row at which to stop searching.
            restrict_vocab: If given, only this many keys are searched, from the first, whatever the two clips say.
                In a trained model those are the most frequent.
            indexer: An index from `build_index`, or one of gensim's, for a faster but approximate search. It is used
                only where all keys are searched and `topn` is a number.
            candidates: If given, only these keys are searched. Missing ones are left out.

        Returns:
            (key, cosine) pairs, the closest first, without the keys of the query. With `topn=None`, an array of
            cosines in the order of the keys searched, those of the query included.

        Raises:
            KeyError: A key of the query is missing.
            TypeError: `candidates` is a str.
            ValueError: The query is empty, a vector has the wrong size, or `indexer` was built on other vectors.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["man", "woman", "king", "queen"], [[1, 0], [4, 3], [3, 4], [0, 1]])
            >>> [(key, round(cosine, 2)) for key, cosine in kv.most_similar("man", topn=2)]
            [('woman', 0.8), ('king', 0.6)]
            >>> kv.most_similar(positive=["king", "woman"], negative=["man"])[0][0]
            'queen'
        """
        if topn is not None and topn < 1:
            return []
        weighted = weighted_terms(positive, negative)
        if not weighted:
            raise ValueError("cannot compute similarity with no input")
        # Each scaling rounds, which can swap close neighbours. So that a key, its vector and its unit vector all give
        # the same answer, each is scaled just once.
        terms = [weight * self._vector(term, norm=len(weighted) > 1).astype(np.float32) for term, weight in weighted]
        query = sum(terms[1:], terms[0])
        query = query if abs(np.linalg.norm(query) - 1) < _ROUNDING else unit(query)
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

    def _scope(self, span: slice, candidates: Iterable[AnyKey] | None) -> Rows:
        """The rows to search: all of `span`, or those in it that belong to `candidates`."""
        if candidates is None:
            return span
        rows = {} if self._custom_lookup else self.key_to_index  # asking the dictionary first saves a call for each key
        known = [rows[key] if key in rows else self.get_index(key, -1) for key in listed("candidates", candidates)]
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
        """The `topn` rows of `scope` closest to each of the unit vectors `queries`, and their cosines."""

        def find() -> tuple[Counts, Floats]:
            norms = self._norms_of(scope)
            return search.nearest(self.vectors[scope], norms, queries, min(topn, len(norms)))

        rows, scores = self._undisturbed(find)
        return np.where(rows < 0, -1, rows + scope.start if isinstance(scope, slice) else scope[rows]), scores

    def _ranked(self, rows: Counts, scores: Floats, left_out: set[int], topn: int) -> Ranked:
        """The first `topn` of `rows` as (key, score) pairs, without empty places and the rows in `left_out`."""
        pairs = zip(rows.tolist(), scores.tolist(), strict=True)
        return [(self.index_to_key[row], score) for row, score in pairs if row >= 0 and row not in left_out][:topn]

    def most_similar_batch(
        self,
        keys_or_vectors: Terms,
        topn: int = 10,
        restrict_vocab: int | None = None,
        indexer: Index | None = None,
        candidates: Iterable[AnyKey] | None = None,
    ) -> tuple[Counts, Floats]:
        """Find the neighbours of many keys or vectors at once, which is much faster than a loop over `most_similar`.

        Args:
            keys_or_vectors: A list of keys and vectors, an array of keys, or a matrix. Each is a query of its own.
            topn: How many neighbours to find for each query.
            restrict_vocab: If given, only this many keys are searched, from the first.
            indexer: An index from `build_index`, for an approximate search. It is used only if all keys are searched.
            candidates: If given, only these keys are searched. Those that have no row are left out.

        Returns:
            The neighbours' rows and their cosines, as two arrays of the shape (queries, topn), the closest first.
            `index_to_key[row]` is a neighbour's key, and a key is not its own neighbour. There are fewer columns if
            there are fewer keys, and a place that nothing fills has the row -1.

        Raises:
            KeyError: A key among the queries is missing.
            TypeError: `candidates` is a str.
            ValueError: A vector has the wrong size, or `indexer` was built on other vectors.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> rows, cosines = kv.most_similar_batch(["cat", "dog"], topn=1)
            >>> [kv.index_to_key[row] for row in rows[:, 0]]
            ['dog', 'cat']
        """
        if (
            isinstance(keys_or_vectors, np.ndarray)
            and keys_or_vectors.ndim == 2
            and keys_or_vectors.shape[1] == self.vector_size
        ):
            queries, own = keys_or_vectors, np.full(len(keys_or_vectors), -2)
        else:
            if isinstance(keys_or_vectors, np.ndarray) and keys_or_vectors.dtype.kind in "iu":
                keys_or_vectors = keys_or_vectors.tolist()  # here an array of ints is many keys, and not one vector
            terms = term_list(keys_or_vectors)
            queries = np.array([self._vector(term) for term in terms]).reshape(-1, self.vector_size)
            own = np.array([self.get_index(term, -2) if isinstance(term, KEY_TYPES) else -2 for term in terms])
        queries, topn = unit(queries.astype(np.float32)), max(topn, 0)
        span = self._span(0, None, restrict_vocab)
        if indexer is not None and candidates is None and span == slice(0, self._filled()):
            rows, scores = indexer.search(self, queries, topn + 1)
        else:
            rows, scores = self._nearest(queries, topn + 1, self._scope(span, candidates))
        # `own` is each query's row, or -2 if it has none. One neighbour more than `topn` makes up for dropping it.
        is_own = rows == own[:, None]
        rows[is_own], scores[is_own] = -1, -np.inf
        width = min(topn, rows.shape[1] - bool(len(rows) and is_own.any(axis=1).all()))
        order = np.argsort(is_own, axis=1, kind="stable")[:, :width]
        return np.take_along_axis(rows, order, 1), np.take_along_axis(scores, order, 1)

    @overload
    def most_similar_cosmul(
        self, positive: Terms = None, negative: Terms = None, topn: int = 10, restrict_vocab: int | None = None
    ) -> Ranked: ...
    @overload
    def most_similar_cosmul(
        self, positive: Terms = None, negative: Terms = None, topn: None = ..., restrict_vocab: int | None = None
    ) -> Array: ...
    def most_similar_cosmul(
        self, positive: Terms = None, negative: Terms = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Ranked | Array:
        """Answer an analogy by the multiplicative objective of Levy and Goldberg (2014).

        A key's cosine with each term is moved into the range 0 to 1. Its score is the product of those for
        `positive`, divided by the product for `negative`, so that no single large cosine decides the answer.

        Args:
            positive: What the answer should be like: a key, a vector, or a list of them.
            negative: What the answer should be unlike, in the same forms.
            topn: How many keys to return, or None for the scores of all the keys searched.
            restrict_vocab: If given, only this many keys are searched, from the first.

        Returns:
            (key, score) pairs, the best first, without the keys of the query. With `topn=None`, an array of scores
            in the order of the keys.

        Raises:
            KeyError: A key of the query is missing.
            ValueError: `positive` is empty, or a vector has the wrong size.
        """
        if topn is not None and topn < 1:
            return []
        positive, negative = term_list(positive), term_list(negative)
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

    @overload
    def similar_by_key(self, key: AnyKey, topn: int = 10, restrict_vocab: int | None = None) -> Ranked: ...
    @overload
    def similar_by_key(self, key: AnyKey, topn: None, restrict_vocab: int | None = None) -> Array: ...
    def similar_by_key(self, key: AnyKey, topn: int | None = 10, restrict_vocab: int | None = None) -> Ranked | Array:
        """Find the keys closest to one key, which is not itself among them.

        Args:
            key: The key.
            topn: How many neighbours to return, or None for the cosines with all keys.
            restrict_vocab: If given, only this many keys are searched, from the first.

        Returns:
            (key, cosine) pairs, the closest first. With `topn=None`, an array of cosines in the order of the keys.

        Raises:
            KeyError: The key is missing.
        """
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    @overload
    def similar_by_word(self, word: AnyKey, topn: int = 10, restrict_vocab: int | None = None) -> Ranked: ...
    @overload
    def similar_by_word(self, word: AnyKey, topn: None, restrict_vocab: int | None = None) -> Array: ...
    def similar_by_word(self, word: AnyKey, topn: int | None = 10, restrict_vocab: int | None = None) -> Ranked | Array:
        """Another name for `similar_by_key`, with `word` for `key` and the same `topn`, `restrict_vocab` and result."""
        return self.similar_by_key(word, topn, restrict_vocab)

    @overload
    def similar_by_vector(self, vector: ArrayLike, topn: int = 10, restrict_vocab: int | None = None) -> Ranked: ...
    @overload
    def similar_by_vector(self, vector: ArrayLike, topn: None, restrict_vocab: int | None = None) -> Array: ...
    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Ranked | Array:
        """Find the keys closest to a vector.

        Args:
            vector: `vector_size` numbers.
            topn: How many neighbours to return, or None for the cosines with all keys.
            restrict_vocab: If given, only this many keys are searched, from the first.

        Returns:
            (key, cosine) pairs, the closest first. With `topn=None`, an array of cosines in the order of the keys.

        Raises:
            ValueError: The vector has the wrong size.
        """
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def relative_cosine_similarity(self, wa: AnyKey, wb: AnyKey, topn: int = 10) -> float:
        """Measure how alike two keys are, relative to the nearest neighbours of the first.

        Args:
            wa: The key whose neighbours set the scale.
            wb: The key to compare it with.
            topn: How many neighbours to use.

        Returns:
            The cosine of the two keys, divided by the sum of the cosines of `wa` with those neighbours. A value above
            1 / `topn` means that `wb` is closer than they are on average.

        Raises:
            KeyError: A key is missing.
            ValueError: `wa` has no neighbours.
        """
        neighbours = self.similar_by_key(wa, topn)
        if not neighbours:
            raise ValueError("cannot calculate relative cosine similarity without any neighbours")
        return float(self.similarity(wa, wb)) / sum(score for _, score in neighbours)

    def build_index(self, recall: float = 0.98) -> Index:
        """Build an index for approximate search. It holds only until a vector is changed or added.

        Rows that `count` reserved and no key has taken are dropped first.

        Args:
            recall: The share of the true ten nearest neighbours that the index is tuned to find. Less is faster.

        Returns:
            The index, to pass as `indexer=` to `most_similar` or `most_similar_batch`.

        Raises:
            ImportError: The `ann` extra is not installed.
            ValueError: There are no vectors, or `recall` is not above 0 and at most 1.
        """
        self._drop_reserved_rows()
        return Index.build(self, recall)

    def load_index(self, fname: File) -> Index:
        """Open an index that was built on these vectors and saved with its `save` method.

        Args:
            fname: A path, a URL or an open binary file.

        Returns:
            The index, as from `build_index`.

        Raises:
            ImportError: The `ann` extra is not installed.
            ValueError: The file is damaged, is not an index, or is an index of other vectors.
        """
        self._drop_reserved_rows()
        return Index.load(fname, self)
