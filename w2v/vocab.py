"""Which of the counted words make the vocabulary, and in what order."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2v import _core
from w2v.arrays import Counts, Tokens
from w2v.corpus.census import Census
from w2v.corpus.fit import mistyped_token
from w2v.settings import Settings

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
"""What a trim rule answers; the same numbers as in `gensim.utils`."""
NULL_WORD = "\0"

TrimRule = Callable[[Any, int, int], int | None]
"""A function from a word, its count and `min_count` to one of the three rules."""


class Vocabulary(NamedTuple):
    """The words of a model.

    Attributes:
        keys: The words, in the order of their rows.
        counts: How often each was seen.
    """

    keys: list[Any]
    counts: Counts


class Choice(NamedTuple):
    """What a counted corpus adds to a vocabulary.

    Attributes:
        new_keys: The words to add, in the order of their rows.
        counts: The counts of the whole vocabulary, with the corpus's added and the new words at the end.
        rows: The row of each of the corpus's distinct words, or `UNKNOWN` for one that is left out.
        least_count: The count that a word needed: `min_count`, or more because of `max_final_vocab`.
    """

    new_keys: list[Any]
    counts: Counts
    rows: Tokens
    least_count: int

    @property
    def leaves_words_out(self) -> bool:
        """Whether any of the corpus's words is not in the vocabulary."""
        return bool((self.rows == _core.UNKNOWN).any())


def choose(
    census: Census,
    settings: Settings,
    trim_rule: TrimRule | None,
    earlier: tuple[Mapping[Any, int], Counts] | None = None,
) -> Choice:
    """Choose the words of a new vocabulary, or those to add to an earlier one.

    Args:
        census: The counts of a corpus. With `null_word`, that word is added to them.
        settings: The model's settings.
        trim_rule: What may overrule `min_count` for each word.
        earlier: The row of each word in the vocabulary to add to, and its counts. None starts a new one.

    Returns:
        The choice.

    Raises:
        RuntimeError: A new vocabulary would be empty.
        ValueError: The corpus has a number as an int and the earlier vocabulary has it as a str, or the reverse.
    """
    words = census.words
    least = _least_count(words.counts(), settings.min_count, settings.max_final_vocab)
    chosen = survivors(words, least, trim_rule)
    if earlier is None:
        if not chosen.any():
            raise _empty_vocabulary(words, census.tokens, settings)
        if settings.null_word and words.add_counts([(NULL_WORD, 1)])[0] == len(chosen):
            chosen = np.append(chosen, True)
        rows, old_counts = np.full(len(words), _core.UNKNOWN, np.uint32), np.empty(0, np.int64)
    else:
        rows, old_counts = words.look_up(earlier[0]), earlier[1]
        if mistyped := mistyped_token(words, rows, earlier[0]):
            raise ValueError(mistyped)
    seen, known = words.counts(), rows != _core.UNKNOWN
    new = np.flatnonzero(chosen & ~known)
    if settings.sorted_vocab and earlier is None:
        new = new[falling_order(seen[new])]
    counts = np.concatenate([old_counts, seen[new]])
    counts[rows[known]] += seen[known]
    rows[new] = len(old_counts) + np.arange(len(new))
    return Choice(words.keys(new), counts, rows, least)


def survivors(words: _core.WordTable, min_count: int, trim_rule: TrimRule | None) -> NDArray[np.bool_]:
    """Return a flag for each of `words`, which is true if it reaches `min_count` or if `trim_rule` keeps it."""
    counts = words.counts()
    frequent = counts >= min_count
    if trim_rule is None:
        return frequent
    pairs = zip(words.keys(), counts.tolist(), strict=True)
    answers = np.array([trim_rule(key, count, min_count) or RULE_DEFAULT for key, count in pairs])
    return (answers == RULE_KEEP) | (frequent & (answers != RULE_DISCARD))


def _least_count(counts: Counts, min_count: int, most_words: int | None) -> int:
    """`min_count`, raised until at most `most_words` reach it. Words of equal count stay or go together."""
    if most_words is None or most_words >= len(counts):
        return min_count
    return max(min_count, int(-np.partition(-counts, most_words)[most_words]) + 1)


def falling_order(counts: Counts) -> Counts:
    """Return the rows in order of falling `counts`. Among equal counts the later row comes first, as in gensim."""
    return np.argsort(counts, kind="stable")[::-1]


def _empty_vocabulary(words: _core.WordTable, tokens: int, settings: Settings) -> RuntimeError:
    most_words = f" and max_final_vocab={settings.max_final_vocab}" if settings.max_final_vocab else ""
    return RuntimeError(
        f"the vocabulary is empty: the corpus has {tokens} tokens of {len(words)} distinct words, "
        f"and none is kept with min_count={settings.min_count}{most_words}"
    )
