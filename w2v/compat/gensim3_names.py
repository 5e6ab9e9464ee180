"""The names of gensim 3. A few still work, as in gensim 4. The others raise an error that says what replaces them."""

from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from w2v.arrays import AnyKey, Array, Key

_RENAMED = {"size": "vector_size", "iter": "epochs"}


def _removed(old: str, new: str) -> Any:
    """Return a property that refuses to get or set the name `old`, and says to use `new`."""

    def explain(self: object, *_: object) -> None:
        raise AttributeError(f"{old} was removed in gensim 4, whose names w2v has: use {new}")

    return property(explain, explain, doc=f"Removed in gensim 4: use {new}.")


class OlderVectorNames:
    """A base of `KeyedVectors` with the names that gensim 3's vectors had."""

    # `KeyedVectors` defines the methods that the older names stand for.
    closer_than: Callable[..., list[Key]]
    fill_norms: Callable[..., None]
    get_vector: Callable[..., Array]
    unit_normalize_all: Callable[..., None]

    accuracy = _removed("accuracy", "evaluate_word_analogies")
    add = _removed("add", "add_vectors")
    get_keras_embedding = _removed("get_keras_embedding", "embedding_matrix")
    index2entity = _removed("index2entity", "index_to_key")
    index2word = _removed("index2word", "index_to_key")
    syn0 = _removed("syn0", "vectors")
    vectors_norm = _removed("vectors_norm", "get_normed_vectors()")
    vocab = _removed("vocab", "key_to_index, index_to_key and get_vecattr(key, 'count')")

    def init_sims(self, replace: bool = False) -> None:
        """gensim's older way to prepare for searches, which need no preparing.

        Args:
            replace: Whether to call `unit_normalize_all`. Otherwise this calls `fill_norms`.
        """
        self.unit_normalize_all() if replace else self.fill_norms()

    def word_vec(self, key: AnyKey, norm: bool = False) -> Array:
        """gensim's older name for `get_vector`, with the same `key`, `norm`, result and errors."""
        return self.get_vector(key, norm=norm)

    def words_closer_than(self, key1: AnyKey, key2: AnyKey) -> list[Key]:
        """gensim's older name for `closer_than`, with the same `key1`, `key2`, result and errors."""
        return self.closer_than(key1, key2)


def refuse_unknown_arguments(model: str, names: Iterable[str]) -> None:
    """Raise a TypeError if there are any `names`, which the class `model` does not take. It says what replaces them."""
    for name in names:
        hint = f": gensim 4 and w2v call it {_RENAMED[name]}" if name in _RENAMED else ""
        raise TypeError(f"{model} got an unexpected keyword argument {name!r}{hint}")


class OlderModelNames:
    """A base of `Word2Vec` with the names that gensim 3's models had."""

    # The model has what the older names stand for.
    vector_size: int
    wv: Any

    doesnt_match = _removed("doesnt_match", "wv.doesnt_match")
    iter = _removed("iter", "epochs")
    most_similar = _removed("most_similar", "wv.most_similar")
    similarity = _removed("similarity", "wv.similarity")
    trainables = _removed("trainables", "syn1neg, syn1 and wv.vectors_lockf")
    vocabulary = _removed("vocabulary", "the model's own attributes, and wv.key_to_index")

    def __getitem__(self, key: object) -> NoReturn:
        """Raise a TypeError that says to look up `key` in `wv`."""
        raise TypeError(
            f"a {type(self).__name__} is not subscriptable in gensim 4, whose names w2v has: use model.wv[key]"
        )

    @property
    def layer1_size(self) -> int:
        """gensim's older name for `vector_size`."""
        return self.vector_size

    def init_sims(self, replace: bool = False) -> None:
        """The same as `wv.init_sims`, with the same `replace`."""
        self.wv.init_sims(replace)
