"""The names of `gensim.test.utils` that tutorials use."""

from w2v.compat.gensim_utils import datapath, get_tmpfile, temporary_file
from w2v.datasets import common_texts

__all__ = ["common_texts", "datapath", "get_tmpfile", "temporary_file"]
