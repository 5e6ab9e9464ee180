"""The driver's side: Ray actors that count, encode and train together."""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import astuple, replace
from functools import partial
from typing import Any, TypeVar

from w2v.arrays import resized
from w2v.corpus.census import Census, combine
from w2v.corpus.source import Reading
from w2v.distributed.exchange import Exchange, Rows, Timetable, rounds_an_epoch
from w2v.distributed.replica import Replica, Restarted, Start
from w2v.distributed.shares import Span
from w2v.model import Word2Vec
from w2v.settings import Settings
from w2v.training.network import keep_chances
from w2v.training.run import Advance, Run, Tally
from w2v.training.tree import node_counts

logger = logging.getLogger(__name__)
T = TypeVar("T")

START_SECONDS = 300  # for a cluster to find room, which may mean starting a machine
MOST_ATTEMPTS = 5
_ROUNDS_AHEAD = 2  # so that workers never wait for the driver


class Crew(AbstractContextManager["Crew"]):
    def __init__(self, ray: Any, model: Word2Vec, shares: list[list[Span]], threads: int | None) -> None:
        self._ray, self._model = ray, model
        cores = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
        # The most cores that every worker can have, given that each must fit on one node.
        sizes = [each / ways for each in set(cores) for ways in range(1, len(shares) + 1) if each]
        fair = max((size for size in sizes if sum(int(c / size + 1e-9) for c in cores) >= len(shares)), default=1)
        self._threads = threads or max(int(fair), 1)
        self._cores = min(self._threads, int(fair) or int(fair * 1000) / 1000)  # Ray takes fractions only below 1
        actor = ray.remote(Replica).options(num_cpus=self._cores, max_restarts=-1, scheduling_strategy="SPREAD")
        reading = Reading(self._threads, model.tokenizer, model.encoding)
        self._actors = [actor.remote(share, reading, number) for number, share in enumerate(shares)]

    def __exit__(self, *_: object) -> None:
        for actor in self._actors:
            self._ray.kill(actor)

    def _wait_for_workers(self, restarting: bool) -> None:
        """After a death the others may still be busy, so then only a lack of cores ends the wait."""
        checks = [actor.check_files.options(max_task_retries=-1).remote() for actor in self._actors]
        while self._ray.wait(checks, num_returns=len(checks), timeout=START_SECONDS)[1]:
            if not restarting or self._ray.cluster_resources().get("CPU", 0) < self._cores * len(checks):
                raise TimeoutError(
                    f"in {START_SECONDS} s the cluster found no room for {len(checks)} workers "
                    f"of {self._cores} cores: see `ray status`"
                )
        self._ray.get(checks)

    def _attempt(self, job: Callable[[], T]) -> T:
        """Run a job from its start until no worker dies during it. Ray does the restarting."""
        errors = self._ray.exceptions
        deaths = errors.RayActorError, errors.ObjectLostError, errors.OutOfMemoryError, errors.NodeDiedError, Restarted
        for attempt in range(MOST_ATTEMPTS):
            try:
                self._wait_for_workers(restarting=attempt > 0)
                return job()
            except errors.RayError as error:
                cause = error
                while isinstance(cause, errors.RayTaskError):
                    cause = cause.cause
                if not isinstance(cause, deaths):
                    raise cause from None
                logger.warning("a worker died; it is being replaced, and the step under way starts again")
        raise RuntimeError(f"workers died {MOST_ATTEMPTS} times in one step. The last cause: {cause}")

    def take_census(self) -> Census:
        count = partial(self._model._counter(None), keep_tokens=True)

        def job() -> Census:
            parts = deque(actor.take_census.remote(count) for actor in self._actors)
            counted = (self._ray.get(parts.popleft()) for _ in self._actors)
            return combine(counted, self._model.max_vocab_size, self._model._survivors(None))

        return self._attempt(job)

    def encode(self) -> int:
        """Returns the tokens in the corpus."""
        return self._attempt(self._encode)

    def _encode(self) -> int:
        tokens = self._ray.get([actor.tokens.remote() for actor in self._actors])
        fresh = [actor for actor, count in zip(self._actors, tokens, strict=True) if count is None]
        rows = self._ray.put(self._model.wv.key_to_index) if fresh else None
        return sum(filter(None, tokens)) + sum(self._ray.get([actor.encode.remote(rows) for actor in fresh]))

    def _start(self, run: Run) -> tuple[Start, Rows]:
        model, workers = self._model, len(self._actors)
        model._network()  # checks the arrays, and makes them writable
        outputs, counts, rounds = model._current_outputs(), model._counts(), rounds_an_epoch(run.tokens, workers)
        kept = counts * keep_chances(counts, model.sample)
        weights, timetables = {"vectors": model.wv.vectors}, {"vectors": Timetable.of(kept, rounds, workers)}
        if outputs.syn1neg is not None:
            weights["syn1neg"], timetables["syn1neg"] = outputs.syn1neg, timetables["vectors"]
        if outputs.syn1 is not None and outputs.tree is not None:
            nodes = resized(node_counts(outputs.tree, kept), len(counts))
            weights["syn1"], timetables["syn1"] = outputs.syn1, Timetable.of(nodes, rounds, workers)
        settings = replace(Settings(**model._settings()), workers=self._threads, tokenizer=None)
        exchange = Exchange(timetables, workers)
        return Start(settings, model.wv.vectors_lockf, counts, outputs.tree, exchange, run, len(model.history)), weights

    def train_epoch(self, run: Run, advance: Advance) -> Tally:
        """The model changes only once every worker has trained on its whole share."""
        start, weights = self._start(run)
        tally, merged = self._attempt(lambda: self._train_epoch(start, weights, advance))
        for owner, rows in enumerate(merged):
            start.exchange.put(weights, -1, owner, rows)
        return tally

    def _train_epoch(self, start: Start, weights: Rows, advance: Advance) -> tuple[Tally, list[Rows]]:
        ray, actors, tally, rounds = self._ray, self._actors, Tally(), start.exchange.rounds
        if self._encode() != start.run.tokens:
            raise RuntimeError("the corpus has changed since training began")
        shared = ray.put(start)
        merged = [actor.begin.remote(shared, start.exchange.take(weights, -1, at)) for at, actor in enumerate(actors)]
        train = [actor.train.options(num_returns=1 + len(actors)) for actor in actors]
        pending: deque[list[Any]] = deque()
        try:
            for number in range(rounds + _ROUNDS_AHEAD):
                if number < rounds:
                    tallies, *copies = zip(*(method.remote(number, *merged) for method in train), strict=True)
                    merged = [actor.merge.remote(number, *rows) for actor, rows in zip(actors, copies, strict=True)]
                    pending.append(list(tallies))
                for part in ray.get(pending.popleft()) if number >= _ROUNDS_AHEAD else ():
                    tally.add(*astuple(part))
                    advance(part.read)
            return tally, ray.get(merged)
        except BaseException:
            advance(-tally.read)
            raise
