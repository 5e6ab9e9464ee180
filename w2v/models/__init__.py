"""The model classes, which are gensim's mutable fronts for the values that training works on.

`front.Model` has all that the classes share. Its `state` keeps the weights in step with the vocabulary, and `saving`
lays them out for a file. A class such as `Word2Vec` adds its constructor and its own questions.
"""

from w2v.models import callbacks, keyedvectors, phrases
from w2v.models.doc2vec import Doc2Vec
from w2v.models.fasttext import FastText
from w2v.models.keyedvectors import KeyedVectors
from w2v.models.phrases import Phrases
from w2v.models.word2vec import FAST_VERSION, Word2Vec

__all__ = [
    "FAST_VERSION",
    "Doc2Vec",
    "FastText",
    "KeyedVectors",
    "Phrases",
    "Word2Vec",
    "callbacks",
    "keyedvectors",
    "phrases",
]
