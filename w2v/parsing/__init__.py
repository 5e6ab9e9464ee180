"""The counterpart of `gensim.parsing`."""

from w2v.parsing import preprocessing

__all__ = ["preprocessing"]
