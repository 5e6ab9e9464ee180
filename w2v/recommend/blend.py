"""Learning how much each signal counts, from held-out items.

The weights are those of a softmax regression that picks each held-out item from among the hundred that the usual
weights rank highest. So they are fitted to the top of the list, which is all that a user sees.
"""

import numpy as np

from w2v.arrays import Array
from w2v.recommend.held_out import Cases
from w2v.recommend.signals import MEANS, SIGNALS, Catalogue
from w2v.vectors.search import Ranking

_IN_ORDER = np.array([[0.1, 0.7, 0], [1.5, 1.5, 2], [0, 0, 0]])
"""The usual weights of each signal's three means. The fit starts from these, and few cases leave it near them."""
_POPULARITY = 0.5
"""Negatives are drawn by count to this power, so adding that much of the count's logarithm undoes their effect."""
_TRIAL_OF_ATTRIBUTES = 3
"""The weight that attributes have while rivals are chosen, so that the rivals include items which they favour."""
_RIVALS = 100
_PULL = 1.0
"""How strongly the weights are drawn to the usual ones: the precision of a Gaussian prior."""
_LEAST_EVIDENCE = 5
"""Attributes must raise the log-likelihood by this much. Useless ones do so by chance once in fifty times."""
_MOST_STEPS, _SMALLEST_STEP = 50, 1e-3


def usual_weights(signals: int, ordered: bool) -> Array:
    """Return the weights for so many `signals` before any fit. Unless items are `ordered`, each counts the same."""
    weights = _IN_ORDER if ordered else _IN_ORDER.sum(axis=1, keepdims=True) * (np.arange(MEANS) == MEANS - 1)
    return np.append(weights[:signals], _POPULARITY)


def _choices(catalogue: Catalogue, cases: Cases, weights: Array, repeats: bool) -> tuple[Array, Array, Array]:
    """For each case whose answer is among the rivals: their signals, which of them count, and the answer's place."""
    features, present, places, done = [], [], [], 0
    for scores in catalogue.scores(cases.histories, weights, repeats):
        ranking = Ranking(len(scores), min(_RIVALS, len(catalogue.items)))
        ranking.offer(scores, np.ones(scores.shape[1], np.float32))
        for at, (rivals, counted) in enumerate(zip(ranking.rows, ranking.scores > -np.inf, strict=True), done):
            if cases.histories[at] and (is_answer := (rivals == cases.answers[at]) & counted).any():
                targets = catalogue.targets[rivals]
                by_signal = targets[:, :-1].reshape(len(rivals), -1, catalogue.size).transpose(1, 2, 0)
                products = catalogue.means_of(cases.histories[at]) @ by_signal
                features.append(np.vstack([*products, targets[:, -1]]).T)
                present.append(counted)
                places.append(is_answer.argmax())
        done += len(scores)
    return np.array(features, float), np.array(present), np.array(places)


def _regression(features: Array, present: Array, answers: Array, usual: Array) -> tuple[Array, float]:
    """The likeliest weights, by Newton's method, and their log-likelihood less the penalty for leaving `usual`."""
    cases = np.arange(len(answers))

    def judged(weights: Array) -> tuple[float, Array]:
        logits = np.where(present, features @ weights, -np.inf)
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return logits[cases, answers].sum() - _PULL / 2 * np.square(weights - usual).sum(), np.exp(logits)

    weights, (likelihood, chances) = usual, judged(usual)
    for _ in range(_MOST_STEPS):
        centred = features - chances[:, None] @ features
        flat = centred.reshape(-1, len(usual))
        curvature = (flat * chances.reshape(-1, 1)).T @ flat + _PULL * np.eye(len(usual))
        step = np.linalg.solve(curvature, centred[cases, answers].sum(axis=0) - _PULL * (weights - usual))
        while np.abs(step).max() > _SMALLEST_STEP and (trial := judged(weights + step))[0] < likelihood:
            step /= 2
        if not np.abs(step).max() > _SMALLEST_STEP:
            break
        weights, (likelihood, chances) = weights + step, trial
    return weights, likelihood


def fit_weights(catalogue: Catalogue, cases: Cases, ordered: bool, repeats: bool) -> Array:
    """Find the weights for `Catalogue.query`.

    Args:
        catalogue: Vectors that were learned without the answers of `cases`.
        cases: The held-out items.
        ordered: Whether a history's order means something.
        repeats: Whether a history's own items can be recommended.

    Returns:
        The weights. Those of attributes are zero unless the cases show that attributes help.
    """
    usual = usual_weights(catalogue.signals, ordered)
    position = np.arange(len(usual))
    of_all = position % MEANS == MEANS - 1
    of_popularity = position == len(usual) - 1
    of_attributes = (position // MEANS == SIGNALS.index("attributes")) & ~of_popularity
    trial = usual + _TRIAL_OF_ATTRIBUTES * (of_attributes & of_all)
    features, present, answers = _choices(catalogue, cases, trial, repeats)
    if not len(answers):
        return usual

    def fitted(free: Array) -> tuple[Array, float]:
        weights = np.zeros(len(usual))
        weights[free], likelihood = _regression(features[..., free], present, answers, usual[free])
        return weights, likelihood

    free = of_all | of_popularity | ordered
    plain, baseline = fitted(free & ~of_attributes)
    if of_attributes.any():
        weights, likelihood = fitted(free)
        if likelihood > baseline + _LEAST_EVIDENCE:
            return weights
    return plain
