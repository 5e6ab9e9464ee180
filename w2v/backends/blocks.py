"""Reading one pass over a corpus, and cutting it into the blocks that workers take."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from w2v.arrays import Tokens
from w2v.corpus.epochs import Epochs
from w2v.settings import Settings
from w2v.training import tuning
from w2v.training.run import Schedule, Stage


class Block(NamedTuple):
    """The stretch of a pass that one worker takes at a time.

    Attributes:
        tokens: The tokens to train on, with a margin at each end, so that windows can reach across the cuts.
        first: Where in `tokens` training starts.
        end: Where in `tokens` it stops.
        position: The place of `tokens[0]` in the pass.
    """

    tokens: Tokens
    first: int
    end: int
    position: int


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
    """

    settings: Settings
    pieces: Iterator[Tokens]
    tokens: int
    schedule: Schedule
    parts: int

    @classmethod
    def over(cls, corpus: Epochs, settings: Settings, stage: Stage, parts: int = 1) -> Pass:
        """Start to read `corpus` for the epoch `stage`, and return the pass with these `settings` and `parts`."""
        pieces = corpus.read(stage.seed if settings.shuffle else None)
        pieces = chain(list(islice(pieces, 1)), pieces)  # a stream can estimate its length only from its first piece
        return cls(settings, pieces, corpus.tokens, stage.schedule(corpus.tokens), parts)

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


def cut(pieces: Iterable[Tokens], size: int, margin: int) -> Iterator[Block]:
    """Cut tokens into blocks. Where the cuts fall depends on the tokens alone, and not on how they came in pieces.

    Args:
        pieces: The tokens, in arrays of any length.
        size: The tokens to train on in each block but the last.
        margin: How many more tokens a block holds at each end.

    Yields:
        The blocks, in order.
    """
    held: Tokens = np.empty(0, np.uint32)
    first = position = 0

    def take() -> Block:
        nonlocal held, first, position
        end = min(first + size, len(held))
        block = Block(held[: end + margin], first, end, position)
        done = max(end - margin, 0)
        held, first, position = held[done:], end - done, position + done
        return block

    for piece in pieces:
        held = np.concatenate([held, piece]) if len(held) else piece
        while len(held) >= first + size + margin:
            yield take()
    while len(held) > first:
        yield take()
