"""The built-in scores of a candidate phrase. Each takes numbers, or arrays of them."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from typing import Any

import numpy as np

from w2v.arrays import Array, Counts

type Count = int | Counts
type Score = float | Array
type Scorer = Callable[..., Any]
PARAMETERS = ("worda_count", "wordb_count", "bigram_count", "len_vocab", "min_count", "corpus_word_count")


def original_scorer(
    worda_count: Count, wordb_count: Count, bigram_count: Count, len_vocab: int, min_count: int, corpus_word_count: int
) -> Score:
    """Score a pair as Mikolov et al. (2013) do, scaled by the size of the vocabulary as in gensim.

    The score is `(bigram_count - min_count) / (worda_count * wordb_count) * len_vocab`.

    Args:
        worda_count: How often the first word was seen.
        wordb_count: How often the last word was seen.
        bigram_count: How often they were seen together.
        len_vocab: The number of distinct words and pairs.
        min_count: What is taken off `bigram_count`, so that rare pairs do not join.
        corpus_word_count: Has no effect.

    Returns:
        The score, or -inf if a word was never seen.
    """
    chance = np.multiply(worda_count, wordb_count, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(chance > 0, (bigram_count - min_count) / chance * len_vocab, -np.inf)[()]


def npmi_scorer(
    worda_count: Count, wordb_count: Count, bigram_count: Count, len_vocab: int, min_count: int, corpus_word_count: int
) -> Score:
    """Score a pair by its normalised pointwise mutual information (Bouma, 2009).

    Args:
        worda_count: How often the first word was seen.
        wordb_count: How often the last word was seen.
        bigram_count: How often they were seen together.
        len_vocab: Has no effect.
        min_count: The least `bigram_count` that gets a score.
        corpus_word_count: The number of tokens in the corpus.

    Returns:
        The score, from -1 to 1, or -inf for a pair that is rarer than `min_count`.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        a, b, both = (np.divide(count, corpus_word_count) for count in (worda_count, wordb_count, bigram_count))
        return np.where(bigram_count >= min_count, np.minimum(np.log(both / (a * b)) / -np.log(both), 1), -np.inf)[()]


def word2phrase_scorer(
    worda_count: Count, wordb_count: Count, bigram_count: Count, len_vocab: int, min_count: int, corpus_word_count: int
) -> Score:
    """Score a pair as word2phrase does: like `original_scorer`, but scaled by the length of the corpus.

    Args:
        worda_count: How often the first word was seen.
        wordb_count: How often the last word was seen.
        bigram_count: How often they were seen together.
        len_vocab: Has no effect.
        min_count: What is taken off `bigram_count`, so that rare pairs do not join.
        corpus_word_count: The number of tokens in the corpus.

    Returns:
        The score, or -inf if a word was never seen.
    """
    return original_scorer(worda_count, wordb_count, bigram_count, corpus_word_count, min_count, corpus_word_count)


NAMED: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer, "word2phrase": word2phrase_scorer}


def name_of_scorer(scorer: Scorer | None) -> str | None:
    """Return the name of `scorer` if it is built in, and otherwise None."""
    return next((name for name, known in NAMED.items() if known is scorer), None)


def checked_scorer(scoring: str | Scorer, threshold: float) -> Scorer:
    """Return the function that `scoring` names or is. Raise ValueError if it is invalid, or `threshold` is for it."""
    if scoring == "default" and not threshold > 0:
        raise ValueError(f"threshold must be above 0 for the default scoring, not {threshold}")
    if scoring == "npmi" and not -1 <= threshold <= 1:
        raise ValueError(f"threshold must be from -1 to 1 for npmi scoring, not {threshold}")
    if isinstance(scoring, str):
        if scoring not in NAMED:
            raise ValueError(f"scoring must be 'default', 'npmi', 'word2phrase' or a function, not {scoring!r}")
        return NAMED[scoring]
    try:
        # The function's annotations are not evaluated, since they may use names that only a type checker imports.
        inspect.signature(scoring, annotation_format=Format.STRING).bind(**dict.fromkeys(PARAMETERS))
    except TypeError as error:
        raise ValueError(f"a scoring function must take the parameters {', '.join(PARAMETERS)}: {error}") from None
    return scoring
