"""The settings that `embed` chooses for each kind of corpus, by simple rules from its counts.

bench/embed.py scores these rules.
"""

from collections.abc import Callable
from math import sqrt
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from w2v.arrays import Counts, Key
from w2v.corpus.census import Census

type Choices = dict[str, Any]
_WORDS_LOOKED_AT = 10_000
_SMALL_TEXT = 3_000_000
"""Tokens. A larger text can fill longer vectors, and has enough contexts for each word in a narrower window."""


class Facts(NamedTuple):
    """What the settings are chosen from.

    Attributes:
        tokens: The length of the corpus.
        sentence_length: The mean number of tokens in a sentence.
        counts: How often each distinct word occurs.
        commonest: The commonest words.
    """

    tokens: int
    sentence_length: float
    counts: Counts
    commonest: list[Key]

    @classmethod
    def of(cls, census: Census) -> Facts:
        """Return the facts of `census`. An empty corpus passes for one token, and is left for the model to refuse."""
        tokens, counts = max(census.tokens, 1), census.words.counts()
        commonest = census.words.keys(np.argsort(-counts, kind="stable")[:_WORDS_LOOKED_AT])
        return cls(tokens, tokens / max(census.sentences, 1), counts, commonest)


def _between(least: int, value: float, most: int) -> int:
    return min(max(round(value), least), most)


def _sample(facts: Facts, usual: float) -> float:
    """The `usual` threshold, unless that would thin out words of average frequency, as in a small catalogue."""
    return float(f"{max(usual, 1 / max(len(facts.counts), 1)):.1g}")


def _ngrams(facts: Facts) -> Choices:
    """N-grams of over half a typical word: 4 to 6 letters in English, and 1 or 2 characters in Chinese.

    Ids get none, because their digits say nothing about their meaning.
    """
    words = [word for word in facts.commonest if isinstance(word, str) and not any(map(str.isdigit, word))]
    if 2 * len(words) <= len(facts.commonest):
        return {}
    shortest = _between(1, 0.6 * median(map(len, words)), 4)
    return {"min_n": shortest, "max_n": shortest + min(shortest, 2)}


def _for_text(facts: Facts) -> Choices:
    """A wide window and many negatives, which CBOW can afford. A small corpus keeps more of its words and tokens."""
    return {
        "sg": 0,
        **({"window": 7, "vector_size": 160} if facts.tokens > _SMALL_TEXT else {"window": 10}),
        "negative": 15,
        "min_count": _between(1, facts.tokens / 10_000, 5),
        "sample": _sample(facts, min(max(1e-4, 1500 / facts.tokens), 1e-3)),
        "epochs": _between(4, 7000 / sqrt(facts.tokens), 30),
        **_ngrams(facts),
    }


def _for_every_item(facts: Facts, sample: float) -> Choices:
    """Every item or node gets a vector. The more often the average one comes up, the fewer passes it needs."""
    epochs = _between(2, 130 * sqrt(len(facts.counts) / facts.tokens), 20)
    return {"min_count": 1, "sample": _sample(facts, sample), "epochs": epochs}


def _for_sessions(facts: Facts) -> Choices:
    return {"sg": 0, "window": 10, "negative": 20, "ns_exponent": 0.5} | _for_every_item(facts, 1e-4)


def _for_baskets(facts: Facts) -> Choices:
    """A basket has no order, so the window spans nearly any basket."""
    return _for_sessions(facts) | {"window": 50}


def _for_walks(facts: Facts) -> Choices:
    return {"sg": 1} | _for_every_item(facts, 1e-3)


RECIPES: dict[str, Callable[[Facts], Choices]] = {
    "text": _for_text,
    "baskets": _for_baskets,
    "sessions": _for_sessions,
    "walks": _for_walks,
}
"""For each kind of corpus, the function that chooses its settings."""
