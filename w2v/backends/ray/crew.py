"""The driver's side: Ray actors that count, encode and train together."""

import logging
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import astuple, replace
from functools import partial
from typing import Any

from w2v.backends.ray.exchange import ALL_ROWS, Exchange
from w2v.backends.ray.replica import Replica, Restarted, Start
from w2v.backends.ray.shares import Share, Turns
from w2v.corpus.census import Census, Survivors, combine, counter
from w2v.corpus.fit import Findings, FitCheck
from w2v.corpus.source import Reading
from w2v.formats.files import File
from w2v.settings import Settings
from w2v.training import tuning
from w2v.training.backend import Advance
from w2v.training.run import Stage, Tally
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices

logger = logging.getLogger(__name__)


class Crew(AbstractContextManager["Crew"]):
    """A `RemoteBackend` with a Ray actor for each share of the corpus. Leaving its `with` block ends the actors.

    Args:
        ray: The `ray` module, connected to a cluster.
        settings: The model's settings, which say how to read the corpus.
        shares: The part of the corpus that each actor takes.
        threads: Each actor's threads, or None for its share of the cluster's cores.
    """

    def __init__(self, ray: Any, settings: Settings, shares: Sequence[Share], threads: int | None) -> None:
        self._ray, self.tokens, self.changes = ray, 0, False
        self.files: Sequence[File] = [extent.path for share in shares if isinstance(share, list) for extent in share]
        if isinstance(shares[0], Turns):
            source = shares[0]._source(Reading())
            self.files, self.changes = source.files, source.changes
        self._rows: Mapping[Any, int] = {}
        cores = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
        # `fair` is the most cores that every worker can have, given that each must fit on one node.
        sizes = [each / ways for each in set(cores) for ways in range(1, len(shares) + 1) if each]
        fair = max((size for size in sizes if sum(int(c / size + 1e-9) for c in cores) >= len(shares)), default=1)
        self._threads = threads or max(int(fair), 1)
        self._cores = min(self._threads, int(fair) or int(fair * 1000) / 1000)  # Ray takes fractions only below 1
        actor = ray.remote(Replica).options(num_cpus=self._cores, max_restarts=-1, scheduling_strategy="SPREAD")
        reading = replace(Reading.of(settings), workers=self._threads)
        self._actors = [actor.remote(share, reading, number) for number, share in enumerate(shares)]

    def __exit__(self, *_: object) -> None:
        for actor in self._actors:
            self._ray.kill(actor)

    def _wait_for_workers(self, restarting: bool) -> None:
        """Wait until every actor runs and has found its files.

        While a dead actor is `restarting`, the others may still be busy. So then only a lack of cores ends the wait.
        """
        checks = [actor.check_files.options(max_task_retries=-1).remote() for actor in self._actors]
        while self._ray.wait(checks, num_returns=len(checks), timeout=tuning.RAY_START_SECONDS)[1]:
            if not restarting or self._ray.cluster_resources().get("CPU", 0) < self._cores * len(checks):
                raise TimeoutError(
                    f"in {tuning.RAY_START_SECONDS} s the cluster found no room for {len(checks)} workers "
                    f"of {self._cores} cores: see `ray status`"
                )
        self._ray.get(checks)

    def _attempt[T](self, job: Callable[[], T]) -> T:
        """Run a job from its start until no worker dies during it. Ray does the restarting."""
        errors = self._ray.exceptions
        deaths = errors.RayActorError, errors.ObjectLostError, errors.OutOfMemoryError, errors.NodeDiedError, Restarted
        for attempt in range(tuning.MOST_RAY_ATTEMPTS):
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
        raise RuntimeError(f"workers died {tuning.MOST_RAY_ATTEMPTS} times in one step. The last cause: {cause}")

    def take_census(self, most_words: int | None, survivors: Survivors) -> Census:
        """Count the corpus. `RemoteBackend` describes `most_words`, `survivors` and the result."""
        count = partial(counter(most_words, survivors), keep_tokens=True)

        def job() -> Census:
            parts = deque(actor.take_census.remote(count) for actor in self._actors)
            return combine((self._ray.get(parts.popleft()) for _ in self._actors), most_words, survivors)

        return self._attempt(job)

    def encode(self, rows: Mapping[Any, int], check: FitCheck) -> None:
        """Number the corpus's tokens. `RemoteBackend` describes `rows` and `check`."""
        self._rows = rows
        for findings in self._attempt(self._encode):
            check.add(findings)
            self.tokens += findings.tokens

    def _encode(self) -> list[Findings]:
        """Have each actor encode its share, unless it has done so. After the first call, only replacements need to."""
        known = self._ray.get([actor.findings.remote() for actor in self._actors])
        fresh = [actor for actor, findings in zip(self._actors, known, strict=True) if findings is None]
        rows = self._ray.put(self._rows) if fresh else None
        return [*filter(None, known), *self._ray.get([actor.encode.remote(rows) for actor in fresh])]

    def train_epoch(self, spec: Spec, matrices: Matrices, stage: Stage, advance: Advance) -> Tally:
        """Train on the corpus once. `Backend` describes `spec`, `matrices`, `stage`, `advance` and the result.

        The matrices change only once every actor has trained on its whole share, so the epoch can be tried again.
        """
        exchange = Exchange.of(spec.uses(), spec.rates, self.tokens, len(self._actors))
        # The actors no longer need the tokenizer, phrases or comment, which may be large or impossible to pickle.
        settings = replace(spec.settings, workers=self._threads, tokenizer=None, phrases=None, comment=None)
        shapes = {name: matrix.shape for name, matrix in matrices.items()}
        start = Start(replace(spec, settings=settings), stage, exchange, shapes)
        tally, merged = self._attempt(lambda: self._train_rounds(start, matrices, advance))
        for owner, rows in enumerate(merged):
            exchange.put(matrices, ALL_ROWS, owner, rows)
        return tally

    def _train_rounds(self, start: Start, matrices: Matrices, advance: Advance) -> tuple[Tally, list[Matrices]]:
        """One attempt at an epoch. Rows go straight from actor to actor, and the driver handles only references."""
        ray, actors, tally, rounds = self._ray, self._actors, Tally(), start.exchange.rounds
        if sum(findings.tokens for findings in self._encode()) != self.tokens:
            raise RuntimeError("the corpus has changed since training began")
        shared, take = ray.put(start), start.exchange.take
        merged = [actor.begin.remote(shared, take(matrices, ALL_ROWS, owner)) for owner, actor in enumerate(actors)]
        train = [actor.train.options(num_returns=1 + len(actors)) for actor in actors]
        pending: deque[list[Any]] = deque()
        try:
            for number in range(rounds + tuning.RAY_ROUNDS_AHEAD):
                if number < rounds:
                    tallies, *copies = zip(*(method.remote(number, *merged) for method in train), strict=True)
                    merged = [actor.merge.remote(number, *rows) for actor, rows in zip(actors, copies, strict=True)]
                    pending.append(list(tallies))
                for part in ray.get(pending.popleft()) if number >= tuning.RAY_ROUNDS_AHEAD else ():
                    tally.add(*astuple(part))
                    advance(part.read)
            return tally, ray.get(merged)
        except BaseException:
            advance(-tally.read)
            raise
