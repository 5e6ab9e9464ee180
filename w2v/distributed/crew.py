"""The driver's side: Ray actors that count, encode and train together."""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import astuple, replace
from functools import partial
from typing import Any, TypeVar

from w2v.corpus.census import Census, combine
from w2v.corpus.source import Reading
from w2v.distributed.exchange import Timetable, rounds_an_epoch
from w2v.distributed.replica import Replica, Rows, Start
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
        actor = ray.remote(Replica).options(
            num_cpus=min(self._threads, int(fair) or int(fair * 1000) / 1000),
            max_restarts=-1,
            scheduling_strategy="SPREAD",
        )
        reading = Reading(self._threads, model.tokenizer, model.encoding)
        self._actors = [actor.remote(share, reading, number, len(shares)) for number, share in enumerate(shares)]

    def __exit__(self, *_: object) -> None:
        for actor in self._actors:
            self._ray.kill(actor)

    def _attempt(self, job: Callable[[], T]) -> T:
        """Run a job from its start until no worker dies during it. Ray does the restarting."""
        errors = self._ray.exceptions
        deaths = errors.RayActorError, errors.ObjectLostError, errors.OutOfMemoryError, errors.NodeDiedError
        for attempt in range(MOST_ATTEMPTS):
            try:
                checks = [actor.check_files.options(max_task_retries=-1).remote() for actor in self._actors]
                self._ray.get(checks, timeout=None if attempt else START_SECONDS)
                return job()
            except errors.GetTimeoutError:
                raise TimeoutError(
                    f"the cluster found no room for {len(self._actors)} workers in {START_SECONDS} s: see `ray status`"
                ) from None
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

    def _start(self, run: Run) -> Start:
        model = self._model
        model._network()  # checks the arrays, and makes them writable
        outputs, counts, rounds = model._current_outputs(), model._counts(), rounds_an_epoch(run.tokens)
        kept = counts * keep_chances(counts, model.sample)
        weights, timetables = {"vectors": model.wv.vectors}, {"vectors": Timetable.of(kept, rounds)}
        if outputs.syn1neg is not None:
            weights["syn1neg"], timetables["syn1neg"] = outputs.syn1neg, timetables["vectors"]
        if outputs.syn1 is not None and outputs.tree is not None:
            weights["syn1"], timetables["syn1"] = outputs.syn1, Timetable.of(node_counts(outputs.tree, kept), rounds)
        settings = replace(Settings(**model._settings()), workers=self._threads, tokenizer=None)
        return Start(
            settings, weights, model.wv.vectors_lockf, counts, outputs.tree, timetables, run, len(model.history)
        )

    def train_epoch(self, run: Run, advance: Advance) -> Tally:
        """The model changes only once every worker has trained on its whole share."""
        start = self._start(run)
        tally, merged = self._attempt(lambda: self._train_epoch(start, advance))
        for owner, rows in enumerate(merged):
            for name, matrix in start.weights.items():
                matrix[start.timetables[name].rows(-1, owner, len(merged))] = rows[name]
        return tally

    def _train_epoch(self, start: Start, advance: Advance) -> tuple[Tally, list[Rows]]:
        ray, actors, tally = self._ray, self._actors, Tally()
        if self._encode() != start.run.tokens:
            raise RuntimeError("the corpus has changed since training began")
        shared = ray.put(start)
        ray.get([actor.begin.remote(shared) for actor in actors])
        del shared
        train = [actor.train.options(num_returns=1 + len(actors)) for actor in actors]
        rounds = len(start.timetables["vectors"].due)
        merged: list[Any] = []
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
