"""The n-gram rows in what gensim saved for `FastText` or `FastTextKeyedVectors`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from w2v.arrays import Array
from w2v.compat.inert_pickle import plain
from w2v.formats.attributes import pack_named
from w2v.formats.native import Document, unpack_keys
from w2v.parts.composition import compose_all
from w2v.parts.ngrams import Ngrams
from w2v.parts.stored import add_parts, take_parts


def has_usable_ngrams(state: Mapping[str, Any]) -> bool:
    """Tell whether gensim's table with this `state` has n-grams that are hashed as fastText's are, as since 3.7."""
    return bool(state.get("compatible_hash"))


def own_rows(state: Mapping[str, Any]) -> tuple[Array, Array | None]:
    """Return the words' own rows in the `state` of gensim's table, and their locks if it has any."""
    locks = state.get("vectors_vocab_lockf", 1)
    return state["vectors_vocab"], locks if np.ndim(locks) == 1 else None


def add_ngrams(document: Document, state: Mapping[str, Any]) -> None:
    """Turn a document of own rows into one of finished vectors and their parts, which gensim does not save.

    Every bucket keeps its row. gensim fills unused buckets with random numbers, and unseen words' vectors include them.

    Args:
        document: The table that `own_rows` led to. It is changed in place.
        state: The attributes of gensim's `FastTextKeyedVectors`.

    Raises:
        ValueError: The arrays do not fit each other.
    """
    own, matrix = document.tensors["vectors"], state.get("vectors_ngrams")
    used = None
    if matrix is None:  # the model had no vocabulary yet
        matrix, used = np.zeros((0, own.shape[1])), np.empty(0, np.uint32)
    elif rows := state.get("hash2index"):  # gensim 3.7.0 kept a row only for each bucket in use
        used = np.array([plain(bucket) for bucket in sorted(rows, key=rows.get)], np.uint32)
    naming, matrix = Ngrams(state["min_n"], state["max_n"], state["bucket"], used), np.require(matrix, np.float32, "C")
    add_parts(document, naming, own, matrix)
    take_parts(document, Ngrams, own.shape)  # this checks the shapes
    document.tensors["vectors"] = compose_all(naming, unpack_keys("keys", document.tensors), own, matrix)
    if np.ndim(locks := state.get("vectors_ngrams_lockf", 1)) == 1:
        document.tensors |= pack_named("user.vectors", {"vectors_ngrams_lockf": locks}, "the attribute")
