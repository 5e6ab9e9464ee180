"""The tables that the kernel needs, which follow from the words' counts."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Tokens
from w2v.settings import Settings

ALWAYS = np.iinfo(np.uint32).max
"""A chance of 1, as the kernel writes it."""


def keep_chances(counts: Counts, sample: float) -> Array:
    """Find the chance that subsampling keeps each word, which is word2vec.c's sqrt(t / count) + t / count.

    Args:
        counts: How often each word occurs.
        sample: Below 1, this is t as a share of all tokens. From 1 on it is a count, which gensim scales by
            (3 + √5) / 2. With 0, every token is kept.

    Returns:
        A chance from 0 to 1 for each word.
    """
    if not sample or not counts.any():
        return np.ones(len(counts))
    threshold = sample * counts.sum(dtype=float) if sample < 1 else math.floor(sample * (3 + math.sqrt(5)) / 2)
    ratio = float(threshold) / np.maximum(counts, 1)
    return np.where(counts > 0, np.minimum(np.sqrt(ratio) + ratio, 1), 1)


def noise_chances(counts: Counts, ns_exponent: float) -> Array:
    """Return the chance that each word is drawn as a negative, which goes by its count to the power `ns_exponent`."""
    if not counts.any():
        return np.full(len(counts), 1 / len(counts))
    logarithms = np.where(counts > 0, ns_exponent * np.log(np.maximum(counts, 1)), -np.inf)
    weights = np.exp(logarithms - logarithms.max())  # a plain power could overflow
    return weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Tables:
    """Each table is built at its first use and then kept, so that a small `train` call on a large model is cheap.

    Attributes:
        counts: How often each word occurs.
        sample: The setting of that name.
        ns_exponent: The setting of that name.
        tree: The tree of hierarchical softmax, if there is one.
    """

    counts: Counts
    sample: float
    ns_exponent: float
    tree: Array | None

    @classmethod
    def of(cls, counts: Counts, settings: Settings, tree: Array | None, earlier: Tables | None = None) -> Tables:
        """Return the tables for `counts`, `settings` and `tree`. They are the `earlier` ones, if those still fit."""
        same_settings = earlier and (earlier.sample, earlier.ns_exponent) == (settings.sample, settings.ns_exponent)
        if earlier and same_settings and earlier.counts is counts and earlier.tree is tree:
            return earlier
        return cls(counts, settings.sample, settings.ns_exponent, tree)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is sent the counts alone, and builds the tables itself."""
        return Tables, (self.counts, self.sample, self.ns_exponent, self.tree)

    @cached_property
    def keep(self) -> Tokens:
        """Each word's chance of being kept by subsampling, out of `ALWAYS`."""
        return (keep_chances(self.counts, self.sample) * ALWAYS).astype(np.uint32)

    @cached_property
    def unigram(self) -> _core.UnigramTable:
        """The table from which negatives are drawn."""
        return _core.UnigramTable(self.counts, self.ns_exponent)

    @cached_property
    def mean_count(self) -> float:
        """How often the average word occurs."""
        return float(self.counts.mean())

    @cached_property
    def paths(self) -> _core.HuffmanPaths:
        """Each word's way down the tree."""
        assert self.tree is not None
        return _core.HuffmanPaths(self.tree)
