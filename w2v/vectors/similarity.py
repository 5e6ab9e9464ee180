"""Comparing given keys, vectors and documents with each other."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from w2v.arrays import KEY_TYPES, Array, Key
from w2v.extras import import_extra
from w2v.vectors.table import VectorTable, divided, lengths, unit

logger = logging.getLogger(__name__)


class Similarities(VectorTable):
    """The half of `KeyedVectors`' queries that needs no search."""

    def _vector(self, key_or_vector: Any, norm: bool = False) -> Array:
        if isinstance(key_or_vector, KEY_TYPES):
            return self.get_vector(key_or_vector, norm)
        vector = np.asarray(key_or_vector)
        if vector.shape != (self.vector_size,) or vector.dtype.kind not in "biuf":
            raise ValueError(f"expected a key or a vector of size {self.vector_size}, not {key_or_vector!r:.60}")
        return vector

    def get_mean_vector(
        self,
        keys: Any,
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted mean of the vectors of `keys`, among which vectors may stand as they are.

        `pre_normalize` gives each key's vector length 1 first, and `post_normalize` the result.
        """
        if len(keys) == 0:
            raise ValueError("cannot compute mean with no input")
        factors = np.ones(len(keys), np.float32) if weights is None else np.asarray(weights, np.float32)
        if factors.shape != (len(keys),):
            raise ValueError(f"there must be a weight for each of the {len(keys)} keys, not the shape {factors.shape}")
        missing = -1 if ignore_missing else None
        rows = np.array([-2 if isinstance(key, np.ndarray) else self.get_index(key, missing) for key in keys])
        terms = np.asarray(self.vectors[rows[rows >= 0]])
        mean = factors[rows >= 0] @ (divided(terms, lengths(terms)[:, None]) if pre_normalize else terms)
        for at in np.flatnonzero(rows == -2).tolist():
            mean += factors[at] * self._vector(keys[at])
        mean = divided(mean, np.abs(factors[rows != -1]).sum())
        return unit(mean).astype(np.float32) if post_normalize else mean.astype(self.vectors.dtype)

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two keys' vectors; 0 if either is all zeros."""
        return _cosine(self[w1], self[w2])

    def distance(self, w1: Key, w2: Key) -> float:
        """1 - `similarity`."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        """The cosine of the mean vectors of two lists of keys."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        return _cosine(self.get_mean_vector(ws1, pre_normalize=False), self.get_mean_vector(ws2, pre_normalize=False))

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        """The cosine of one vector with each row of a matrix."""
        matrix = np.asarray(vectors_all)
        return divided(matrix @ unit(np.asarray(vector_1)), lengths(matrix))

    def _cosines(self, vector: Array, rows: Any = slice(None)) -> Array:
        dots = np.asarray(self.vectors[rows]) @ vector.astype(np.promote_types(self.vectors.dtype, np.float32))
        return divided(dots, self._norms()[rows])

    def distances(self, word_or_vector: Any, other_words: Iterable[Key] | None = ()) -> Array:
        """The cosine distances to `other_words`, or to every key if there are none."""
        rows = self._rows(() if other_words is None else other_words)
        return 1 - self.cosine_similarities(
            self._vector(word_or_vector), self.vectors[rows] if len(rows) else self.vectors
        )

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        """The one of `keys_list` closest to `key1`."""
        return keys_list[int(self.cosine_similarities(self[key1], self[keys_list]).argmax())]

    def _closer_rows(self, key1: Key, key2: Key) -> Array:
        distances = self.distances(key1)
        rows = np.flatnonzero(distances < distances[self.get_index(key2)])
        return rows[rows != self.get_index(key1)]

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are closer to `key1` than `key2` is."""
        return [self.index_to_key[row] for row in self._closer_rows(key1, key2).tolist()]

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return len(self._closer_rows(key1, key2)) + 1

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[tuple[float, Key]]:
        """(similarity to their mean, key) for each of `words` that is known, the most central first."""
        words = list(words)
        known = [word for word in words if word in self]
        if len(known) < len(words):
            logger.warning("ignoring words that have no vector: %s", [word for word in words if word not in self])
        if not known:
            raise ValueError("cannot select a word from an empty list: none of these words has a vector")
        vectors = (unit(self[known]) if use_norm else self[known]).astype(np.float32)
        scored = zip(vectors @ unit(vectors.mean(axis=0)), known, strict=True)
        return sorted(scored, key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The one of `words` furthest from their mean."""
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """The Word Mover's Distance (Kusner et al., 2015) of two lists of keys. It needs the `wmd` extra.

        Unknown keys are left out, and the distance is infinite if that empties a document.
        """
        transport = import_extra("ot", "wmd")
        bags = [Counter(key for key in document if key in self) for document in (document1, document2)]
        if not all(bags):
            return float("inf")
        first, second = ((unit(self[bag]) if norm else self[bag]).astype(float) for bag in bags)
        costs = np.array([np.linalg.norm(second - vector, axis=1) for vector in first])
        return float(transport.emd2(*(np.array(list(bag.values())) / bag.total() for bag in bags), costs))


def _cosine(first: Array, second: Array) -> Any:
    """In doubles, so that a vector's cosine with itself is exactly 1."""
    first, second = first.astype(float), second.astype(float)
    scale = math.sqrt(first.dot(first) * second.dot(second))
    return np.float32(first.dot(second) / scale if scale else 0)
