"""Training on one pass over tokens, in whichever way the settings ask."""

import math
from collections.abc import Iterable
from functools import partial
from itertools import islice

from w2v import _core
from w2v.arrays import Tokens
from w2v.settings import Settings
from w2v.training import blocks
from w2v.training.rounds import round_size, train_in_rounds
from w2v.training.run import Advance, Schedule, Tally
from w2v.training.threads import new_worker, train_freely

FEWEST_BLOCKS = 4
"""A free worker's blocks in a pass. With fewer, some would still train at a high rate as the pass ends."""


class Pass:
    """`pieces` hold about `tokens`. With several `parts` they hold just that, and `train` does one a call."""

    def __init__(
        self,
        network: _core.Network,
        settings: Settings,
        pieces: Iterable[Tokens],
        tokens: int,
        schedule: Schedule,
        parts: int = 1,
    ) -> None:
        self._network, self._schedule = network, schedule
        part = max(math.ceil(tokens / parts), 1)
        size = blocks.block_size(part, settings.workers)
        self._workers = min(settings.workers, math.ceil(part / size))
        if not settings.deterministic:
            self._workers = min(self._workers, math.ceil(max(tokens, 1) / (size * FEWEST_BLOCKS)))
        self._hire = partial(new_worker, network, settings, self._workers, tokens)
        self._in_rounds = settings.deterministic and self._workers > 1
        size = round_size(tokens, self._workers) if self._in_rounds else size
        self._blocks_a_part = math.ceil(part / size) if parts > 1 else None
        size = math.ceil(part / self._blocks_a_part) if self._blocks_a_part else size
        self._blocks = blocks.cut(pieces, size, blocks.margin(settings))

    def train(self, advance: Advance = lambda tokens: None) -> Tally:
        part = islice(self._blocks, self._blocks_a_part)
        if self._in_rounds:
            return train_in_rounds(self._network, self._workers, part, self._schedule, advance)
        return train_freely(self._hire, self._workers, part, self._schedule, advance)
