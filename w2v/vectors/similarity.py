"""Comparing given keys, vectors and documents with each other."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from w2v.arrays import KEY_TYPES, Array, Key
from w2v.extras import import_extra
from w2v.vectors.editing import EditableTable
from w2v.vectors.missing import listed
from w2v.vectors.table import Rows, divided, lengths, unit

logger = logging.getLogger(__name__)


class Similarities(EditableTable):
    """The half of `KeyedVectors`' queries that needs no search."""

    def _vector(self, key_or_vector: Any, norm: bool = False) -> Array:
        if isinstance(key_or_vector, KEY_TYPES):
            return self.get_vector(key_or_vector, norm=True) if norm else self.get_vector(key_or_vector)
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
        keys = listed("keys", keys)
        if not keys:
            raise ValueError("cannot compute mean with no input")
        factors = np.ones(len(keys), np.float32) if weights is None else np.asarray(weights, np.float32)
        if factors.shape != (len(keys),):
            raise ValueError(f"there must be a weight for each of the {len(keys)} keys, not the shape {factors.shape}")
        given = [at for at, key in enumerate(keys) if type(key) is not str and isinstance(key, np.ndarray)]
        named, shares = keys, factors
        if given:
            named, shares = [key for key in keys if not isinstance(key, np.ndarray)], np.delete(factors, given)
        if ignore_missing and not all(known := self._are_known(named)):
            named, shares = list(compress(named, known)), shares[known]
        mean, total = shares @ self._vectors_of(named, pre_normalize), np.abs(shares).sum()
        for at in given:
            mean += factors[at] * self._vector(keys[at])
            total += abs(factors[at])
        mean = divided(mean, total)
        return unit(mean).astype(np.float32) if post_normalize else mean.astype(self._vectors.dtype)

    def similarity(self, w1: Key, w2: Key) -> float:
        """The cosine of two keys' vectors; 0 if either is all zeros."""
        return _cosine(self[w1], self[w2])

    def distance(self, w1: Key, w2: Key) -> float:
        """1 - `similarity`."""
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> float:
        """The cosine of the mean vectors of two lists of keys."""
        ws1, ws2 = listed("ws1", ws1), listed("ws2", ws2)
        if not (ws1 and ws2):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        return _cosine(self.get_mean_vector(ws1, pre_normalize=False), self.get_mean_vector(ws2, pre_normalize=False))

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        """The cosine of one vector with each row of a matrix."""
        matrix = np.asarray(vectors_all)
        return divided(matrix @ unit(np.asarray(vector_1)), lengths(matrix))

    def _cosines(self, vector: Array, rows: Rows) -> Array:
        """The cosines of a vector of length 1 with some rows."""
        vector = vector.astype(np.promote_types(self.vectors.dtype, np.float32))
        return self._undisturbed(lambda: divided(np.asarray(self.vectors[rows]) @ vector, self._norms_of(rows)))

    def distances(self, word_or_vector: Any, other_words: Iterable[Key] | None = ()) -> Array:
        """The cosine distances to `other_words`, or to every key if there are none."""
        vector, others = self._vector(word_or_vector), listed("other_words", () if other_words is None else other_words)
        if others:
            return 1 - self.cosine_similarities(vector, self._vectors_of(others))
        rows = slice(self._filled())
        return 1 - self._undisturbed(lambda: self.cosine_similarities(vector, self.vectors[rows]))

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        """The one of `keys_list` closest to `key1`."""
        keys = listed("keys_list", keys_list)
        return keys[int(self.cosine_similarities(self[key1], self[keys]).argmax())]

    def _closer_rows(self, key1: Key, key2: Key) -> Array:
        row1, row2 = self.get_index(key1, -1), self.get_index(key2, -1)
        distances = self.distances(key1)
        rows = np.flatnonzero(distances < (distances[row2] if row2 >= 0 else self.distances(key1, [key2])[0]))
        return rows[rows != row1]

    def closer_than(self, key1: Key, key2: Key) -> list[Key]:
        """The keys that are closer to `key1` than `key2` is."""
        return [self.index_to_key[row] for row in self._closer_rows(key1, key2).tolist()]

    words_closer_than = closer_than

    def rank(self, key1: Key, key2: Key) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return len(self._closer_rows(key1, key2)) + 1

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[tuple[float, Key]]:
        """(similarity to their mean, key) for each of `words` that is known, the most central first."""
        words = listed("words", words)
        known = [word for word in words if word in self]
        if len(known) < len(words):
            logger.warning("ignoring words that have no vector: %s", [word for word in words if word not in self])
        if not known:
            raise ValueError("cannot select a word from an empty list: none of these words has a vector")
        vectors = self._vectors_of(known, use_norm).astype(np.float32)
        scored = zip(vectors @ unit(vectors.mean(axis=0)), known, strict=True)
        return sorted(scored, key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Key:
        """The one of `words` furthest from their mean."""
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """The Word Mover's Distance (Kusner et al., 2015) of two lists of keys. It needs the `wmd` extra.

        Unknown keys are left out, and the distance is infinite if that empties a document.
        """
        documents = listed("document1", document1), listed("document2", document2)
        transport = import_extra("ot", "wmd")
        bags = [Counter(key for key in document if key in self) for document in documents]
        if not all(bags):
            return float("inf")
        first, second = (self._vectors_of(bag, norm).astype(float) for bag in bags)
        costs = np.array([np.linalg.norm(second - vector, axis=1) for vector in first])
        return float(transport.emd2(*(np.array(list(bag.values())) / bag.total() for bag in bags), costs))


def _cosine(first: Array, second: Array) -> Any:
    """In doubles, so that a vector's cosine with itself is exactly 1."""
    first, second = first.astype(float), second.astype(float)
    scale = math.sqrt(first.dot(first) * second.dot(second))
    return np.float32(first.dot(second) / scale if scale else 0)
