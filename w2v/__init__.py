"""word2vec with gensim's API, many times faster."""

from w2v.cooccurrence import Cooccurrence
from w2v.corpus.readers import LineSentence, PathLineSentences, Text8Corpus
from w2v.machine import simd
from w2v.model import Word2Vec
from w2v.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vocab import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__version__ = "0.1.0"
__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "Cooccurrence",
    "FrozenPhrases",
    "KeyedVectors",
    "LineSentence",
    "PathLineSentences",
    "Phrases",
    "Text8Corpus",
    "Word2Vec",
    "simd",
]
