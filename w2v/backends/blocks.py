"""Reading one pass over a corpus, and cutting it into the blocks that workers take."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from w2v import _core
from w2v.arrays import Tokens
from w2v.corpus.epochs import Epochs
from w2v.corpus.shuffling import Buffer
from w2v.settings import Settings
from w2v.training import tuning
from w2v.training.run import Schedule, Stage


@dataclass
class Block:
    """The stretch of a pass that one worker takes at a time.

    Attributes:
        parts: The slices that make up `tokens`, each with what it is a slice of.
        first: Where in `tokens` training starts.
        end: Where in `tokens` it stops.
        position: The place of `tokens[0]` in the pass.
    """

    parts: Sequence[tuple[Tokens | Buffer, slice]]
    first: int
    end: int
    position: int

    @cached_property
    def tokens(self) -> Tokens:
        """The tokens to train on, with a margin at each end, so that windows can reach across the cuts.

        They are put together when they are first asked for, so that this work falls to the worker's thread.
        """
        arrays = [whole[part] for whole, part in self.parts]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def load_into(self, worker: _core.Worker, schedule: Schedule) -> None:
        """Make this the block that `worker` trains on next, by `schedule`."""
        worker.load(self.tokens, self.first, self.end, self.position, *schedule)


@dataclass(frozen=True)
class Pass:
    """One reading of a corpus, for one epoch. Every back end reads its corpus through this.

    Ray stops several times within a pass to exchange rows, so a pass can be divided into parts of equal length.

    Attributes:
        settings: The model's settings.
        pieces: The tokens that have not been cut into blocks yet.
        tokens: How many tokens are expected. With several parts, this must be exact.
        schedule: The seed and the learning rates.
        parts: The number of parts.
        is_stored: Whether the pieces come from a store, which any thread may read.
    """

    settings: Settings
    pieces: Iterator[Tokens | Buffer]
    tokens: int
    schedule: Schedule
    parts: int
    is_stored: bool

    @classmethod
    def over(cls, corpus: Epochs, settings: Settings, stage: Stage, parts: int = 1) -> Pass:
        """Start to read `corpus` for the epoch `stage`, and return the pass with these `settings` and `parts`."""
        # CBOW waits for memory more than skip-gram does, and its scores gain little from the finest shuffle.
        pieces = corpus.shuffled(stage.seed, coarse=not settings.sg) if settings.shuffle else corpus.read()
        pieces = chain(list(islice(pieces, 1)), pieces)  # a stream can estimate its length only from its first piece
        return cls(settings, pieces, corpus.tokens, stage.schedule(corpus.tokens), parts, corpus.is_stored)

    @property
    def _part_tokens(self) -> int:
        return max(math.ceil(self.tokens / self.parts), 1)

    @property
    def block_size(self) -> int:
        """The tokens in a block that is small enough for all the workers to finish a part at about the same time."""
        if self.settings.workers == 1:
            return tuning.LARGEST_BLOCK
        size = self._part_tokens // (tuning.BLOCKS_A_WORKER * self.settings.workers)
        return min(max(size, tuning.SMALLEST_BLOCK), tuning.LARGEST_BLOCK)

    @property
    def busy_workers(self) -> int:
        """How many of the workers would get a block of `block_size` in each part."""
        return min(self.settings.workers, math.ceil(self._part_tokens / self.block_size))

    @property
    def margin(self) -> int:
        """How many tokens a block sees beyond each of its ends."""
        return min(tuning.MARGIN + tuning.MARGIN_A_WINDOW_WORD * max(self.settings.window_sides), tuning.LARGEST_BLOCK)

    def in_blocks(self, size: int) -> Callable[[], Iterator[Block]]:
        """Cut the pass into blocks of at most `size` tokens. Return a function that gives the next part's blocks."""
        blocks_a_part = None
        if self.parts > 1:
            blocks_a_part = math.ceil(self._part_tokens / size)
            size = math.ceil(self._part_tokens / blocks_a_part)
        blocks = cut(self.pieces, size, self.margin)
        return lambda: islice(blocks, blocks_a_part)


def cut(pieces: Iterable[Tokens | Buffer], size: int, margin: int) -> Iterator[Block]:
    """Cut tokens into blocks. Where the cuts fall depends on the tokens alone, and not on how they came in pieces.

    Args:
        pieces: The tokens, in arrays of any length.
        size: The tokens to train on in each block but the last.
        margin: How many more tokens a block holds at each end.

    Yields:
        The blocks, in order.
    """
    held: list[tuple[int, Tokens | Buffer]] = []  # the pieces that are still needed, each with its place in the pass
    first = total = 0

    def take() -> Block:
        nonlocal held, first
        start, end = max(first - margin, 0), min(first + size, total)
        parts = [(piece, slice(max(start - at, 0), end + margin - at)) for at, piece in held if at < end + margin]
        block = Block(parts, first - start, end - start, start)
        held, first = [(at, piece) for at, piece in held if at + len(piece) > end - margin], end
        return block

    for piece in filter(len, pieces):
        held.append((total, piece))
        total += len(piece)
        while total >= first + size + margin:
            yield take()
    while total > first:
        yield take()
