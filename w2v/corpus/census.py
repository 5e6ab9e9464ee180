"""Counting a corpus, and keeping its tokens in the same pass."""

import sys
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from w2v import _core
from w2v.corpus.source import Piece, Source
from w2v.corpus.spool import Spool
from w2v.parallel import ordered_map

Survivors = Callable[[_core.WordTable, int], NDArray[np.bool_]]
"""A function from a word table and a least count to a flag for each word, which is true if the word stays."""


@dataclass
class Census:
    """The result of counting a corpus.

    Attributes:
        words: The distinct words with their counts, in order of first sight.
        tokens: The number of tokens read.
        sentences: The number of sentences read.
        encoded: The tokens, numbered by `words`, if they were kept.
    """

    words: _core.WordTable = field(default_factory=_core.WordTable)
    tokens: int = 0
    sentences: int = 0
    encoded: Spool | None = None


def take_census(source: Source, keep_tokens: bool = False, bound: tuple[int, Survivors] | None = None) -> Census:
    """Count a corpus in one pass.

    Args:
        source: The corpus.
        keep_tokens: Whether to keep the tokens too, so that training need not read the corpus again.
        bound: The most distinct words to hold, and the rule for which of them stay when there are more. Dropping words
            changes the numbers of the rest, so with a bound no tokens are kept.

    Returns:
        The counts.
    """
    if bound:
        return _take_bounded_census(source, _Bound(*bound))
    census = Census(encoded=Spool() if keep_tokens else None)

    def add(piece: Piece) -> None:
        ids = census.words.absorb(piece.words)
        if census.encoded is not None:
            _core.translate(piece.tokens, ids)
            census.encoded.append(piece.tokens)
        _tally(census, piece)

    # Reading the pieces and adding them up must each go in order, but the two can run side by side.
    deque(ordered_map(add, source.pieces(), workers=1), maxlen=0)
    return census


def counter(most_words: int | None, survivors: Survivors) -> Callable[..., Census]:
    """Return `take_census` with its bound made of `most_words`, which may be None for no limit, and `survivors`."""
    return partial(take_census, bound=(most_words, survivors)) if most_words else take_census


class _Bound:
    """Keeps a census to `most_words`, by dropping the words under a least count that rises at each pruning."""

    def __init__(self, most_words: int, survivors: Survivors) -> None:
        self._most_words, self._survivors, self._least, self.limit = most_words, survivors, 2, most_words

    def enforce(self, census: Census) -> None:
        """Prune the words of `census` if there are too many."""
        if len(census.words) <= self.limit:
            return
        full, census.words = census.words, _core.WordTable()
        highest = full.counts().max()
        while (chosen := self._survivors(full, self._least)).sum() > self._most_words and self._least <= highest:
            self._least += 1
        census.words.absorb(full, chosen)
        self._least += 1
        if len(census.words) > self._most_words:  # a trim rule keeps them, so pruning again at once would gain nothing
            self.limit = 2 * len(census.words)


def _take_bounded_census(source: Source, bound: _Bound) -> Census:
    census = Census()
    for piece in source.pieces():
        done = 0
        while done < len(piece.tokens):
            done += census.words.count_until(piece.words, piece.tokens[done:], bound.limit)
            bound.enforce(census)
        _tally(census, piece)
    return census


def combine(parts: Iterable[Census], most_words: int | None, survivors: Survivors) -> Census:
    """Add up the counts of a corpus that was counted in parts.

    Args:
        parts: The census of each part, in the order of the corpus.
        most_words: The most distinct words to hold, or None for no limit.
        survivors: The rule for which words stay when there are more.

    Returns:
        The census of the whole corpus, without its tokens.
    """
    census, bound = Census(), _Bound(most_words or sys.maxsize, survivors)
    for part in parts:
        census.words.absorb(part.words)
        bound.enforce(census)
        census.tokens += part.tokens
        census.sentences += part.sentences
    return census


def _tally(census: Census, piece: Piece) -> None:
    census.tokens += len(piece.tokens)
    census.sentences += piece.sentences
