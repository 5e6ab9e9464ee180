"""Which rows the workers exchange after each round, and which worker merges each of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from w2v.arrays import Array
from w2v.training import tuning
from w2v.weights.matrices import Matrices

ALL_ROWS = -1
"""Stands for the round before the first, and for the last, after both of which every row is due."""


def _leeway(workers: int) -> float:
    """How much longer rows may wait, and how much less their changes are damped, because there are few workers."""
    return max(tuning.FEW_RAY_WORKERS / workers, 1)


def rounds_an_epoch(tokens: int, workers: int) -> int:
    """Return the number of rounds in an epoch of `tokens` on this many `workers`. It is a power of two."""
    most = min(tuning.RAY_ROUNDS_A_WORKER * workers, tuning.MOST_RAY_ROUNDS, tokens // tuning.FEWEST_RAY_ROUND_TOKENS)
    return 1 << max(most.bit_length() - 1, 0)


@dataclass(frozen=True)
class Timetable:
    """When each row of one matrix is due. The more a row is used, the more often: every round, every second, and so on.

    These periods are powers of two, so the rows that are due after any round are the first so many of `order`.

    Attributes:
        order: The rows, from the most used to the least.
        due: How many of them are due after each round. After the last round, all are.
    """

    order: Array
    due: list[int]

    @classmethod
    def of(cls, uses: Array, rounds: int, workers: int) -> Timetable:
        """Return the timetable for rows with these `uses` in an epoch of `rounds`, on this many `workers`."""
        order = np.argsort(-uses, kind="stable").astype(np.uint32)
        negated, unseen = -uses[order], tuning.UNSEEN_USES * _leeway(workers)
        periods = np.array([done & -done for done in range(1, rounds)])  # the longest period that ends with each round
        while True:
            # A row is due if it would be used too often in twice that period.
            due = [*np.searchsorted(negated, -unseen * rounds / (2 * periods)).tolist(), len(order)]
            if sum(due) <= max(tuning.MOST_MATRICES_EXCHANGED * len(order), tuning.CHEAP_ROWS):
                return cls(order, due)
            unseen *= tuning.UNSEEN_GROWTH


@dataclass(frozen=True)
class Exchange:
    """The exchange of all matrices in one epoch. Each worker owns every `workers`-th row of a timetable, and merges it.

    Attributes:
        timetables: The timetable of each matrix, by name.
        rounds: The number of rounds, which count from 0.
        workers: The number of workers.
    """

    timetables: dict[str, Timetable]
    rounds: int
    workers: int

    @classmethod
    def of(cls, uses: Mapping[str, Array], tokens: int, workers: int) -> Exchange:
        """Return the exchange for matrices whose rows have these `uses`, in an epoch of `tokens` on `workers`."""
        rounds = rounds_an_epoch(tokens, workers)
        distinct = {id(array): array for array in uses.values()}  # matrices with the same uses share one timetable
        made = {key: Timetable.of(array, rounds, workers) for key, array in distinct.items()}
        return cls({name: made[id(array)] for name, array in uses.items()}, rounds, workers)

    def slack(self, alpha: float) -> float:
        """Return the slack of a merge at the learning rate `alpha`. `tuning.THREAD_SLACK` explains the term."""
        return tuning.RAY_SLACK * _leeway(self.workers) * alpha

    def _due(self, name: str, number: int, owner: int) -> Array:
        timetable = self.timetables[name]
        return timetable.order[owner : timetable.due[number] : self.workers]

    def take(self, matrices: Matrices, number: int, owner: int) -> Matrices:
        """Return copies of the rows of `matrices` that are due after round `number`, and that belong to `owner`."""
        return {name: matrix.take(self._due(name, number, owner), axis=0) for name, matrix in matrices.items()}

    def put(self, matrices: Matrices, number: int, owner: int, rows: Matrices) -> None:
        """Write `rows` into `matrices`, at the places that `take` reads for the same `number` and `owner`."""
        for name, matrix in matrices.items():
            matrix[self._due(name, number, owner)] = rows[name]
