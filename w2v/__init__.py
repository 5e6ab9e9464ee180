"""word2vec with gensim's API, many times faster."""

import importlib
from types import ModuleType

from w2v.compat.gensim_patch import patch_gensim, unpatch_gensim
from w2v.cooccurrence import Cooccurrence
from w2v.corpus.documents import TaggedDocument, TaggedLineDocument
from w2v.corpus.readers import LineSentence, PathLineSentences, Text8Corpus
from w2v.corpus.sessions import Sessions
from w2v.corpus.walks import Walks
from w2v.embedding import embed
from w2v.machine import simd
from w2v.models import Doc2Vec, FastText, Word2Vec
from w2v.models.fasttext import load_facebook_model, save_facebook_model
from w2v.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from w2v.recommend import Recommender
from w2v.tuner import tune
from w2v.vectors.attribute_vectors import AttributeKeyedVectors
from w2v.vectors.fasttext_vectors import FastTextKeyedVectors, load_facebook_vectors
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vocab import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__version__ = "0.3.0"
__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "AttributeKeyedVectors",
    "Cooccurrence",
    "Doc2Vec",
    "FastText",
    "FastTextKeyedVectors",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phrases",
    "Recommender",
    "Sessions",
    "TaggedDocument",
    "TaggedLineDocument",
    "Text8Corpus",
    "Walks",
    "Word2Vec",
    "embed",
    "load_facebook_model",
    "load_facebook_vectors",
    "patch_gensim",
    "save_facebook_model",
    "simd",
    "tune",
    "unpatch_gensim",
]


def __getattr__(name: str) -> ModuleType:
    """Modules that `import w2v` need not wait for."""
    if name in ("callbacks", "datasets", "distributed", "downloader", "parsing", "plot", "sklearn", "test", "utils"):
        return importlib.import_module(f"w2v.{name}")
    raise AttributeError(f"module 'w2v' has no attribute {name!r}")
