"""Comparing given keys, vectors and documents with each other."""

import logging
import math
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from w2v.arrays import KEY_TYPES, AnyKey, Array, Key, KeyOrVector
from w2v.extras import import_extra
from w2v.vectors.editing import EditableTable
from w2v.vectors.missing import listed
from w2v.vectors.table import Rows, divided, lengths, unit

logger = logging.getLogger(__name__)


class Similarities(EditableTable):
    """The part of `KeyedVectors` that compares keys, vectors and documents that the caller names."""

    def _vector(self, key_or_vector: KeyOrVector, norm: bool = False) -> Array:
        """The vector of a key, at length 1 if `norm` is set. A vector is checked, and comes back unscaled."""
        if isinstance(key_or_vector, KEY_TYPES):
            return self.get_vector(key_or_vector, norm=True) if norm else self.get_vector(key_or_vector)
        vector = np.asarray(key_or_vector)
        if vector.shape != (self.vector_size,) or vector.dtype.kind not in "biuf":
            raise ValueError(f"expected a key or a vector of size {self.vector_size}, not {key_or_vector!r:.60}")
        return vector

    def get_mean_vector(
        self,
        keys: Iterable[AnyKey | Array],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """Average the vectors of some keys, as for a sentence or a basket.

        Args:
            keys: The keys. A NumPy vector may stand among them, and is used as it is.
            weights: A weight for each of `keys`, which may be negative. The default is 1 for each.
            pre_normalize: Whether to scale each key's vector to length 1 first.
            post_normalize: Whether to scale the result to length 1.
            ignore_missing: Whether to leave out missing keys, with their weights.

        Returns:
            The weighted sum, divided by the sum of the weights' absolute values. It is zeros if all keys are missing.

        Raises:
            KeyError: A key is missing, and `ignore_missing` is off.
            TypeError: `keys` is a str.
            ValueError: `keys` is empty, or `weights` or a vector has the wrong size.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> kv.get_mean_vector(["cat", "car", "cow"], weights=[3, 1, 5]).tolist()
            [0.75, 0.25]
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
        return unit(mean).astype(np.float32) if post_normalize else mean.astype(self._dtype)

    def similarity(self, w1: AnyKey, w2: AnyKey) -> float:
        """Measure how alike two keys are.

        Args:
            w1: A key.
            w2: Another key.

        Returns:
            The cosine of their vectors, from -1 to 1. It is 0 if either vector is all zeros.

        Raises:
            KeyError: A key is missing.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> print(kv.similarity("cat", "dog"))
            0.8
        """
        return _cosine(self[w1], self[w2])

    def distance(self, w1: AnyKey, w2: AnyKey) -> float:
        """Measure how far apart two keys are.

        Args:
            w1: A key.
            w2: Another key.

        Returns:
            1 minus their `similarity`, from 0 to 2.

        Raises:
            KeyError: A key is missing.
        """
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[AnyKey], ws2: Iterable[AnyKey]) -> float:
        """Measure how alike two lists of keys are, such as two sentences. Missing keys are left out.

        Args:
            ws1: A list of keys.
            ws2: Another list of keys.

        Returns:
            The cosine of the two lists' mean vectors. It is 0 if all the keys of a list are missing.

        Raises:
            TypeError: A list is a str.
            ZeroDivisionError: A list is empty. This is the error that gensim raises.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> print(f"{kv.n_similarity(['cat', 'car'], ['dog']):.2f}")
            0.99
        """
        ws1, ws2 = listed("ws1", ws1), listed("ws2", ws2)
        if not (ws1 and ws2):
            raise ZeroDivisionError("n_similarity needs at least one key in each list")
        return _cosine(self.get_mean_vector(ws1, pre_normalize=False), self.get_mean_vector(ws2, pre_normalize=False))

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Array:
        """Compare one vector with many.

        Args:
            vector_1: A vector.
            vectors_all: A matrix whose rows have the same size.

        Returns:
            The cosine with each row. It is 0 where either vector is all zeros.
        """
        matrix = np.asarray(vectors_all)
        return divided(matrix @ unit(np.asarray(vector_1)), lengths(matrix))

    def _cosines(self, vector: Array, rows: Rows) -> Array:
        """The cosines of a vector of length 1 with some rows."""
        vector = vector.astype(np.promote_types(self.vectors.dtype, np.float32))
        return self._undisturbed(lambda: divided(np.asarray(self.vectors[rows]) @ vector, self._norms_of(rows)))

    def distances(self, word_or_vector: KeyOrVector, other_words: Iterable[AnyKey] | None = ()) -> Array:
        """Measure how far one key or vector is from many keys.

        Args:
            word_or_vector: A key or a vector.
            other_words: The keys to compare it with. If this is empty or None, all the keys are used.

        Returns:
            1 minus the cosine for each key, in the order of `other_words` or of `index_to_key`.

        Raises:
            KeyError: A key is missing.
            TypeError: `other_words` is a str.
            ValueError: The vector has the wrong size.
        """
        vector, others = self._vector(word_or_vector), listed("other_words", () if other_words is None else other_words)
        if others:
            return 1 - self.cosine_similarities(vector, self._vectors_of(others))
        rows = slice(self._filled())
        return 1 - self._undisturbed(lambda: self.cosine_similarities(vector, self.vectors[rows]))

    def most_similar_to_given(self, key1: AnyKey, keys_list: Iterable[Key]) -> Key:
        """Pick, from a list, the key that is closest to another.

        Args:
            key1: The key to compare with.
            keys_list: The keys to pick from.

        Returns:
            The one with the highest cosine; the first of them if several tie.

        Raises:
            KeyError: A key is missing.
            TypeError: `keys_list` is a str.
            ValueError: `keys_list` is empty.
        """
        keys = listed("keys_list", keys_list)
        return keys[int(self.cosine_similarities(self[key1], self[keys]).argmax())]

    def _closer_rows(self, key1: AnyKey, key2: AnyKey) -> Array:
        """The rows that are closer to `key1` than `key2` is, apart from that of `key1`. Neither key needs a row."""
        row1, row2 = self.get_index(key1, -1), self.get_index(key2, -1)
        distances = self.distances(key1)
        rows = np.flatnonzero(distances < (distances[row2] if row2 >= 0 else self.distances(key1, [key2])[0]))
        return rows[rows != row1]

    def closer_than(self, key1: AnyKey, key2: AnyKey) -> list[Key]:
        """Find the keys that are closer to one key than a second key is.

        Args:
            key1: The key to measure from.
            key2: The key that sets the limit.

        Returns:
            Those keys in the order of `index_to_key`, without `key1`.

        Raises:
            KeyError: A key is missing.
        """
        return [self.index_to_key[row] for row in self._closer_rows(key1, key2).tolist()]

    def rank(self, key1: AnyKey, key2: AnyKey) -> int:
        """Find the place of one key among the neighbours of another.

        Args:
            key1: The key whose neighbours are ranked.
            key2: The key to look for.

        Returns:
            1 if `key2` is the nearest neighbour, 2 if one other key is closer, and so on.

        Raises:
            KeyError: A key is missing.
        """
        return len(self._closer_rows(key1, key2)) + 1

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[tuple[float, Key]]:
        """Sort keys by how close each is to the mean of them all.

        Args:
            words: The keys. Missing ones are left out, with a logged warning.
            use_norm: Whether to scale each vector to length 1 first.

        Returns:
            (score, key) pairs, the most central first. The score is the dot product with the mean at length 1, which
            with `use_norm` is a cosine.

        Raises:
            TypeError: `words` is a str.
            ValueError: None of the keys is there.
        """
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
        """Pick the odd one out.

        Args:
            words: The keys. Missing ones are left out, with a logged warning.

        Returns:
            The key that is furthest from the mean of them all.

        Raises:
            TypeError: `words` is a str.
            ValueError: None of the keys is there.

        Example:
            >>> from w2v import KeyedVectors
            >>> kv = KeyedVectors(2)
            >>> kv.add_vectors(["cat", "dog", "car"], [[1, 0], [4, 3], [0, 1]])
            >>> kv.doesnt_match(["cat", "dog", "car"])
            'car'
        """
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Iterable[AnyKey], document2: Iterable[AnyKey], norm: bool = True) -> float:
        """Measure the Word Mover's Distance (Kusner et al., 2015) between two documents. Missing keys are left out.

        It is the least total distance that the words of one document must travel to become those of the other.

        Args:
            document1: A list of keys.
            document2: Another list of keys.
            norm: Whether to scale each vector to length 1 first.

        Returns:
            The distance. It is infinite if a document has no known key.

        Raises:
            ImportError: The `wmd` extra is not installed.
            TypeError: A document is a str.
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
    """The cosine of two vectors as a float32. It is worked out in float64, so a vector's with itself is exactly 1."""
    first, second = first.astype(float), second.astype(float)
    scale = math.sqrt(first.dot(first) * second.dot(second))
    return np.float32(first.dot(second) / scale if scale else 0)
