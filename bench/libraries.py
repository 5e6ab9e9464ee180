"""The two libraries under one name each, and the four training modes."""

import importlib
from typing import Any

MODES = {
    "sg-ns": {"sg": 1},
    "cbow-ns": {"sg": 0},
    "sg-hs": {"sg": 1, "hs": 1, "negative": 0},
    "cbow-hs": {"sg": 0, "hs": 1, "negative": 0},
}
_MODULES = {"gensim": "gensim.models", "w2v": "w2v"}


def library(name: str) -> Any:
    """The module that holds this library's `Word2Vec`, `KeyedVectors` and `Phrases`."""
    return importlib.import_module(_MODULES[name])
