"""Putting settings, weights and the tables drawn from the counts together for the kernel."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats, Tokens
from w2v.settings import MOST_SOFTMAX_WORDS, Settings, window_sides
from w2v.training.outputs import Outputs, trainable

ALWAYS = np.iinfo(np.uint32).max
FEWEST_DRAWS = 40
"""How often the average word should be drawn as a negative in an epoch."""


def keep_chances(counts: Counts, sample: float) -> Array:
    """The chance that subsampling keeps each word: word2vec.c's sqrt(t / count) + t / count.

    Below 1, `sample` is t as a share of all tokens. From 1 on it is a count, which gensim scales by (3 + √5) / 2.
    """
    if not sample or not counts.any():
        return np.ones(len(counts))
    threshold = sample * counts.sum(dtype=float) if sample < 1 else math.floor(sample * (3 + math.sqrt(5)) / 2)
    ratio = float(threshold) / np.maximum(counts, 1)
    return np.where(counts > 0, np.minimum(np.sqrt(ratio) + ratio, 1), 1)


class Tables:
    """Built once for a vocabulary, so that a small `train` call costs little however large that is."""

    def __init__(self, counts: Counts, sample: float, ns_exponent: float, tree: Array | None) -> None:
        self.counts, self.sample, self.ns_exponent, self.tree = counts, sample, ns_exponent, tree

    def fit(self, counts: Counts, settings: Settings, tree: Array | None) -> bool:
        same_settings = (self.sample, self.ns_exponent) == (settings.sample, settings.ns_exponent)
        return same_settings and self.counts is counts and self.tree is tree

    @cached_property
    def keep(self) -> Tokens:
        return (keep_chances(self.counts, self.sample) * ALWAYS).astype(np.uint32)

    @cached_property
    def unigram(self) -> _core.UnigramTable:
        return _core.UnigramTable(self.counts, self.ns_exponent)

    @cached_property
    def mean_count(self) -> float:
        return float(self.counts.mean())

    @cached_property
    def paths(self) -> _core.HuffmanPaths:
        assert self.tree is not None
        return _core.HuffmanPaths(self.tree)


def check_softmax_size(settings: Settings, words: int) -> None:
    if settings.full_softmax and words > MOST_SOFTMAX_WORDS:
        raise ValueError(
            f"full_softmax scores every word for every prediction, so it is limited to {MOST_SOFTMAX_WORDS:,} words, "
            f"and there are {words:,}: use negative sampling (negative=5) or hs=1, or set max_final_vocab"
        )


def _sharing(settings: Settings, mean_count: float) -> int:
    """How many windows use the same negatives.

    Sharing saves fetching rows, but a word then takes its steps as a negative in a few bursts. That costs accuracy
    where the corpus is short for its vocabulary, so windows share only as far as the average word is still drawn often.
    """
    draws = mean_count * settings.negative
    return next((sharing for sharing in (8, 4, 2) if draws / sharing >= FEWEST_DRAWS), 1)


def _lock_factors(locks: Any, words: int) -> Floats | None:
    factors = np.ascontiguousarray(locks, np.float32)
    if factors.shape == (1,):
        return None if factors[0] == 1 else factors.repeat(words)
    if factors.shape != (words,):
        raise ValueError(
            f"vectors_lockf must hold one factor, or one for each of the {words} words, not {factors.shape}"
        )
    return factors


def network(
    settings: Settings, vectors: Floats, locks: Any, outputs: Outputs, tables: Tables, **changes: Any
) -> _core.Network:
    """`changes` replace the arguments that the settings would give."""
    check_softmax_size(settings, len(vectors))
    left, right = window_sides(settings.window)
    arguments: dict[str, Any] = {
        "input": vectors,
        "locks": _lock_factors(locks, len(vectors)),
        "keep": tables.keep,
        "skip_gram": settings.sg,
        "cbow_mean": settings.cbow_mean,
        "shrink_windows": settings.shrink_windows,
        # The kernel's inputs surround its target. A skip-gram word predicts its window, so that is mirrored.
        "left": right if settings.sg else left,
        "right": left if settings.sg else right,
    }
    if settings.negative or settings.full_softmax:
        arguments["output"] = outputs.syn1neg = trainable("syn1neg", outputs.syn1neg, vectors.shape)
    if settings.negative and not settings.full_softmax:
        arguments |= {"negative": settings.negative, "unigram": tables.unigram}
        arguments["sharing"] = _sharing(settings, tables.mean_count)
    if settings.hs:
        outputs.syn1 = trainable("syn1", outputs.syn1, vectors.shape)
        arguments |= {"nodes": outputs.syn1, "paths": tables.paths}
    return _core.Network(**arguments | changes)
