"""Which of the counted words make the vocabulary, and in what order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2v import _core
from w2v.arrays import Counts

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
"""What a trim rule answers; the same numbers as in `gensim.utils`."""
NULL_WORD = "\0"

TrimRule = Callable[[Any, int, int], int | None]


def survivors(words: _core.WordTable, min_count: int, trim_rule: TrimRule | None) -> NDArray[np.bool_]:
    counts = words.counts()
    frequent = counts >= min_count
    if trim_rule is None:
        return frequent
    pairs = zip(words.keys(), counts.tolist(), strict=True)
    answers = np.array([trim_rule(key, count, min_count) or RULE_DEFAULT for key, count in pairs])
    return (answers == RULE_KEEP) | (frequent & (answers != RULE_DISCARD))


def least_count(counts: Counts, min_count: int, most_words: int | None) -> int:
    """`min_count`, raised until at most `most_words` reach it. Words of equal count stay or go together."""
    if most_words is None or most_words >= len(counts):
        return min_count
    return max(min_count, int(-np.partition(-counts, most_words)[most_words]) + 1)


@dataclass
class Selection:
    ids: Counts  # in the table
    keys: list[Any]
    counts: Counts


def select(words: _core.WordTable, chosen: NDArray[np.bool_], by_count: bool) -> Selection:
    ids, counts = np.flatnonzero(chosen), words.counts()
    if by_count:
        ids = ids[falling_order(counts[ids])]
    return Selection(ids, words.keys(ids), counts[ids])


def falling_order(counts: Counts) -> Counts:
    """Rows by falling count; among equal counts the later row comes first, as in gensim."""
    return np.argsort(counts, kind="stable")[::-1]


def empty_vocabulary(tokens: int, distinct: int, min_count: int, most_words: int | None) -> RuntimeError:
    limits = f"min_count={min_count}" + (f" and max_final_vocab={most_words}" if most_words else "")
    return RuntimeError(
        f"the vocabulary is empty: the corpus has {tokens} tokens of {distinct} distinct words, "
        f"and none is kept with {limits}"
    )
