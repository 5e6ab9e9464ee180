"""Scoring vectors on analogy questions and on rated word pairs."""

import logging
import math
from typing import Any, NamedTuple

import numpy as np

from w2v.arrays import Array, Key
from w2v.formats.evaluation_sets import RatedPair, Section
from w2v.vectors import search
from w2v.vectors.neighbours import Neighbours
from w2v.vectors.table import unit

logger = logging.getLogger(__name__)
_ANSWERS = 5  # how far down the neighbours an answer is looked for, past other spellings of the question's words
_NOTABLE_SHARE = 0.1  # if more of a set is skipped, the score may not compare with others, so the log warns


class Correlation(NamedTuple):
    """A correlation coefficient and its p-value, in the form of SciPy's results.

    Attributes:
        statistic: The coefficient, from -1 to 1. It is NaN for fewer than two pairs, or if one side is constant.
        pvalue: The chance that unrelated samples would give a coefficient at least this far from 0.
    """

    statistic: float
    pvalue: float

    @property
    def correlation(self) -> float:
        """SciPy's older name for `statistic`."""
        return self.statistic


class SectionResult(dict[str, Any]):
    """The dict that gensim gives for a section, which also knows how many of its questions were `skipped`."""

    skipped = 0


def _report_skipped(skipped: int, total: int, what: str) -> None:
    level = logging.WARNING if skipped > total * _NOTABLE_SHARE else logging.INFO
    share = 100 * skipped / max(total, 1)
    logger.log(level, "skipped %d of %d %s (%.1f%%), which have an unknown word", skipped, total, what, share)


class _Vocabulary:
    """Finds the key that a word of an evaluation set stands for, among the first `most` keys.

    Attributes:
        span: The rows that count.
        keys: For each spelling, the first key that has it.
    """

    def __init__(self, vectors: Neighbours, most: int | None, case_insensitive: bool) -> None:
        self._vectors, self._case_insensitive = vectors, case_insensitive
        self.span = vectors._span(0, None, most)
        keys = vectors.index_to_key[self.span][::-1]
        spellings = map(str.upper, map(str, keys)) if case_insensitive else map(str, keys)
        self.keys: dict[str, Key] = dict(zip(spellings, keys, strict=True))

    def spell(self, word: Key) -> str:
        """The form in which words and keys are compared."""
        return str(word).upper() if self._case_insensitive else str(word)

    def find(self, word: str) -> Key | None:
        """The key for a word. A subclass may have a vector for a word that has no row, which is then its own key.

        Such a word is rarer than any that has a row, so it is left out whenever some of those are.
        """
        key = self.keys.get(self.spell(word))
        if key is not None or not self._vectors._custom_lookup or self.span.stop < len(self._vectors.index_to_key):
            return key
        forms = [word.lower(), word] if self._case_insensitive else [word]
        return next((form for form in forms if form in self._vectors), None)


def _answers(vectors: Neighbours, questions: list[list[Key]], span: slice, method: str) -> list[list[Key]]:
    """For each question (a, b, c), the keys that best complete "a is to b as c is to", without those three."""
    if method in ("most_similar_cosmul", "3CosMul"):
        return [
            [key for key, _ in vectors.most_similar_cosmul([b, c], [a], _ANSWERS, span.stop)] for a, b, c in questions
        ]
    if method != "most_similar":
        raise ValueError(f"similarity_function must be 'most_similar' or 'most_similar_cosmul', not {method!r}")
    places: dict[Key, int] = {}
    asked = np.array([places.setdefault(key, len(places)) for question in questions for key in question], np.int64)
    units = vectors._vectors_of(places, norm=True)
    found = search.nearest_to_analogies(
        vectors.vectors[span], vectors._norms_of(span), units, asked.reshape(-1, 3), _ANSWERS + 3
    )
    keys = vectors.index_to_key
    return [
        [keys[row] for row in rows if row >= 0 and keys[row] not in question][:_ANSWERS]
        for question, rows in zip(questions, found.tolist(), strict=True)
    ]


def score_analogies(
    vectors: Neighbours,
    sections: list[Section],
    most: int | None,
    case_insensitive: bool,
    unknown_is_wrong: bool,
    method: str,
) -> tuple[float, list[SectionResult]]:
    """Ask the questions of an analogy set, for `KeyedVectors.evaluate_word_analogies`.

    Args:
        vectors: The vectors to score.
        sections: The questions, in named groups.
        most: How many keys count, from the first; all of them if it is None.
        case_insensitive: Whether words and keys are compared in upper case.
        unknown_is_wrong: Whether a question with an unknown word counts as wrong, or is left out.
        method: 'most_similar', or 'most_similar_cosmul', which may also be called '3CosMul'.

    Returns:
        The accuracy, and for each section and then for the total, a dict with its name under 'section' and its
        questions under 'correct' and 'incorrect'.

    Raises:
        ValueError: `method` is none of those.
    """
    vocabulary = _Vocabulary(vectors, most, case_insensitive)
    words = dict.fromkeys(word for section in sections for question in section.questions for word in question)
    spellings = {word: vocabulary.spell(word) for word in words}
    keys = {spellings[word]: key for word in words if (key := vocabulary.find(word)) is not None}
    spelled = [[tuple(map(spellings.__getitem__, question)) for question in section.questions] for section in sections]
    # The first three words need only a vector. The fourth needs a row, or no search could find it.
    answerable = (q for questions in spelled for q in questions if q[3] in vocabulary.keys)
    known = list(dict.fromkeys(q[:3] for q in answerable if all(map(keys.__contains__, q[:3]))))
    asked = [[keys[word] for word in question] for question in known]
    guesses = {
        question: next((word for word in map(vocabulary.spell, found) if word not in question), None)
        for question, found in zip(known, _answers(vectors, asked, vocabulary.span, method), strict=True)
    }

    results: list[SectionResult] = []
    for section, questions in zip(sections, spelled, strict=True):
        results.append(SectionResult(section=section.name, correct=[], incorrect=[]))
        for question in questions:
            if unknown_is_wrong or (question[:3] in guesses and question[3] in vocabulary.keys):
                results[-1]["correct" if guesses.get(question[:3]) == question[3] else "incorrect"].append(question)
            else:
                results[-1].skipped += 1
    total = {side: [q for result in results for q in result[side]] for side in ("correct", "incorrect")}
    skipped = sum(result.skipped for result in results)
    results.append(SectionResult(section="Total accuracy", **total))
    results[-1].skipped = skipped
    _report_skipped(skipped, sum(map(len, spelled)), "questions")
    for result in results:
        logger.info("%s: %.1f%%", result["section"], 100 * accuracy(result))
    return accuracy(results[-1]), results


def accuracy(section: dict[str, Any]) -> float:
    """The share of right answers in a `section` that `score_analogies` returned, or 0 if it has no questions."""
    return len(section["correct"]) / max(len(section["correct"]) + len(section["incorrect"]), 1)


def _correlation(x: Array, y: Array) -> Correlation:
    """Pearson's correlation of two samples, with the p-value worked out here so that SciPy is not needed."""
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return Correlation(math.nan, math.nan)
    r = float(np.corrcoef(x, y)[0, 1])
    if len(x) == 2:
        return Correlation(r, 1.0)
    # Between unrelated samples, the angle whose cosine is r has a density in proportion to sin ** (n - 3).
    # The p-value is the share of that density in the tail, and both integrals are taken by Gauss-Legendre quadrature.
    nodes, weights = np.polynomial.legendre.leggauss(128)
    tail, whole = (
        end * weights @ np.sin(end * (nodes + 1) / 2) ** (len(x) - 3) for end in (math.acos(abs(r)), math.pi / 2)
    )
    return Correlation(r, float(tail / whole))


def _ranks(values: Array) -> Array:
    """Each value's place in rising order, from 1. Equal values share the mean of their places."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[group]


def score_pairs(
    vectors: Neighbours, pairs: list[RatedPair], most: int | None, case_insensitive: bool, unknown_is_zero: bool
) -> tuple[Correlation, Correlation, float]:
    """Compare the cosines of word pairs with people's ratings, for `KeyedVectors.evaluate_word_pairs`.

    Args:
        vectors: The vectors to score.
        pairs: The pairs and their ratings.
        most: How many keys count, from the first; all of them if it is None.
        case_insensitive: Whether words and keys are compared in upper case.
        unknown_is_zero: Whether a pair with an unknown word has the cosine 0, or is left out.

    Returns:
        Pearson's correlation, Spearman's, and the percentage of pairs that have an unknown word.

    Raises:
        ValueError: Every pair is left out.
    """
    vocabulary = _Vocabulary(vectors, most, case_insensitive)
    found = [[vocabulary.find(word) for word in pair[:2]] for pair in pairs]
    known = np.array([None not in keys for keys in found], bool)
    if not known.any() and not unknown_is_zero:
        raise ValueError(f"none of the {len(pairs)} pairs has both of its words in the vocabulary")
    matrix = vectors._vectors_of([key for keys in found if None not in keys for key in keys])
    units = unit(matrix.astype(float)).reshape(-1, 2, vectors.vector_size)
    cosines = np.zeros(len(pairs))
    cosines[known] = (units[:, 0] * units[:, 1]).sum(axis=1)
    used = known | unknown_is_zero
    _report_skipped(int((~used).sum()), len(pairs), "pairs")
    ratings, cosines = np.array([pair.rating for pair in pairs])[used], cosines[used]
    return _correlation(ratings, cosines), _correlation(_ranks(ratings), _ranks(cosines)), 100 * float((~known).mean())
