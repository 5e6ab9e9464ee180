"""`Word2Vec`, built up in layers: state, vocabulary, training, and the front that users see."""

from w2v.model.word2vec import Word2Vec

__all__ = ["Word2Vec"]
