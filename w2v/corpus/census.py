"""Counting a corpus, and keeping its tokens in the same pass."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from w2v import _core
from w2v.corpus.source import Piece, Source
from w2v.corpus.spool import Spool

Survivors = Callable[[_core.WordTable, int], NDArray[np.bool_]]
"""Which words of a table stay, given the least count."""


@dataclass
class Census:
    words: _core.WordTable = field(default_factory=_core.WordTable)
    tokens: int = 0
    sentences: int = 0
    encoded: Spool | None = None  # the tokens, numbered by `words`


def take_census(source: Source, keep_tokens: bool = False, bound: tuple[int, Survivors] | None = None) -> Census:
    """`bound` is the most words to hold, and which stay. Dropping words on the way means that no tokens are kept."""
    if bound:
        return _take_bounded_census(source, _Bound(*bound))
    census = Census(encoded=Spool() if keep_tokens else None)
    for piece in source.pieces():
        ids = census.words.absorb(piece.words)
        if census.encoded is not None:
            _core.translate(piece.tokens, ids)
            census.encoded.append(piece.tokens)
        _tally(census, piece)
    return census


class _Bound:
    """Whenever there are over `most_words`, drops the words under a least count that rises each time."""

    def __init__(self, most_words: int, survivors: Survivors) -> None:
        self._most_words, self._survivors, self._least, self.limit = most_words, survivors, 2, most_words

    def enforce(self, census: Census) -> None:
        if len(census.words) <= self.limit:
            return
        full, census.words = census.words, _core.WordTable()
        highest = full.counts().max()
        while (chosen := self._survivors(full, self._least)).sum() > self._most_words and self._least <= highest:
            self._least += 1
        census.words.absorb(full, chosen)
        self._least += 1
        if len(census.words) > self._most_words:  # a trim rule insists on them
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
    """The census of a corpus, from those of its parts in order."""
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
