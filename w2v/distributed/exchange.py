"""Which rows the workers exchange after each round, and who merges them."""

from dataclasses import dataclass

import numpy as np

from w2v.arrays import Array, Floats

Rows = dict[str, Floats]
"""Some or all rows of each matrix, by its name."""

ROUNDS_A_WORKER, MOST_ROUNDS, FEWEST_TOKENS = 8, 64, 4096
UNSEEN = 16
"""How often a word may occur, on all workers together, before its row is due."""
MOST_MATRICES, CHEAP_ROWS = 4, 1 << 20
"""An epoch exchanges a matrix at most this many times over, unless that is under this many rows."""
SLACK = 50
"""That of csrc/merge.h, in units of alpha. In rounds this long, braking costs more than swinging does."""


def _leeway(workers: int) -> float:
    """A factor on UNSEEN and SLACK: the changes of a few workers cannot overshoot by much."""
    return max(8 / workers, 1)


def rounds_an_epoch(tokens: int, workers: int) -> int:
    """A power of two. The more workers there are, the less of the training each sees by itself."""
    return 1 << max(min(ROUNDS_A_WORKER * workers, MOST_ROUNDS, tokens // FEWEST_TOKENS).bit_length() - 1, 0)


@dataclass(frozen=True)
class Timetable:
    """For one matrix. A row's period is a power of two, so each round's rows are a prefix of `order`."""

    order: Array
    due: list[int]  # the length of that prefix after each round

    @classmethod
    def of(cls, occurrences: Array, rounds: int, workers: int) -> "Timetable":
        """`occurrences` are each row's in an epoch. All rows are due after the last round."""
        order = np.argsort(-occurrences, kind="stable").astype(np.uint32)
        negated, unseen = -occurrences[order], UNSEEN * _leeway(workers)
        periods = np.array([done & -done for done in range(1, rounds)])
        while True:
            # A row is due if it could not wait twice as long.
            due = [*np.searchsorted(negated, -unseen * rounds / (2 * periods)).tolist(), len(order)]
            if sum(due) <= max(MOST_MATRICES * len(order), CHEAP_ROWS):
                return cls(order, due)
            unseen *= 1.25


@dataclass(frozen=True)
class Exchange:
    """Each worker owns every `workers`-th row of a timetable. Rounds count from 0, and -1 stands for all rows."""

    timetables: dict[str, Timetable]
    workers: int

    @property
    def rounds(self) -> int:
        return len(self.timetables["vectors"].due)

    def slack(self, alpha: float) -> float:
        return SLACK * _leeway(self.workers) * alpha

    def _due(self, name: str, number: int, owner: int) -> Array:
        timetable = self.timetables[name]
        return timetable.order[owner : timetable.due[number] : self.workers]

    def take(self, weights: Rows, number: int, owner: int) -> Rows:
        return {name: matrix.take(self._due(name, number, owner), axis=0) for name, matrix in weights.items()}

    def put(self, weights: Rows, number: int, owner: int, rows: Rows) -> None:
        for name, matrix in weights.items():
            matrix[self._due(name, number, owner)] = rows[name]
