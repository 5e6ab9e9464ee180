"""Which rows the workers exchange after each round, and which worker merges each of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from w2v.arrays import Array, Floats
from w2v.training import tuning
from w2v.weights.matrices import Matrices

ALL_ROWS = -1
"""Stands for the round before the first, and for the last, after both of which every row is due."""


def _leeway(workers: int) -> float:
    """How much longer rows may wait, and how much less their changes are damped, because there are few workers."""
    return max(tuning.FEW_RAY_WORKERS / workers, 1)


def rounds_an_epoch(tokens: int, workers: int) -> int:
    """Return the number of rounds in an epoch of `tokens` on this many `workers`. It is a power of two."""
    most = min(tuning.RAY_ROUNDS * workers**2, tuning.MOST_RAY_ROUNDS, tokens // tuning.FEWEST_RAY_ROUND_TOKENS)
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
    def of(cls, uses: Mapping[str, Array], rates: Matrices, tokens: int, workers: int) -> Exchange:
        """Return the exchange for rows with these `uses` and `rates`, in an epoch of `tokens` on `workers`."""
        rounds = rounds_an_epoch(tokens, workers)
        # A row with a high rate moves further with each use, so it is due sooner.
        moves = {name: uses[name] * np.maximum(rates.get(name, 1), 1) for name in uses}
        return cls({name: Timetable.of(array, rounds, workers) for name, array in moves.items()}, rounds, workers)

    def slacks(self, name: str, number: int, owner: int, alpha: float, rates: Matrices) -> Floats:
        """Return the slack (see `tuning.THREAD_SLACK`) of each row that `take` gives for `name`, `number` and `owner`.

        `alpha` is the round's learning rate, and `rates` are the factors on it.
        """
        rows = self._due(name, number, owner)
        factors = rates[name][rows] if name in rates else np.ones(len(rows), np.float32)
        return factors * np.float32(tuning.RAY_SLACK * _leeway(self.workers) * alpha)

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
