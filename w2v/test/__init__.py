"""The counterpart of `gensim.test`, from which tutorials import their samples. w2v's own tests are not here."""

from w2v.test import utils

__all__ = ["utils"]
