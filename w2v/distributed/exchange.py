"""Which rows the workers exchange after each round, and who merges them."""

import math
from dataclasses import dataclass

import numpy as np

from w2v.arrays import Array, Counts

MOST_ROUNDS = 64
FEWEST_TOKENS = 4096  # of all the workers in a round
UNSEEN = 16
"""How often a word may occur, on all workers together, before its row is exchanged."""
SLACK = 50
"""That of csrc/merge.h, in units of alpha. In rounds this long, braking costs more than swinging does."""


def rounds_an_epoch(tokens: int) -> int:
    return min(MOST_ROUNDS, 2 ** int(math.log2(max(tokens / FEWEST_TOKENS, 1))))


@dataclass(frozen=True)
class Timetable:
    """For one matrix. A row's period is a power of two, so each round's rows are a prefix of `order`."""

    order: Array
    due: list[int]  # the length of that prefix after each round

    @classmethod
    def of(cls, occurrences: Array, rounds: int) -> "Timetable":
        """`occurrences` are each row's in an epoch. All rows are due after the last round."""
        order = np.argsort(-occurrences, kind="stable").astype(np.uint32)
        periods = [done & -done for done in range(1, rounds)]
        due = {period: int((occurrences * (2 * period / rounds) > UNSEEN).sum()) for period in set(periods)}
        return cls(order, [*(due[period] for period in periods), len(order)])

    def rows(self, number: int, owner: int, workers: int) -> Counts:
        """Those that `owner` merges after the round of this number, where -1 is the last."""
        return self.order[owner : self.due[number] : workers]
