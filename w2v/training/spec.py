"""The spec: all that says what an epoch computes, resolved from the settings and the words' counts."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from w2v import _core
from w2v.arrays import Array, Floats, resized
from w2v.settings import MOST_SOFTMAX_WORDS, Settings
from w2v.training import tuning
from w2v.training.composition import Composition
from w2v.training.rates import Rule
from w2v.training.tables import Tables, keep_chances, noise_chances
from w2v.weights.matrices import Layout, Matrices, RowKind
from w2v.weights.tree import node_counts

_RATE_ARGUMENTS = {"vectors": "input_rates", "syn1neg": "output_rates", "syn1": "node_rates"}


@dataclass(frozen=True, eq=False)
class Spec:
    """What to compute. It holds no weights, and can be pickled and sent to another machine.

    Only the spec knows what each matrix is for. So a model with further matrices needs a subclass of this, and no
    change to any back end.

    Attributes:
        settings: The model's settings.
        tables: The tables that follow from the counts.
        rates: For a matrix, a factor on each row's steps. A matrix that is not named has factors of 1.
        composition: If words are made of parts, how. The matrix 'vectors' then holds their own rows.
    """

    LAYOUT: ClassVar[Layout] = {"syn1neg": RowKind.WORDS, "syn1": RowKind.NODES}
    """Every matrix that such a model may have, apart from 'vectors', which `KeyedVectors` holds."""

    settings: Settings
    tables: Tables
    rates: Matrices
    composition: Composition | None = None

    @classmethod
    def needed_matrices(cls, settings: Settings) -> list[str]:
        """Return the names of the matrices in `LAYOUT` that these `settings` train."""
        return ["syn1neg"] * bool(settings.negative or settings.full_softmax) + ["syn1"] * settings.hs

    @classmethod
    def resolve(cls, settings: Settings, tables: Tables, locks: ArrayLike, rates: Matrices | None = None) -> Self:
        """Make the spec for the next epoch. With the usual locks, this takes no time in proportion to the vocabulary.

        Args:
            settings: The model's settings.
            tables: The tables for its counts.
            locks: Its `vectors_lockf`, which is one factor for all words, or one for each.
            rates: The run's rates, as `first_rates` gave them, if it has any.

        Returns:
            The spec.

        Raises:
            ValueError: The locks do not fit the vocabulary, or it is too large for the full softmax.
        """
        require_softmax_fits(settings, len(tables.counts))
        rates, factors = dict(rates or {}), lock_factors(locks, len(tables.counts))
        if factors is not None:
            rates["vectors"] = factors * rates["vectors"] if "vectors" in rates else factors
        return cls(settings, tables, rates)

    def uses(self) -> dict[str, Array]:
        """Return, for each matrix that is trained, how often an epoch is expected to reach each row from the corpus.

        A word's uses as a negative are not counted.
        """
        counts, tree = self.tables.counts, self.tables.tree
        kept = counts * keep_chances(counts, self.settings.sample)
        uses = dict.fromkeys(["vectors", *self.needed_matrices(self.settings)], kept)
        if "syn1" in uses and tree is not None:
            uses["syn1"] = resized(node_counts(tree, kept), len(counts))
        return uses | ({"parts": self.composition.uses(kept)} if self.composition else {})

    def first_rates(self, matrices: Matrices, passes: float, even: bool) -> dict[str, Floats]:
        """Return a rate for each row of `matrices`, for a run that is as long as this many `passes` over the counts.

        `even` says whether the corpus lacks a tail of rare words (see rates.py).
        """
        settings, uses = self.settings, self.uses()
        steps, words = {name: passes * uses[name] for name in uses}, passes * uses["vectors"].sum()
        if settings.negative and not settings.full_softmax:  # each prediction has one center and some negatives
            drawn = words * settings.negative * noise_chances(self.tables.counts, settings.ns_exponent)
            steps["syn1neg"] = (steps["syn1neg"] + drawn) / (1 + settings.negative)
        rule = Rule(passes * uses["vectors"], settings, even, bool(self.composition and self.composition.row_count))
        rates = {name: rule.for_outputs(steps[name], matrices[name]) for name in Spec.needed_matrices(settings)}
        return rates | {"vectors": rule.for_inputs(steps["vectors"], matrices["vectors"])}

    def network(self, matrices: Matrices) -> _core.Network:
        """Return the kernel's view of this spec, through which it changes `matrices` in place."""
        return _core.Network(**self.network_arguments(matrices))

    def network_arguments(self, matrices: Matrices) -> dict[str, Any]:
        """Return the arguments from which `network` makes its view of `matrices`."""
        settings, tables = self.settings, self.tables
        arguments: dict[str, Any] = {"input": matrices["vectors"], "keep": tables.keep}
        arguments |= {argument: self.rates.get(name) for name, argument in _RATE_ARGUMENTS.items()}
        if settings.negative or settings.full_softmax:
            arguments["output"] = matrices["syn1neg"]
        if settings.negative and not settings.full_softmax:
            arguments |= {"negative": settings.negative, "unigram": tables.unigram, "sharing": self._sharing()}
        if settings.hs:
            arguments |= {"nodes": matrices["syn1"], "paths": tables.paths}
        return arguments | window_arguments(settings)

    def _sharing(self) -> int:
        """How many windows use the same negatives. Sharing saves fetching rows, but a short corpus cannot afford it."""
        draws = self.tables.mean_count * self.settings.negative
        return next((sharing for sharing in tuning.SHARING if draws / sharing >= tuning.FEWEST_DRAWS), 1)


def window_arguments(settings: Settings) -> dict[str, Any]:
    """Return the arguments of `_core.Network` that say which words predict which, under these `settings`."""
    left, right = settings.window_sides
    return {
        "skip_gram": settings.sg,
        "cbow_mean": settings.cbow_mean,
        "shrink_windows": settings.shrink_windows,
        # In the kernel, the inputs surround the predicted word. A skip-gram word predicts its window, which mirrors it.
        "left": right if settings.sg else left,
        "right": left if settings.sg else right,
    }


def require_softmax_fits(settings: Settings, words: int) -> None:
    """Raise a ValueError if `settings` ask for the full softmax, and this many `words` would make it too slow."""
    if settings.full_softmax and words > MOST_SOFTMAX_WORDS:
        raise ValueError(
            f"full_softmax scores every word for every prediction, so it is limited to {MOST_SOFTMAX_WORDS:,} words, "
            f"and there are {words:,}: use negative sampling (negative=5) or hs=1, or set max_final_vocab"
        )


def lock_factors(locks: ArrayLike, words: int) -> Floats | None:
    """Return `locks` as a factor for each of so many `words`, or None for a single 1. Raise a ValueError otherwise."""
    factors = np.ascontiguousarray(locks, np.float32)
    if factors.shape == (1,):
        return None if factors[0] == 1 else factors.repeat(words)
    if factors.shape != (words,):
        raise ValueError(
            f"vectors_lockf must hold one factor, or one for each of the {words} words, not {factors.shape}"
        )
    return factors
