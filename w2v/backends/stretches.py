"""Training words that are made of parts, one stretch of the corpus at a time. csrc/train/stretch.h has the method.

All the workers train on the same composed vectors, so the damping of a shared part does not depend on their number.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from queue import SimpleQueue

from w2v import _core
from w2v.arrays import aligned_zeros
from w2v.backends import rounds, threads
from w2v.backends.blocks import Block, Pass
from w2v.backends.gang import Gang
from w2v.machine import simd
from w2v.training import tuning
from w2v.training.backend import Advance
from w2v.training.run import Schedule, Tally
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices


def in_parts(spec: Spec, matrices: Matrices, reading: Pass) -> Callable[[Advance], Tally]:
    """Return a function that trains `matrices` by `spec` on the next part of the pass `reading` at each call."""
    assert spec.composition is not None
    settings, schedule = spec.settings, reading.schedule
    size = min(max(reading.tokens // tuning.FEWEST_STRETCHES, tuning.SHORTEST_STRETCH), tuning.LONGEST_STRETCH)
    workers = min(settings.workers, max(size // tuning.SMALLEST_BLOCK, 1))
    network = spec.network({**matrices, "vectors": aligned_zeros(matrices["vectors"].shape)})
    composer = spec.composition.composer(network, matrices)
    steps_a_token = sum(settings.window_sides) * (0.5 if settings.shrink_windows else 1)
    pull = tuning.CROWDED_PULL if spec.composition.crowded else tuning.PULL
    pull *= steps_a_token * len(spec.needed_matrices(settings))  # each objective takes those steps
    next_part = reading.in_blocks(size)

    def train_part(advance: Advance) -> Tally:
        tally = Tally()
        with Gang(workers) as gang:
            crew, train = _hire(gang, network, reading, workers, size)
            for stretch in next_part():
                words = composer.start(stretch.tokens, stretch.first, stretch.end)
                _compose(gang, composer, words, pull * schedule.alpha_at(stretch.position + stretch.first))
                train(stretch)
                _spread(gang, composer, words)
                tally.read += stretch.end - stretch.first
                advance(stretch.end - stretch.first)
        for worker in crew:
            tally.add(*worker.tally)
        return tally

    return train_part


def _hire(
    gang: Gang, network: _core.Network, reading: Pass, workers: int, size: int
) -> tuple[Sequence[_core.Worker], Callable[[Block], object]]:
    """The workers, and a function that has them train on a stretch of up to `size` tokens."""
    if workers > 1 and reading.settings.deterministic:
        team, length = _core.Team(network, simd(), workers), rounds.round_size(reading.tokens, workers)
        return team.members, lambda stretch: rounds.train_in_rounds(
            gang, team, _blocks(stretch, length, workers, reading.margin), reading.schedule, lambda tokens: None
        )
    crew = [threads.new_worker(network, reading.settings, workers, reading.tokens) for _ in range(workers)]
    length = size if workers == 1 else max(size // (tuning.BLOCKS_A_WORKER * workers), tuning.SMALLEST_BLOCK)

    def train(stretch: Block) -> None:
        for worker in crew:
            worker.flush()  # this brings its private rows up to date with the vectors that were just composed
        train_together(gang, crew, list(_blocks(stretch, length, workers, reading.margin)), reading.schedule)
        for worker in crew:
            worker.flush()

    return crew, train


def _blocks(stretch: Block, most: int, workers: int, margin: int) -> Iterator[Block]:
    """Cut a stretch into even blocks of at most `most` tokens, with as many for each of the workers."""
    tokens = stretch.end - stretch.first
    count = -(-tokens // (most * workers)) * workers
    for number in range(count):
        first, end = (stretch.first + tokens * at // count for at in (number, number + 1))
        start = max(first - margin, 0)
        yield Block(
            [(stretch.tokens, slice(start, end + margin))], first - start, end - start, stretch.position + start
        )


def train_together(gang: Gang, crew: Sequence[_core.Worker], blocks: Sequence[Block], schedule: Schedule) -> None:
    """Have the threads of `gang` train on `blocks` by `schedule`, each block with a worker of `crew` that is free."""
    free: SimpleQueue[_core.Worker] = SimpleQueue()
    for worker in crew[: gang.size]:
        free.put(worker)

    def train(number: int) -> None:
        worker = free.get()
        try:
            blocks[number].load_into(worker, schedule)
            threads.run_block(worker, gang.stop)
        finally:
            free.put(worker)

    gang.for_each(len(blocks), train)


def _span(number: int, count: int, words: int) -> tuple[int, int]:
    """The first and the end of the `number`th of `count` even ranges of `words`."""
    return words * number // count, words * (number + 1) // count


def _compose(gang: Gang, composer: _core.Composer, words: int, pull: float) -> None:
    count = 1 if gang.size == 1 else gang.size * tuning.SPANS_A_THREAD
    weigh = partial(composer.weigh, pull, tuning.STIFFNESS)
    gang.for_each(1 + count, lambda number: composer.compose(*_span(number - 1, count, words)) if number else weigh())


def _spread(gang: Gang, composer: _core.Composer, words: int) -> None:
    gang.for_each(gang.size, lambda number: composer.measure(*_span(number, gang.size, words)))
    gang.for_each(gang.size, lambda number: composer.spread(tuning.MOST_LOAD, number, gang.size))
