"""The names of `gensim.utils` that go with embeddings."""

from w2v.compat.gensim_text import deaccent, simple_preprocess, to_unicode, tokenize
from w2v.compat.gensim_utils import save_as_line_sentence
from w2v.vocab import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP

__all__ = [
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "deaccent",
    "save_as_line_sentence",
    "simple_preprocess",
    "to_unicode",
    "tokenize",
]
