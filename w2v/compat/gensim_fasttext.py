"""The n-gram rows in what gensim saved for `FastText` or `FastTextKeyedVectors`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from w2v.compat.inert_pickle import RefusedGlobal, plain
from w2v.formats.attributes import pack_named
from w2v.formats.native import Document, unpack_keys
from w2v.parts.composition import compose_all
from w2v.parts.ngrams import Ngrams
from w2v.parts.stored import add_parts, take_parts


def own_rows(state: Mapping[str, Any]) -> dict[str, Any]:
    """Return the attributes to put over the `state` of gensim's table, so that it reads as a table of its own rows."""
    if not state.get("compatible_hash"):
        raise RefusedGlobal(
            "an old gensim saved it, whose n-grams are not hashed as fastText's are. gensim 4 cannot use it either"
        )
    locks = state.get("vectors_vocab_lockf", 1)
    return {"vectors": state["vectors_vocab"], "vectors_lockf": locks if np.ndim(locks) == 1 else None}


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
