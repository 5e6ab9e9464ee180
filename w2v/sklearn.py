"""A scikit-learn transformer from documents to mean word vectors. It needs the `sklearn` extra."""

import inspect
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, Self

import numpy as np

from w2v.arrays import KEY_TYPES, AnyKey, Array, Floats, Key
from w2v.corpus.tokenizers import Split, resolve
from w2v.extras import import_extra
from w2v.formats.files import PathLike, is_path
from w2v.models import FastText, Word2Vec
from w2v.settings import Settings, Tokenizer
from w2v.vectors.any_format import open_vectors
from w2v.vectors.fasttext_vectors import FastTextKeyedVectors
from w2v.vectors.keyed_vectors import KeyedVectors

_base, _validation, _sparse = (
    import_extra(name, "sklearn") for name in ("sklearn.base", "sklearn.utils.validation", "scipy.sparse")
)
_WEIGHTINGS = (None, "frequency", "tfidf")
_SMOOTHING = 1e-3
_ROWS_SAMPLED = 100  # enough rows of a table to tell a column of texts from one of tokens
# The vectorizer has a tokenizer of its own, reads no files, and gives features that the rest would not affect.
_NOT_OFFERED = (
    *("tokenizer", "phrases", "encoding", "unicode_errors", "column"),
    *("comment", "compute_loss", "null_word", "sorted_vocab"),
)
_DEFAULTS = {name: each.default for name, each in Settings.declarations().items() if name not in _NOT_OFFERED}
"""The settings of `Word2Vec` that are parameters of the vectorizer too."""

type Document = str | bytes | Iterable[AnyKey]


def _plain(value: Any) -> Any:
    """An array or a scalar of Arrow, NumPy or pandas as Python's own lists and values. Anything else stays as it is."""
    for conversion in ("to_pylist", "as_py", "tolist"):
        if hasattr(value, conversion):
            return getattr(value, conversion)()
    return value


def _require_one_column(documents: Any) -> None:
    """Refuse a lone text and a table. Iterating over those gives letters or cells, which would pass for tokens."""
    if isinstance(documents, str | bytes | bytearray) or hasattr(documents, "columns"):
        raise ValueError(f"expected an iterable of documents, such as one column, not a {type(documents).__name__}")
    if not isinstance(documents, np.ndarray) or documents.ndim != 2:
        return
    # A wider array may hold a token in each cell, as walks do. A column that is mostly phrases holds texts.
    sample = np.asarray(documents[:_ROWS_SAMPLED]).T.tolist()
    phrases = (sum(isinstance(cell, str | bytes) and len(cell.split()) > 1 for cell in column) for column in sample)
    if documents.shape[1] == 1 or any(2 * count > len(sample[0]) for count in phrases):
        raise ValueError(
            f"expected an iterable of documents, not an array of the shape {documents.shape}: pass one column, "
            "such as X[:, 0], or X.tolist() if each cell is a token"
        )


def _tokens(document: Any, split: Split) -> list[Any]:
    """The tokens of one document, in whichever form it comes."""
    if not isinstance(document, str | list):
        document = _plain(document)
    if isinstance(document, bytes | bytearray):
        document = document.decode()
    if isinstance(document, str):
        return list(split(document))
    if isinstance(document, Mapping) or not isinstance(document, Iterable):
        raise ValueError(f"a document must be a str, bytes or a list of tokens, not {document!r:.60}")
    return list(document)


def _require_keys(documents: list[list[Any]], wv: KeyedVectors) -> None:
    """Refuse tokens of the wrong type, which would otherwise count as unknown words and leave rows of zeros."""
    if set(map(type, chain.from_iterable(documents))) <= {str}:
        return
    for token in set(chain.from_iterable(documents)).difference(wv.key_to_index):
        if not isinstance(token, KEY_TYPES):
            raise TypeError(f"a token must be a str or an int, not {token!r:.60}")
        if not isinstance(token, str) and str(token) in wv.key_to_index:
            raise ValueError(f"the token {token} is an int, but the vectorizer was fitted on the str '{token}'")


def _has_vector(wv: KeyedVectors, token: Any) -> bool:
    """Whether `token` is a key, or a word whose n-grams give a vector. An int must not pass for a row number."""
    return token in wv.key_to_index or (isinstance(token, str) and token in wv)


def _by_frequency(counts: Mapping[Key, int], total: int) -> dict[Key, float]:
    return {word: _SMOOTHING / (_SMOOTHING + count / total) for word, count in counts.items()}


def _word_weights(documents: list[list[Any]], weighting: str | None) -> tuple[dict[Key, float], float]:
    """What one occurrence of each word in `documents` weighs, and what one of any other word does."""
    if weighting == "frequency":
        counts = Counter(chain.from_iterable(documents))
        return _by_frequency(counts, counts.total()), 1
    if weighting == "tfidf":
        counts, most = Counter(chain.from_iterable(map(set, documents))), 1 + math.log(1 + len(documents))
        return {word: most - math.log(1 + count) for word, count in counts.items()}, most
    return {}, 1


def _with_settings(signature: inspect.Signature) -> inspect.Signature:
    """`signature` with `**settings` spelled out, because scikit-learn finds an estimator's parameters there."""
    named = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in _DEFAULTS.items()
        if name not in signature.parameters
    ]
    return signature.replace(parameters=named + added)


class Word2VecVectorizer(_base.TransformerMixin, _base.BaseEstimator):  # type: ignore[misc, name-defined]
    """Turn each document into the mean of its words' vectors, which `fit` learns unless they are pretrained.

    A document is a str, which `tokenizer` splits; UTF-8 bytes, which are decoded first; or a list of tokens. The
    documents may come in a list, any other iterable, or a column of NumPy, pandas or Arrow.

    Args:
        vector_size: How many numbers each word and each document gets.
        weighting: None for the plain mean. With 'frequency', a word that makes up the share f of the corpus weighs
            0.001 / (0.001 + f), after Arora et al. (2017), so that very common words count for little. With 'tfidf',
            a word weighs what scikit-learn's `TfidfVectorizer` would give it. Both count in the documents of `fit`.
        vectors: Pretrained vectors, as `KeyedVectors` or as the path of a file in any format. They are used as they
            are, so `vector_size` and `settings` have no effect. A search copies `KeyedVectors` for each fit, and maps a
            native file, so prefer a path there.
        subwords: Whether to train a `FastText` model, so that misspelled and unseen words have vectors too. Pretrained
            vectors that have n-grams always serve such words.
        tokenizer: A function from a text to its tokens; 'simple', which finds words and puts them in lower case; or
            'jieba' for Chinese.
        settings: Any of these settings of `Word2Vec`, which describes them, with the same defaults: alpha, window,
            min_count, max_vocab_size, sample, seed, workers, min_alpha, sg, hs, negative, ns_exponent, cbow_mean,
            epochs, max_final_vocab, shrink_windows, full_softmax, shuffle and deterministic. Each is a parameter of its
            own for `set_params` and for searches.

    Attributes:
        model_: The trained `Word2Vec`, once `fit` has run without `vectors`.

    Example:
        >>> vectorizer = Word2VecVectorizer(vector_size=4, min_count=1).fit(["the red fox", "a red hen"] * 10)
        >>> features = vectorizer.transform(["A fox!", "nothing known"])
        >>> features.shape, features[1].tolist()
        ((2, 4), [0.0, 0.0, 0.0, 0.0])
    """

    def __init__(
        self,
        vector_size: int = _DEFAULTS["vector_size"],
        *,
        weighting: str | None = None,
        vectors: KeyedVectors | PathLike | None = None,
        subwords: bool = False,
        tokenizer: Tokenizer = "simple",
        **settings: Any,
    ) -> None:
        for name in settings.keys() - _DEFAULTS.keys():
            raise TypeError(f"Word2VecVectorizer got an unexpected keyword argument {name!r}")
        # scikit-learn wants each parameter stored untouched.
        self.__dict__.update(_DEFAULTS | settings, vector_size=vector_size, weighting=weighting, tokenizer=tokenizer)
        self.vectors, self.subwords = vectors, subwords

    __init__.__signature__ = _with_settings(inspect.signature(__init__))  # type: ignore[attr-defined]

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a pickle from `state`. A parameter that is newer than the pickle gets its default."""
        super().__setstate__(_DEFAULTS | {"vectors": None, "subwords": False} | state)
        if "model_" in state and "_word_weights" not in state:  # version 0.2.3 took the weights from the model's counts
            wv, total = self.model_.wv, self.model_.corpus_total_words
            counts = dict(zip(wv.index_to_key, wv.expandos["count"].tolist(), strict=True)) if self.weighting else {}
            self._word_weights, self._unseen_weight = _by_frequency(counts, total), 1.0

    def _documents(self, documents: Any) -> list[Any]:
        """Each document as a list of tokens."""
        _require_one_column(documents)
        split = resolve(self.tokenizer)
        return [_tokens(document, split) for document in _plain(documents)]

    def _fit(self, documents: list[Any]) -> None:
        if self.weighting not in _WEIGHTINGS:
            raise ValueError(f"weighting must be None, 'frequency' or 'tfidf', not {self.weighting!r}")
        if self.vectors is None:
            settings = {name: getattr(self, name) for name in _DEFAULTS}
            fitted = {"model_": (FastText if self.subwords else Word2Vec)(documents, progress=False, **settings)}
        else:
            fitted = {"_pretrained": self._checked_vectors(documents)}
        for name in ("model_", "_pretrained"):
            self.__dict__.pop(name, None)
        self.__dict__.update(fitted)
        self._word_weights, self._unseen_weight = _word_weights(documents, self.weighting)

    def _checked_vectors(self, documents: list[Any]) -> Any:
        vectors = open_vectors(self.vectors) if is_path(self.vectors) else self.vectors
        if not isinstance(vectors, KeyedVectors):
            raise TypeError(f"vectors must be a path or w2v's KeyedVectors, such as model.wv, not {vectors!r:.60}")
        if self.subwords and not isinstance(vectors, FastTextKeyedVectors):
            raise ValueError("subwords=True needs vectors that have n-grams, as those of FastText do")
        _require_keys(documents, vectors)
        if not any(_has_vector(vectors, token) for token in chain.from_iterable(documents)):
            raise ValueError(f"no word of the documents is in vectors, whose keys are like {vectors.index_to_key[:3]}")
        return vectors

    def __sklearn_is_fitted__(self) -> bool:
        return not vars(self).keys().isdisjoint(("model_", "_pretrained"))

    @property
    def vectors_(self) -> KeyedVectors:
        """The word vectors, whether they were learned or given. They exist once `fit` has run."""
        _validation.check_is_fitted(self)
        return self.model_.wv if "model_" in vars(self) else vars(self)["_pretrained"]

    def _transform(self, documents: list[Any]) -> Floats:
        """The mean vectors, as the product of a sparse matrix of each document's word weights with the word vectors."""
        wv = self.vectors_
        words = [word for word in dict.fromkeys(chain.from_iterable(documents)) if _has_vector(wv, word)]
        places = {word: place for place, word in enumerate(words)}
        known = [[place for place in map(places.get, document) if place is not None] for document in documents]
        starts, columns = np.cumsum([0, *map(len, known)]), np.fromiter(chain.from_iterable(known), np.int64)
        weights = np.array([self._word_weights.get(word, self._unseen_weight) for word in words], np.float32)
        bags = _sparse.csr_array((weights[columns], columns, starts), shape=(len(known), len(words)))
        totals = bags.sum(axis=1)[:, None]
        return bags @ np.asarray(wv[words], np.float32) / np.where(totals == 0, np.float32(1), totals)

    def fit(self, X: Iterable[Document], y: object = None) -> Self:
        """Train word vectors on the documents from scratch, unless `vectors` are given, and find the words' weights.

        Args:
            X: The documents.
            y: This is ignored. Pipelines pass it.

        Returns:
            This vectorizer.

        Raises:
            RuntimeError: No word comes up `min_count` times.
            TypeError: A token is neither a str nor an int.
            ValueError: `X` is a table or a single text, or a document is null or is bytes that are not UTF-8.
                Or `vectors` has none of the documents' words.
        """
        self._fit(self._documents(X))
        return self

    def transform(self, X: Iterable[Document]) -> Floats:
        """Give each document the mean of its words' vectors. Words that have none are left out.

        Args:
            X: The documents.

        Returns:
            A float32 matrix of the shape (documents, vector_size). A document with no known word gets zeros.

        Raises:
            NotFittedError: `fit` has not run.
            TypeError: A token is neither a str nor an int.
            ValueError: `X` is a table or a single text, or a document is null or is bytes that are not UTF-8.
                Or a token is an int, where `fit` saw its digits as a str.
        """
        _validation.check_is_fitted(self)
        documents = self._documents(X)
        _require_keys(documents, self.vectors_)
        return self._transform(documents)

    def fit_transform(self, X: Iterable[Document], y: object = None) -> Floats:
        """Do `fit` and then `transform`, reading and splitting the documents only once. The errors are those of `fit`.

        Args:
            X: The documents.
            y: This is ignored. Pipelines pass it.

        Returns:
            A float32 matrix of the shape (documents, vector_size).
        """
        documents = self._documents(X)
        self._fit(documents)
        return self._transform(documents)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        """Name the columns that `transform` gives.

        Args:
            input_features: This is ignored. Pipelines pass it.

        Returns:
            An array of 'word2vecvectorizer0', 'word2vecvectorizer1' and so on.

        Raises:
            NotFittedError: `fit` has not run.
        """
        _validation.check_is_fitted(self)
        return np.array([f"{type(self).__name__.lower()}{i}" for i in range(self.vectors_.vector_size)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.non_deterministic = self.vectors is None and self.workers != 1 and not self.deterministic
        return tags
