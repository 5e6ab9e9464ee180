"""Runs csrc/reference.c, the plain loop that makes one prediction at a time."""

import ctypes
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import ROOT
from w2v import Word2Vec, _core
from w2v.training.tables import keep_chances


class PlainModel(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int64) for name in ("size", "window", "negative", "skip_gram")),
        *((name, ctypes.c_void_p) for name in ("input", "output", "nodes", "noise")),
        ("noise_size", ctypes.c_int64),
        *((name, ctypes.c_void_p) for name in ("path_starts", "points", "codes")),
        ("random", ctypes.c_uint64),
        *((name, ctypes.c_double) for name in ("loss", "predictions")),
        ("context", ctypes.c_float),
    )


@cache
def _plain_train():
    if sys.platform == "win32":
        pytest.skip("compiles the plain loop as a Unix library")
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "reference.so")
        compiler = os.environ.get("CC", "cc")
        flags = ["-std=c11", "-O3", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
        subprocess.run([compiler, *flags, ROOT / "csrc/reference.c", "-o", library, "-lm"], check=True)
        function = ctypes.CDLL(str(library)).plain_train
    function.argtypes = ctypes.POINTER(PlainModel), ctypes.c_void_p, ctypes.c_int64, ctypes.c_float
    function.restype = None
    return function


def _run(model, sentences, epochs, alpha, min_alpha):
    """Train the model's weights in place, and return the mean loss of a prediction."""
    rows, counts = model.wv.key_to_index, model.wv.expandos["count"]
    encoded = [np.array([rows[word] for word in sentence if word in rows], np.int32) for sentence in sentences]
    shares = counts**model.ns_exponent
    noise = np.arange(len(rows), dtype=np.int32).repeat(np.rint(10**6 * shares / shares.sum()).astype(int))
    paths = _core.HuffmanPaths(_core.huffman_tree(counts))
    weights = model.wv.vectors, getattr(model, "syn1neg", None), getattr(model, "syn1", None)
    plain = PlainModel(
        *(model.vector_size, model.window, model.negative, model.sg),
        *(None if array is None else array.ctypes.data for array in (*weights, noise)),
        len(noise),
        *(array.ctypes.data for array in (paths.starts, paths.points, paths.codes)),
        model.seed,
    )
    chances, rng = keep_chances(counts, model.sample), np.random.default_rng(model.seed)
    for sentence, rate in zip(encoded * epochs, np.linspace(alpha, min_alpha, epochs * len(encoded)), strict=True):
        kept = sentence[rng.random(len(sentence)) < chances[sentence]] if model.sample else sentence
        _plain_train()(plain, kept.ctypes.data, len(kept), rate)
    return plain.loss / plain.predictions


def train_plainly(sentences, **parameters):
    """A model that the plain loop has trained, from the weights that w2v starts with."""
    model = Word2Vec(**parameters)
    model.build_vocab(sentences)
    _run(model, sentences, model.epochs, model.alpha, model.min_alpha)
    return model


def plain_loss(model, sentences):
    """The loss of a finished model. That in `history` flatters whichever loop moves its rows more often."""
    return _run(model, sentences, 1, 0, 0)
