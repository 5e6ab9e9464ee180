"""The built-in scores of a candidate phrase. Each takes numbers, or arrays of them."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

Scorer = Callable[..., Any]
PARAMETERS = ("worda_count", "wordb_count", "bigram_count", "len_vocab", "min_count", "corpus_word_count")


def original_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: int, corpus_word_count: int
) -> Any:
    """(bigram_count - min_count) / (worda_count * wordb_count) * len_vocab, after Mikolov et al., 2013."""
    chance = np.multiply(worda_count, wordb_count, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(chance > 0, (bigram_count - min_count) / chance * len_vocab, -np.inf)[()]


def npmi_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: int, corpus_word_count: int
) -> Any:
    """Normalised pointwise mutual information (Bouma, 2009), from -1 to 1; -inf under `min_count`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        a, b, both = (np.divide(count, corpus_word_count) for count in (worda_count, wordb_count, bigram_count))
        return np.where(bigram_count >= min_count, np.minimum(np.log(both / (a * b)) / -np.log(both), 1), -np.inf)[()]


def word2phrase_scorer(
    worda_count: Any, wordb_count: Any, bigram_count: Any, len_vocab: int, min_count: int, corpus_word_count: int
) -> Any:
    """word2phrase's score: `original_scorer`, scaled by the corpus's tokens instead of the vocabulary's size."""
    return original_scorer(worda_count, wordb_count, bigram_count, corpus_word_count, min_count, corpus_word_count)


NAMED: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer, "word2phrase": word2phrase_scorer}


def name_of_scorer(scorer: Scorer | None) -> str | None:
    return next((name for name, known in NAMED.items() if known is scorer), None)


def checked_scorer(scoring: str | Scorer, threshold: float) -> Scorer:
    if scoring == "default" and not threshold > 0:
        raise ValueError(f"threshold must be above 0 for the default scoring, not {threshold}")
    if scoring == "npmi" and not -1 <= threshold <= 1:
        raise ValueError(f"threshold must be from -1 to 1 for npmi scoring, not {threshold}")
    if isinstance(scoring, str):
        if scoring not in NAMED:
            raise ValueError(f"scoring must be 'default', 'npmi', 'word2phrase' or a function, not {scoring!r}")
        return NAMED[scoring]
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(PARAMETERS))
    except TypeError as error:
        raise ValueError(f"a scoring function must take the parameters {', '.join(PARAMETERS)}: {error}") from None
    return scoring
