"""Names that gensim 3 had and gensim 4 removed. Using one raises an AttributeError that says what replaces it."""

from __future__ import annotations

from typing import Any


def _removed(old: str, new: str) -> Any:
    """Return a property that refuses to get or set the name `old`, and says to use `new`."""

    def explain(self: object, *_: object) -> None:
        raise AttributeError(f"{old} was removed in gensim 4, whose names w2v has: use {new}")

    return property(explain, explain, doc=f"Removed in gensim 4: use {new}.")


class RemovedFromVectors:
    """A base of `KeyedVectors` that explains the names which gensim 3's vectors had."""

    accuracy = _removed("accuracy", "evaluate_word_analogies")
    add = _removed("add", "add_vectors")
    get_keras_embedding = _removed("get_keras_embedding", "embedding_matrix")
    index2entity = _removed("index2entity", "index_to_key")
    index2word = _removed("index2word", "index_to_key")
    syn0 = _removed("syn0", "vectors")
    vectors_norm = _removed("vectors_norm", "get_normed_vectors()")
    vocab = _removed("vocab", "key_to_index, index_to_key and get_vecattr(key, 'count')")


class RemovedFromModels:
    """A base of `Word2Vec` that explains the names which gensim 3's models had."""

    doesnt_match = _removed("doesnt_match", "wv.doesnt_match")
    iter = _removed("iter", "epochs")
    most_similar = _removed("most_similar", "wv.most_similar")
    similarity = _removed("similarity", "wv.similarity")
    trainables = _removed("trainables", "syn1neg, syn1 and wv.vectors_lockf")
    vocabulary = _removed("vocabulary", "the model's own attributes, and wv.key_to_index")
