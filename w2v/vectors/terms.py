"""The forms in which a caller can write a query, and the forms of its answer."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np

from w2v.arrays import KEY_TYPES, Array, KeyOrVector
from w2v.vectors.missing import listed

type Terms = KeyOrVector | Iterable[KeyOrVector] | None
"""One key or vector, or any number of them."""
type WeightedTerms = Terms | Iterable[KeyOrVector | tuple[KeyOrVector, float]]
"""Like `Terms`, but a term in a list may be a (key or vector, weight) pair."""
type Ranked = list[tuple[Any, float]]
"""(key, score) pairs, the best first. A key is a str or an int; only the caller knows which, so no cast is forced."""


class Indexer(Protocol):
    """An index for approximate search: what `KeyedVectors.build_index` makes, or one of gensim's indexers."""

    def most_similar(self, vector: Array, num_neighbors: int, /) -> Ranked:
        """The `num_neighbors` keys closest to `vector`, with their scores."""


def term_list(value: Any) -> list[Any]:
    """Return `value`, which is `Terms` or `WeightedTerms`, as a list."""
    if value is None:
        return []
    is_vector = isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biuf"
    return [value] if is_vector or isinstance(value, KEY_TYPES) else listed("a query", value)


def weighted_terms(positive: WeightedTerms, negative: WeightedTerms) -> list[tuple[Any, float]]:
    """Every term with its weight. One that has none of its own weighs 1 in `positive` and -1 in `negative`."""
    signed = [(term, sign) for terms, sign in ((positive, 1), (negative, -1)) for term in term_list(terms)]
    return [term if _has_weight(term) else (term, sign) for term, sign in signed]


def _has_weight(term: Any) -> bool:
    """Whether this is a (key or vector, weight) pair, and not a vector of size 2 written as a list."""
    return isinstance(term, tuple | list) and len(term) == 2 and not isinstance(term[0], float | np.floating)
