"""Scoring vectors on analogy questions and on rated word pairs."""

import logging
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from w2v.arrays import Array
from w2v.formats.evaluation_sets import RatedPair, Section
from w2v.vectors import search
from w2v.vectors.neighbours import Neighbours
from w2v.vectors.table import unit

logger = logging.getLogger(__name__)
_ANSWERS = 5  # how far down the neighbours an answer is looked for, past other spellings of the question's words


class Correlation(NamedTuple):
    """A correlation coefficient and its two-sided p-value, like SciPy's results."""

    statistic: float
    pvalue: float

    @property
    def correlation(self) -> float:
        return self.statistic


def _vocabulary(
    vectors: Neighbours, most: int | None, case_insensitive: bool
) -> tuple[Callable[[Any], str], dict[str, int]]:
    """How a word is spelled for comparison, and the first row of each spelling."""
    spell = (lambda key: str(key).upper()) if case_insensitive else str
    keys = vectors.index_to_key[: most or None]
    return spell, dict(zip(map(spell, reversed(keys)), reversed(range(len(keys))), strict=True))


def _answers(vectors: Neighbours, questions: Array, most: int | None, method: str) -> list[list[int]]:
    if method == "most_similar":
        scope = slice(most or None)
        return search.nearest_to_analogies(
            vectors.vectors[scope], vectors._norms()[scope], questions, _ANSWERS + 3
        ).tolist()
    if method not in ("most_similar_cosmul", "3CosMul"):
        raise ValueError(f"similarity_function must be 'most_similar' or 'most_similar_cosmul', not {method!r}")
    asked = ([vectors.index_to_key[row] for row in question] for question in questions.tolist())
    return [
        [vectors.get_index(key) for key, _ in vectors.most_similar_cosmul([b, c], [a], _ANSWERS, most)]
        for a, b, c in asked
    ]


def score_analogies(
    vectors: Neighbours,
    sections: list[Section],
    most: int | None,
    case_insensitive: bool,
    unknown_is_wrong: bool,
    method: str,
) -> tuple[float, list[dict[str, Any]]]:
    spell, rows = _vocabulary(vectors, most, case_insensitive)
    spelled = [[tuple(map(spell, question)) for question in section.questions] for section in sections]
    known = list(dict.fromkeys(q[:3] for questions in spelled for q in questions if all(map(rows.__contains__, q))))
    asked = np.array([rows[word] for question in known for word in question], np.int64).reshape(-1, 3)
    guesses = {}
    for question, own, found in zip(known, asked.tolist(), _answers(vectors, asked, most, method), strict=True):
        words = (spell(vectors.index_to_key[row]) for row in [r for r in found if r >= 0 and r not in own][:_ANSWERS])
        guesses[question] = next((word for word in words if word not in question), None)

    results: list[dict[str, Any]] = []
    for section, questions in zip(sections, spelled, strict=True):
        results.append({"section": section.name, "correct": [], "incorrect": []})
        for question in questions:
            if unknown_is_wrong or (question[:3] in guesses and question[3] in rows):
                results[-1]["correct" if guesses.get(question[:3]) == question[3] else "incorrect"].append(question)
    total = {side: [q for result in results for q in result[side]] for side in ("correct", "incorrect")}
    results.append({"section": "Total accuracy", **total})
    for result in results:
        logger.info("%s: %.1f%%", result["section"], 100 * accuracy(result))
    return accuracy(results[-1]), results


def accuracy(section: dict[str, Any]) -> float:
    return len(section["correct"]) / max(len(section["correct"]) + len(section["incorrect"]), 1)


def _correlation(x: Array, y: Array) -> Correlation:
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return Correlation(math.nan, math.nan)
    r = float(np.corrcoef(x, y)[0, 1])
    if len(x) == 2:
        return Correlation(r, 1.0)
    # Between unrelated samples, the angle whose cosine is r has the density sin ** (n - 3).
    nodes, weights = np.polynomial.legendre.leggauss(128)
    tail, whole = (
        end * weights @ np.sin(end * (nodes + 1) / 2) ** (len(x) - 3) for end in (math.acos(abs(r)), math.pi / 2)
    )
    return Correlation(r, float(tail / whole))


def _ranks(values: Array) -> Array:
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group]


def score_pairs(
    vectors: Neighbours, pairs: list[RatedPair], most: int | None, case_insensitive: bool, unknown_is_zero: bool
) -> tuple[Correlation, Correlation, float]:
    spell, rows = _vocabulary(vectors, most, case_insensitive)
    found = np.array([[rows.get(spell(word), -1) for word in pair[:2]] for pair in pairs])
    known = (found >= 0).all(axis=1)
    if not known.any() and not unknown_is_zero:
        raise ValueError(f"none of the {len(pairs)} pairs has both of its words in the vocabulary")
    units = unit(np.asarray(vectors.vectors[found[known]], float))
    cosines = np.zeros(len(pairs))
    cosines[known] = (units[:, 0] * units[:, 1]).sum(axis=1)
    used = known | unknown_is_zero
    ratings, cosines = np.array([pair.rating for pair in pairs])[used], cosines[used]
    return _correlation(ratings, cosines), _correlation(_ranks(ratings), _ranks(cosines)), 100 * float((~known).mean())
