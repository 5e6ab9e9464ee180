"""The names of `gensim.models.callbacks` that go with embeddings."""

from w2v.callbacks import CallbackAny2Vec

__all__ = ["CallbackAny2Vec"]
