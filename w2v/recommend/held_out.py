"""Setting aside the ends of sessions, and finding how high their items are ranked."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Key, Tokens
from w2v.recommend.signals import Catalogue

MISSED = np.iinfo(np.int64).max
"""The rank of an item that could not be recommended at all."""
_MOST_CASES = 5000
"""This many fix the ten weights well, and give a recall to within half a point."""
_EVENTS_A_CASE = 20
"""At most one event in this many is held out, so that the model without them is much like the one with them."""
_EVENTS_A_SESSIONS_CASE = 10
"""A long session gives its last tenth, so that a few long sessions yield enough cases too."""


class Cases(NamedTuple):
    """Items to predict.

    Attributes:
        histories: For each case, the rows of the known items that came before.
        answers: For each case, the row of the item that came next, or -1 if it is unknown.
    """

    histories: list[list[int]]
    answers: Counts

    @classmethod
    def of(cls, sessions: list[list[Key]], catalogue: Catalogue) -> Cases:
        """Return a case for the last item of each of `sessions`, in the rows of `catalogue`."""
        answers = [next(iter(catalogue.known_rows(session[-1:])), -1) for session in sessions]
        return cls([catalogue.known_rows(session[:-1]) for session in sessions], np.array(answers, np.int64))


def hold_out(words: _core.WordTable, tokens: Tokens, seed: int, longest: int) -> tuple[Tokens, list[list[Key]]]:
    """Take the last items of some sessions out of a corpus.

    Args:
        words: The table that numbers the tokens.
        tokens: The corpus.
        seed: What decides which sessions are chosen.
        longest: The most items to give as a history.

    Returns:
        The tokens that are left, and for each item taken, a list of the items before it that ends with the item itself.
    """
    ends = np.flatnonzero(tokens & _core.ENDS_SENTENCE) + 1
    lengths = np.diff(ends, prepend=0)
    chosen = np.random.default_rng(seed).permutation(np.flatnonzero(lengths > 1))
    budget = min(len(tokens) // _EVENTS_A_CASE, _MOST_CASES)
    taken = (lengths[chosen] // _EVENTS_A_SESSIONS_CASE).clip(1, max(budget, 1))
    rest, kept, cases = tokens.copy(), np.ones(len(tokens), bool), []
    for session, count in zip(chosen[taken.cumsum() <= budget].tolist(), taken.tolist(), strict=False):
        start, end = ends[session] - lengths[session], ends[session]
        kept[end - count : end] = False
        rest[end - count - 1] |= _core.ENDS_SENTENCE
        cases += [words.keys(tokens[max(start, at - longest) : at + 1] >> 1) for at in range(end - count, end)]
    return rest[kept], cases


def ranks(catalogue: Catalogue, cases: Cases, weights: Array, repeats: bool) -> Counts:
    """Find where the answers would stand in the lists of recommendations.

    Args:
        catalogue: The items.
        cases: What to predict.
        weights: As for `Catalogue.query`.
        repeats: Whether a history's own items can be recommended.

    Returns:
        Two rows, with each case's rank from 0, or `MISSED`: by the recommender, and by popularity alone.
    """
    found = np.full((2, len(cases.answers)), MISSED)
    lines = chain.from_iterable(catalogue.scores(cases.histories, weights, repeats))
    for at, (line, history, answer) in enumerate(zip(lines, cases.histories, cases.answers.tolist(), strict=True)):
        if answer >= 0 and (score := line[answer]) > -np.inf:
            found[0, at] = np.count_nonzero(line[:answer] >= score) + np.count_nonzero(line[answer:] > score)
            found[1, at] = answer - (0 if repeats else len({row for row in history if row < answer}))
    return found


def summary(found: Counts, topn: int) -> dict[str, float]:
    """Return recall and NDCG in lists of `topn`, for the ranks that `ranks` has `found`."""
    hits = found < topn
    recall, ndcg = hits.mean(axis=1).tolist(), (hits / np.log2(found + 2.0)).mean(axis=1).tolist()
    popularity = {"popularity_recall": recall[1], "popularity_ndcg": ndcg[1]}
    return {"recall": recall[0], "ndcg": ndcg[0], **popularity, "cases": found.shape[1]}
