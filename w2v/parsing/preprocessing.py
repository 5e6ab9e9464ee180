"""The names of `gensim.parsing.preprocessing` that the tutorials on embeddings use."""

from w2v.compat.gensim_utils import STOPWORDS, remove_stopwords

__all__ = ["STOPWORDS", "remove_stopwords"]
