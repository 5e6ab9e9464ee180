"""What runs on a worker: its share of the corpus, and its copy of the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Floats
from w2v.corpus.census import Census
from w2v.corpus.epochs import Stored
from w2v.corpus.source import Reading, Source
from w2v.corpus.text_files import TextFiles
from w2v.distributed.exchange import SLACK, Timetable
from w2v.distributed.shares import Span
from w2v.settings import Settings
from w2v.training.network import Tables, network
from w2v.training.outputs import Outputs
from w2v.training.passes import Pass
from w2v.training.run import Run, Tally

Rows = dict[str, Floats]
"""Some or all rows of each matrix, by its name."""


@dataclass
class Start:
    """The model as an epoch begins."""

    settings: Settings
    weights: Rows
    locks: Any
    counts: Counts
    tree: Array | None
    timetables: dict[str, Timetable]
    run: Run
    earlier_epochs: int


class Replica:
    """Nothing but the encoded share lasts beyond an epoch, so a new replica can take a dead one's place."""

    def __init__(self, share: list[Span], reading: Reading, number: int, workers: int) -> None:
        self._share, self._reading, self._number, self._workers = share, reading, number, workers
        self._census: Census | None = None
        self._encoded: Stored | None = None

    def _source(self) -> Source:
        return TextFiles([span.to_read() for span in self._share], self._reading)

    def check_files(self) -> None:
        self._source()

    def take_census(self, count: Callable[[Source], Census]) -> Census:
        census = self._census = count(self._source())
        return Census(census.words, census.tokens, census.sentences)

    def tokens(self) -> int | None:
        """None until the share is encoded."""
        return None if self._encoded is None else self._encoded.tokens

    def encode(self, rows: Mapping[Any, int]) -> int:
        census, self._census = self._census, None
        if census is None or census.encoded is None:
            self._encoded = Stored.encode(self._source(), rows)
        else:
            self._encoded = Stored.from_census(census, census.words.look_up(rows))
        return self._encoded.tokens

    def begin(self, start: Start) -> None:
        assert self._encoded is not None
        self._weights = weights = {name: np.array(matrix) for name, matrix in start.weights.items()}
        self._timetables, self._rounds = start.timetables, len(start.timetables["vectors"].due)
        self._owned = self._take(-1, self._number)  # as they were when last merged
        settings, tokens = start.settings, self._encoded.tokens
        outputs = Outputs([], weights.get("syn1neg"), weights.get("syn1"), start.tree)
        tables = Tables(start.counts, settings.sample, settings.ns_exponent, start.tree)
        self._schedule = start.run.schedule(settings.seed, start.earlier_epochs, tokens, self._number)
        trained = network(settings, weights["vectors"], start.locks, outputs, tables)
        self._pass = Pass(trained, settings, self._encoded.read(), tokens, self._schedule, self._rounds)

    def _take(self, number: int, owner: int) -> Rows:
        return {
            name: matrix.take(self._timetables[name].rows(number, owner, self._workers), axis=0)
            for name, matrix in self._weights.items()
        }

    def train(self, number: int, *merged: Rows) -> tuple[Tally | Rows, ...]:
        """Take each owner's rows from the round before, and train. Returns the tally, then the rows for each owner."""
        for owner, rows in enumerate(merged):
            for name, matrix in self._weights.items():
                matrix[self._timetables[name].rows(number - 1, owner, self._workers)] = rows[name]
        return self._pass.train(), *(self._take(number, owner) for owner in range(self._workers))

    def merge(self, number: int, first: Rows, *others: Rows) -> Rows:
        """Make one of every worker's copy of the rows that this one owns."""
        alpha = self._schedule.alpha_at(self._schedule.last_position * number // self._rounds)
        merged = {name: np.array(rows) for name, rows in first.items()}
        for name, rows in merged.items():
            base = self._owned[name][: len(rows)]
            for other in others:
                _core.merge_rows(rows, other[name], base, SLACK * alpha)
            base[:] = rows
        return merged
