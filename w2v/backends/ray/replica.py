"""What runs on a Ray worker: its share of the corpus, and its copy of the weights."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from w2v import _core
from w2v.arrays import Tokens, aligned_zeros
from w2v.backends.blocks import Pass
from w2v.backends.local import in_parts
from w2v.backends.ray.exchange import Exchange
from w2v.backends.ray.shares import Share, Turns
from w2v.corpus.census import Census
from w2v.corpus.epochs import Stored
from w2v.corpus.fit import Findings, FitCheck
from w2v.corpus.inputs import open_source
from w2v.corpus.numbered import Numbered
from w2v.corpus.source import Reading, Source
from w2v.corpus.spool import Spool
from w2v.machine import simd
from w2v.training.run import Stage, Tally
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices


class Start(NamedTuple):
    """All that a replica needs to begin an epoch, apart from the weights.

    Attributes:
        spec: What to compute.
        stage: The epoch's seed and learning rates.
        exchange: Which rows to exchange after each round.
        shapes: The shape of each matrix, by name.
    """

    spec: Spec
    stage: Stage
    exchange: Exchange
    shapes: dict[str, tuple[int, ...]]


class Restarted(Exception):
    """A call in the middle of an epoch reached a replica that has taken a dead one's place."""


class Replica:
    """One Ray actor. Nothing but its encoded share lasts beyond an epoch, so a new one can take a dead one's place.

    Args:
        share: Its part of the corpus.
        reading: How to read that.
        number: Its place among the replicas, from 0.
    """

    def __init__(self, share: Share, reading: Reading, number: int) -> None:
        self._share, self._reading, self._number = share, reading, number
        self._matrices: Matrices = {}
        self._census: Census | None = None
        self._encoded: Stored | None = None
        self._findings: Findings | None = None
        self._renewed: tuple[Numbered, Tokens] | None = None  # a share that differs by epoch, and its words' rows

    def _source(self) -> Source:
        if isinstance(self._share, Turns):
            return open_source(self._share, None, self._reading)
        return open_source(None, [extent.to_read() for extent in self._share], self._reading)

    def check_files(self) -> None:
        """Raise an error if this node lacks a file of the share, or has another file under its name."""
        self._source()

    def take_census(self, count: Callable[[Source], Census]) -> Census:
        """Count the share with the function `count`, and return the counts. Any tokens that it keeps stay here."""
        census = self._census = count(self._source())
        return Census(census.words, census.tokens, census.sentences)

    def findings(self) -> Findings | None:
        """Return what `encode` returned, or None if this replica has not encoded its share."""
        return self._findings

    def encode(self, rows: Mapping[Any, int]) -> Findings:
        """Number the share's tokens by `rows`, the vocabulary. Return its length, and how well it fits."""
        census, self._census = self._census, None
        check = FitCheck(rows, trained=True, counted=0)  # the driver gives the verdict, on all shares together
        if census is None or census.encoded is None:
            self._encoded = Stored.encode(self._source(), rows, check)
        else:
            self._encoded = Stored.from_census(self._source(), census, census.words.look_up(rows), check)
        if isinstance(source := self._source(), Numbered) and source.changes:
            self._renewed = source, source.words.look_up(rows)
        self._findings = check.findings
        return self._findings

    def begin(self, start: Start, owned: Matrices) -> Matrices:
        """Prepare for an epoch.

        Args:
            start: The description of the epoch.
            owned: The rows that this replica owns, as the driver has them.

        Returns:
            The same rows, so that the other replicas fetch them from here and not from the driver.
        """
        if self._encoded is None:
            raise Restarted
        if self._renewed:  # they are stored, because the rounds must know the exact length of the pass
            source, rows_of_words = self._renewed
            spool, count = Spool(), 0
            for tokens in source.of_epoch(start.stage.earlier_epochs).in_rows(rows_of_words):
                spool.append(tokens)
                count += len(tokens)
            self._encoded = Stored(spool, count)
        settings, self._rates, self._exchange = start.spec.settings, start.spec.rates, start.exchange
        self._last_merged = {name: np.array(rows) for name, rows in owned.items()}
        if {name: matrix.shape for name, matrix in self._matrices.items()} != start.shapes:
            self._matrices = {name: aligned_zeros(shape) for name, shape in start.shapes.items()}
        reading = Pass.over(self._encoded, settings, start.stage._replace(share=self._number), start.exchange.rounds)
        self._schedule = reading.schedule
        self._train_part = in_parts(start.spec, self._matrices, reading)
        return owned

    def train(self, number: int, *merged: Matrices) -> tuple[Tally | Matrices, ...]:
        """Train for one round.

        Args:
            number: The round.
            merged: From each owner, the rows that it merged after the round before.

        Returns:
            The round's tally, and then for each owner this replica's copy of its rows that are due.
        """
        if not self._matrices:
            raise Restarted
        for owner, rows in enumerate(merged):
            self._exchange.put(self._matrices, number - 1, owner, rows)
        tally = self._train_part(lambda tokens: None)
        return tally, *(self._exchange.take(self._matrices, number, owner) for owner in range(len(merged)))

    def merge(self, number: int, first: Matrices, *others: Matrices) -> Matrices:
        """Merge the rows that this replica owns, after round `number`, and return them.

        `first` and `others` are the copies that each replica has of those rows, in the order of the replicas.
        """
        if not self._matrices:
            raise Restarted
        alpha = self._schedule.alpha_at(self._schedule.last_position * number // self._exchange.rounds)
        merged = {name: np.array(rows) for name, rows in first.items()}
        for name, rows in merged.items():
            base = self._last_merged[name][: len(rows)]
            slacks = self._exchange.slacks(name, number, self._number, alpha, self._rates)
            for other in others:
                _core.merge_rows(simd(), rows, other[name], base, slacks)
            base[:] = rows
        return merged
