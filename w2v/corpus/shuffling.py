"""Reading a corpus in a new order for each epoch, with bounded memory.

There are two levels. A stored corpus is read in long runs, which a disk delivers quickly, and the runs come in a random
order. Then the tokens pass through a buffer, within which short stretches are put in a random order. Both levels move
whole sentences only. The order follows from the seed and the tokens, and not from how those came in pieces.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from w2v import _core
from w2v.arrays import Tokens
from w2v.corpus.spool import Spool

_RUNS = 1024
"""A corpus is divided into about this many runs, within the limits below."""
_SHORTEST_RUN, _LONGEST_RUN = 1 << 14, 1 << 17
"""Tokens. The longest is half a megabyte, so that a buffer still holds eight runs."""
_BUFFER = 1 << 20
"""Tokens."""
_PIECE = 1 << 16
"""A stored corpus leaves its buffer about this many tokens at a time, so that no second copy of the buffer is held."""
_STRETCHES = 4096
"""A buffer is cut into about this many stretches. So a small corpus is shuffled sentence by sentence."""
_LOOK_AHEAD = 1 << 10
"""The tokens that are read beyond a run, in the hope that its last sentence ends there."""


def shuffled_store(tokens: Spool, count: int, seed: int) -> Iterator[Tokens]:
    """Yield the `count` tokens that a spool of `tokens` holds, in the order that follows from `seed`."""
    run = min(max(count // _RUNS, _SHORTEST_RUN), _LONGEST_RUN)
    # A corpus that fits in one buffer is a single run, which saves a small `train` call some microseconds.
    order = [0] if count <= _BUFFER else np.argsort(np.random.PCG64(seed).random_raw(-(-count // run)), kind="stable")
    run = run if count > _BUFFER else count
    buffers = _Buffers(min(_BUFFER, count + 1), _PIECE, seed)
    for number in order:
        for piece in _run(tokens, int(number) * run, run):
            yield from buffers.add(piece)
    yield from buffers.take()


def shuffled_stream(pieces: Iterable[Tokens], seed: int) -> Iterator[Tokens]:
    """Yield the tokens of `pieces`, which can only be read in order, shuffled within a buffer by `seed`.

    Reading them may be slow. So while one buffer fills, the one before it is handed on at the same pace, which keeps
    the workers busy.
    """
    filling, ready, done = _Buffers(_BUFFER, _BUFFER, seed), np.empty(0, np.uint32), 0
    for piece in pieces:
        yield ready[done : done + len(piece)]
        done += len(piece)
        for full in filling.add(piece):
            yield ready[done:]
            ready, done = full, 0
    yield ready[done:]
    yield from filling.take()


def _run(tokens: Spool, first: int, length: int) -> Iterator[Tokens]:
    """The sentences that start among `length` tokens from `first` on. The last may reach far beyond those."""
    before = min(first, 1)  # the token before the run tells whether a sentence starts with the run
    piece = tokens.items(first - before, before + length + _LOOK_AHEAD)
    start, least = _core.next_sentence(piece, 0) if first else 0, before + length
    if first and not 0 < start < least:
        return
    position = first - before
    while len(piece) and not (end := _core.next_sentence(piece, max(least - 1, 0))):
        yield piece[start:]
        position += len(piece)
        piece, start, least = tokens.items(position, _SHORTEST_RUN), 0, 0
    if len(piece):
        yield piece[start:end]


class _Buffers:
    """Gathers tokens, and gives them back shuffled in pieces of about `piece`, whenever there are `size` of them."""

    def __init__(self, size: int, piece: int, seed: int) -> None:
        self._tokens, self._piece, self._seed = np.empty(size, np.uint32), piece, seed
        self._held, self._in_sentence = 0, False

    def add(self, piece: Tokens) -> Iterator[Tokens]:
        """Take in `piece`, and yield the tokens of each buffer that it fills."""
        while len(piece):
            room = self._tokens[self._held : self._held + len(piece)]
            room[:], piece = piece[: len(room)], piece[len(room) :]
            self._held += len(room)
            if self._held == len(self._tokens):
                yield from self.take()

    def take(self) -> Iterator[Tokens]:
        """Yield the tokens gathered so far, shuffled, and start on the next buffer."""
        tokens, self._held = self._tokens[: self._held], 0
        stretches = _core.shuffle(tokens, self._in_sentence, len(tokens) // _STRETCHES + 1, self._seed)
        self._in_sentence = _core.count_sentences(tokens[-1:]) == 0
        self._seed = (self._seed + 1) % 2**64
        step = -(-len(stretches) * self._piece // max(len(tokens), 1))
        for first in range(0, len(stretches), step):
            yield _core.join_stretches(tokens, stretches[first : first + step])
