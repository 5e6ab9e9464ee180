"""Counting a corpus, and keeping its tokens in the same pass."""

from collections.abc import Callable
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


def take_census(source: Source, keep_tokens: bool = False) -> Census:
    census = Census(encoded=Spool() if keep_tokens else None)
    for piece in source.pieces():
        ids = census.words.absorb(piece.words)
        if census.encoded is not None:
            _core.translate(piece.tokens, ids)
            census.encoded.append(piece.tokens)
        _tally(census, piece)
    return census


def take_bounded_census(source: Source, most_words: int, survivors: Survivors) -> Census:
    """Whenever there are over `most_words`, drop the words under a least count that rises each time."""
    census, least, limit = Census(), 2, most_words
    for piece in source.pieces():
        done = 0
        while done < len(piece.tokens):
            done += census.words.count_until(piece.words, piece.tokens[done:], limit)
            if len(census.words) > limit:
                full, census.words = census.words, _core.WordTable()
                while (chosen := survivors(full, least)).sum() > most_words and least <= full.counts().max():
                    least += 1
                census.words.absorb(full, chosen)
                least += 1
                if len(census.words) > most_words:  # a trim rule insists on them
                    limit = 2 * len(census.words)
        _tally(census, piece)
    return census


def _tally(census: Census, piece: Piece) -> None:
    census.tokens += len(piece.tokens)
    census.sentences += piece.sentences
