"""A learning rate for each row, which is a factor on `alpha`.

At one rate for all, a frequent word has settled long before a rare one leaves its random start. So the fewer steps a
row will take, the longer each of them is, much as with AdaGrad. The counts tell the number of steps in advance, so the
rates need no state, and stay the same for a whole run.

An even corpus, such as the walks on a small graph, is the opposite case. Every row settles early, and from then on its
steps only add noise. So there all the rates are lowered. Text is never even, and lower rates would harm it.
"""

import numpy as np

from w2v.arrays import Array, Floats
from w2v.settings import Settings
from w2v.training import tuning

type _Boost = tuple[float, float, float]
"""The three numbers that `tuning.CBOW_BOOSTS` explains."""


def is_even(counts: Array, tokens: int) -> bool:
    """Return whether a corpus of so many `tokens`, whose known words have these `counts`, has no tail of rare ones."""
    nearly_all_known = counts.sum() >= tokens * (1 - tuning.EVEN_UNKNOWN_SHARE)
    return bool(nearly_all_known and counts.max() <= tuning.EVEN_SPREAD * np.median(counts))


class Rule:
    """How the rates of one run follow from the steps that its rows will take.

    Args:
        word_steps: How often the run will train on each word.
        settings: The model's settings.
        even: Whether the corpus is even, as `is_even` tells.
        has_parts: Whether words share rows of n-grams or attributes.
    """

    def __init__(self, word_steps: Array, settings: Settings, even: bool, has_parts: bool) -> None:
        self._input_boost, self._output_boost = _boosts(settings, has_parts)
        if settings.sg:  # in one window, an input takes a step for each output, and an output for each input
            self._input_boost = _limited(self._input_boost, (1 + settings.negative) / tuning.BOOSTED_OUTPUTS)
            self._output_boost = _limited(self._output_boost, sum(settings.window_sides) / tuning.BOOSTED_INPUTS)
        self._common = float(word_steps.sum()) * tuning.LARGEST_RARE_SHARE
        typical = float(np.median(word_steps[word_steps > 0])) if even and word_steps.any() else 1
        self._sparsity = min(tuning.SPARSE_STEPS / typical, 1)
        self._least = min(max(tuning.SETTLED_STEPS / typical, tuning.LEAST_RATE), 1)

    def for_inputs(self, steps: Array, matrix: Floats) -> Floats:
        """Return the rates of the rows of `matrix`, which start within 1 / size of zero, and take so many `steps`."""
        return self._rates(steps, has_random_start(matrix), *self._input_boost)

    def for_outputs(self, steps: Array, matrix: Floats) -> Floats:
        """Return the rates of the rows of `matrix`, which start at zero, and take so many `steps`."""
        return self._rates(steps, _squared_lengths(matrix) == 0, *self._output_boost)

    def _rates(self, steps: Array, untrained: Array, enough: float, most: float, gain: float) -> Floats:
        """A row that has been trained already keeps the rate 1, so that it is not shaken as if it were new."""
        boosts = gain * np.sqrt(min(enough, self._common) / np.maximum(steps, 1)).clip(1, most)
        return np.where(untrained, np.maximum(boosts * self._sparsity, self._least), 1).astype(np.float32)


def _limited(boost: _Boost, crowding: float) -> _Boost:
    """A `boost` for rows that take `crowding` times as many steps at once as it was chosen for."""
    enough, most, gain = boost
    return enough, max(most / max(crowding, 1), 1), gain


def _boosts(settings: Settings, has_parts: bool) -> tuple[_Boost, _Boost]:
    if settings.sg and has_parts:
        return tuning.SKIP_GRAM_PART_TREE_BOOSTS if settings.hs else tuning.SKIP_GRAM_PART_BOOSTS
    if settings.hs:
        return tuning.TREE_BOOSTS
    return tuning.SKIP_GRAM_BOOSTS if settings.sg else tuning.CBOW_BOOSTS


def has_random_start(matrix: Floats) -> Array:
    """Tell which rows of `matrix` are still as short as input rows are when they start, and so are untrained."""
    return _squared_lengths(matrix) <= 1 / matrix.shape[1]


def _squared_lengths(matrix: Floats) -> Array:
    return np.einsum("ij,ij->i", matrix, matrix)
