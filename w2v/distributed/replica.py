"""What runs on a worker: its share of the corpus, and its copy of the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, aligned_zeros
from w2v.corpus.census import Census
from w2v.corpus.epochs import Stored
from w2v.corpus.source import Reading, Source
from w2v.corpus.text_files import TextFiles
from w2v.distributed.exchange import Exchange, Rows
from w2v.distributed.shares import Span
from w2v.machine import simd
from w2v.settings import Settings
from w2v.training.network import Tables, network
from w2v.training.outputs import Outputs
from w2v.training.passes import Pass
from w2v.training.run import Run, Tally


@dataclass
class Start:
    """All that an epoch needs but the weights."""

    settings: Settings
    locks: Any
    counts: Counts
    tree: Array | None
    exchange: Exchange
    run: Run
    earlier_epochs: int


class Restarted(Exception):
    """A call in mid-epoch reached a replica that has taken a dead one's place."""


class Replica:
    """Nothing but the encoded share lasts beyond an epoch, so a new replica can take a dead one's place."""

    def __init__(self, share: list[Span], reading: Reading, number: int) -> None:
        self._share, self._reading, self._number = share, reading, number
        self._weights: Rows = {}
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

    def begin(self, start: Start, owned: Rows) -> Rows:
        """Returns the rows that this one owns, so that the others fetch them from here and not from the driver."""
        if self._encoded is None:
            raise Restarted
        settings, tokens, self._exchange = start.settings, self._encoded.tokens, start.exchange
        self._owned = {name: np.array(rows) for name, rows in owned.items()}  # as they were when last merged
        self._weights = self._weights or {
            name: aligned_zeros((len(start.counts), settings.vector_size)) for name in owned
        }
        weights = self._weights
        outputs = Outputs([], weights.get("syn1neg"), weights.get("syn1"), start.tree)
        tables = Tables(start.counts, settings.sample, settings.ns_exponent, start.tree)
        self._schedule = start.run.schedule(settings.seed, start.earlier_epochs, tokens, self._number)
        trained = network(settings, weights["vectors"], start.locks, outputs, tables)
        self._pass = Pass(trained, settings, self._encoded.read(), tokens, self._schedule, start.exchange.rounds)
        return owned

    def train(self, number: int, *merged: Rows) -> tuple[Tally | Rows, ...]:
        """Take each owner's rows from the round before, and train. Returns the tally, then the rows for each owner."""
        if not self._weights:
            raise Restarted
        for owner, rows in enumerate(merged):
            self._exchange.put(self._weights, number - 1, owner, rows)
        return self._pass.train(), *(self._exchange.take(self._weights, number, owner) for owner in range(len(merged)))

    def merge(self, number: int, first: Rows, *others: Rows) -> Rows:
        """Make one of every worker's copy of the rows that this one owns."""
        if not self._weights:
            raise Restarted
        alpha = self._schedule.alpha_at(self._schedule.last_position * number // self._exchange.rounds)
        merged = {name: np.array(rows) for name, rows in first.items()}
        for name, rows in merged.items():
            base = self._owned[name][: len(rows)]
            for other in others:
                _core.merge_rows(simd(), rows, other[name], base, self._exchange.slack(alpha))
            base[:] = rows
        return merged
