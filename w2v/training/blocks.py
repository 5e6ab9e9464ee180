"""Cutting a pass into the blocks that workers take."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from w2v.arrays import Tokens
from w2v.settings import Settings, window_sides

SMALLEST, LARGEST = 1 << 12, 1 << 16


class Block(NamedTuple):
    """Train on `tokens[first:end]`. The margins around that let windows reach across a cut."""

    tokens: Tokens
    first: int
    end: int
    position: int  # of tokens[0] in the pass


def block_size(tokens: int, workers: int) -> int:
    """Small enough for all the workers to finish together."""
    return LARGEST if workers == 1 else min(max(tokens // (16 * workers), SMALLEST), LARGEST)


def margin(settings: Settings) -> int:
    """Enough tokens to fill a window after heavy subsampling."""
    return min(256 + 32 * max(window_sides(settings.window)), LARGEST)


def cut(pieces: Iterable[Tokens], size: int, margin: int) -> Iterator[Block]:
    """Where the cuts fall depends on the tokens alone, not on how they came in pieces."""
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
