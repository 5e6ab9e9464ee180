"""Reading a corpus in a new order for each epoch, with bounded memory.

There are two levels. A stored corpus is read in long runs, which a disk delivers quickly, and the runs come in a random
order. Then the tokens pass through a buffer, within which short stretches are put in a random order. Both levels move
whole sentences only. The order follows from the seed and the tokens, and not from how those came in pieces.
"""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from w2v import _core
from w2v.arrays import Counts, Tokens
from w2v.corpus.spool import Spool

_RUNS = 4096
"""A corpus is divided into about this many runs, within the limits below."""
_SHORTEST_RUN, _LONGEST_RUN = 1 << 12, 1 << 17
"""Tokens. The longest is half a megabyte, so that a buffer still holds eight runs."""
_BUFFER = 1 << 20
"""Tokens."""
_STRETCHES = 18_000
"""A buffer is cut into about this many stretches. So a small corpus is shuffled sentence by sentence."""
_COARSE_STRETCHES, _LONGEST_STRETCH = 1 << 15, 1 << 9
"""A coarse shuffle has longer stretches, if the corpus still has the first number of them, up to the second in tokens.

A rare word's row is then often still in the cache when the word comes up again.
"""
_LOOK_AHEAD = 1 << 8
"""The tokens that are read at a time in search of the end of a sentence."""


class Buffer:
    """Tokens in a shuffled order. Nothing is read or copied until a slice is taken, which any thread may do.

    So the workers share that work, and the thread that hands out the blocks does not hold them up.

    Args:
        length: The number of tokens.
        read: Returns them in their own order, and whether their first sentence began before them.
        seed: What the new order follows from.
        least: The fewest tokens in a stretch.
    """

    def __init__(self, length: int, read: Callable[[], tuple[Tokens, bool]], seed: int, least: int = 1) -> None:
        self._length, self._read, self._seed = length, read, seed % 2**64
        self._least = max(length // _STRETCHES + 1, least)
        self._lock = threading.Lock()
        self._shuffled: tuple[Tokens, Tokens] | None = None

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice, /) -> Tokens:
        with self._lock:
            if self._shuffled is None:
                tokens, begun = self._read()
                self._shuffled = tokens, _core.shuffle(tokens, begun, self._least, self._seed)
        first, end, _ = part.indices(self._length)
        return _core.join_stretches(*self._shuffled, first, max(first, end))


class Runs:
    """A stored corpus, divided into runs of whole sentences.

    Args:
        tokens: The corpus.
        count: How many tokens it has.
    """

    def __init__(self, tokens: Spool, count: int) -> None:
        self._tokens, self._count, starts = tokens, count, [0]
        run = min(max(count // _RUNS, _SHORTEST_RUN), _LONGEST_RUN)
        while starts[-1] < count:  # a corpus that fits in one buffer is a single run
            starts.append(count if count <= _BUFFER else self._next_sentence((starts[-1] // run + 1) * run))
        self._bounds = np.array(starts, np.int64)
        self._spare: list[Tokens] = []

    def _next_sentence(self, place: int) -> int:
        """Where the first sentence starts from `place` on, or the end of the corpus."""
        for first in range(place - 1, self._count, _LOOK_AHEAD):
            if end := _core.next_sentence(self._tokens.items(first, _LOOK_AHEAD), 0):
                return first + end
        return self._count

    def shuffled(self, seed: int, coarse: bool = False) -> Iterator[Buffer]:
        """Yield the whole corpus in the order that follows from `seed`. If `coarse`, a long one is cut less often."""
        if self._count <= _BUFFER:  # this saves a small `train` call some microseconds
            yield Buffer(self._count, lambda: (self._tokens.items(0, self._count), False), seed)
            return
        order = np.argsort(np.random.PCG64(seed).random_raw(len(self._bounds) - 1), kind="stable")
        ends, lengths = self._bounds[order + 1], np.diff(self._bounds)[order]
        places = lengths.cumsum()  # where each run ends in the new order
        least = min(self._count // _COARSE_STRETCHES, _LONGEST_STRETCH) if coarse else 1
        for number, first in enumerate(range(0, self._count, _BUFFER)):
            end = min(first + _BUFFER, self._count)
            runs = slice(places.searchsorted(first, "right"), places.searchsorted(end) + 1)
            bounds = np.append(first, np.minimum(places[runs], end))
            starts = ends[runs] - places[runs] + bounds[:-1]
            yield self._buffer(starts, np.diff(bounds), seed + number, least)

    def _buffer(self, starts: Counts, lengths: Counts, seed: int, least: int) -> Buffer:
        # Memory is used again, because the C library would keep a freed buffer for each thread that ever made one.
        room = self._spare.pop() if self._spare else np.empty(_BUFFER, np.uint32)
        buffer = Buffer(int(lengths.sum()), partial(self._read, starts, lengths, room), seed, least)
        weakref.finalize(buffer, self._spare.append, room)
        return buffer

    def _read(self, starts: Counts, lengths: Counts, room: Tokens) -> tuple[Tokens, bool]:
        begun = starts[0] > 0 and not self._tokens.items(starts[0] - 1, 1)[0] & _core.ENDS_SENTENCE
        return self._tokens.gather(starts.tolist(), lengths.tolist(), room), bool(begun)


def shuffled_stream(pieces: Iterable[Tokens], seed: int) -> Iterator[Tokens]:
    """Yield the tokens of `pieces`, which can only be read in order, shuffled within a buffer by `seed`.

    Reading them may be slow. So while one buffer fills, the one before it is handed on at the same pace, which keeps
    the workers busy.
    """
    filling, held, begun = np.empty(_BUFFER, np.uint32), 0, False
    ready: Tokens = np.empty(0, np.uint32)

    def shuffled() -> Tokens:
        return Buffer(held, lambda: (filling[:held], begun), seed)[:]

    for piece in pieces:
        yield ready[: len(piece)]
        ready = ready[len(piece) :]
        while len(piece):
            room = filling[held : held + len(piece)]
            room[:], piece, held = piece[: len(room)], piece[len(room) :], held + len(room)
            if held == _BUFFER:
                yield ready
                ready = shuffled()
                held, begun, seed = 0, not filling[-1] & _core.ENDS_SENTENCE, seed + 1
    yield ready
    yield shuffled()
