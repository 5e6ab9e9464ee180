"""Training by default: threads share the weights without locks, and each takes the next block when it is free."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice, takewhile

from w2v import _core
from w2v.backends.blocks import Block, Pass
from w2v.machine import simd
from w2v.parallel import ordered_map
from w2v.settings import Settings
from w2v.training import tuning
from w2v.training.backend import Advance
from w2v.training.run import Schedule, Tally


def in_parts(network: _core.Network, reading: Pass) -> Callable[[Advance], Tally]:
    """Return a function that trains `network` on the next part of the pass `reading` each time it is called."""
    size = reading.block_size
    workers = min(reading.busy_workers, math.ceil(max(reading.tokens, 1) / (size * tuning.FEWEST_BLOCKS)))
    hire = partial(new_worker, network, reading.settings, workers, reading.tokens)
    next_part = reading.in_blocks(size)
    # A stream is the user's code, which may work only in the calling thread.
    is_long = reading.tokens // reading.parts > workers * size * tuning.BLOCKS_A_TURN
    in_turns = _long_turns if reading.is_stored and is_long else zip
    return lambda advance: train_freely(hire, workers, in_turns(next_part()), reading.schedule, advance)


def _long_turns(blocks: Iterator[Block]) -> Iterator[Iterable[Block]]:
    """Turns in which a thread helps itself to several `blocks`, so that the calling thread is seldom needed."""
    lock, more = threading.Lock(), True

    def take() -> Block | None:
        nonlocal more
        with lock:
            block = next(blocks, None)
            more = block is not None
        return block

    while more:
        yield islice(iter(take, None), tuning.BLOCKS_A_TURN)


def new_worker(network: _core.Network, settings: Settings, workers: int, tokens: int) -> _core.Worker:
    """Return one of `workers` that train `network`, which has these `settings`, on a pass of `tokens`.

    The more there are, the less each keeps private.
    """
    if not 1 < workers <= tuning.MOST_PRIVATE_WORKERS:
        return _core.Worker(network, simd())
    share = max(tuning.PRIVATE_ROWS // workers, tuning.FEWEST_PRIVATE_ROWS)
    unseen = min(tokens // tuning.TOKENS_AN_UNSEEN_WINDOW, tuning.MOST_UNSEEN_WINDOWS)
    if settings.sg and settings.hs:
        # Every context word moves the top of the tree, so with long plans 64 workers would lose two analogy points.
        unseen = 0
    return _core.Worker(
        network,
        simd(),
        private_rows=min(share, tuning.MOST_PRIVATE_FLOATS // settings.vector_size),
        windows=max(unseen // workers, share),
        uses=max(min(tokens // tuning.TOKENS_A_USE, tuning.USES_BEFORE_MERGING) // workers, 1),
        slack=tuning.THREAD_SLACK / workers,
    )


def run_block(worker: _core.Worker, stop: threading.Event) -> None:
    """Have `worker` train on the block that it has loaded, until the block ends or `stop` is set."""
    while worker.run(tuning.FLOPS_BETWEEN_CHECKS) and not stop.is_set():
        pass


def train_freely(
    hire: Callable[[], _core.Worker],
    workers: int,
    turns: Iterable[Iterable[Block]],
    schedule: Schedule,
    advance: Advance,
) -> Tally:
    """Train on blocks with several threads. An error or Ctrl-C stops them all before it is raised.

    Args:
        hire: Makes the worker of one thread.
        workers: The number of threads.
        turns: What to train on. The calling thread hands them out, and one thread trains on all the blocks of each.
        schedule: The seed and the learning rates.
        advance: What to tell of the progress, in the calling thread.

    Returns:
        What was done.
    """
    crew: dict[int, _core.Worker] = {}
    stop = threading.Event()

    def train(turn: Iterable[Block]) -> int:
        thread, tokens = threading.get_ident(), 0
        for block in takewhile(lambda _: not stop.is_set(), turn):
            if thread not in crew:
                crew[thread] = hire()
            block.load_into(crew[thread], schedule)
            run_block(crew[thread], stop)
            tokens += block.end - block.first
        return tokens

    tally, queued = Tally(), workers + tuning.TURNS_QUEUED
    with closing(ordered_map(train, turns, workers, queued=queued, on_exit=stop.set)) as finished:
        for tokens in finished:
            tally.read += tokens
            advance(tokens)
    for worker in crew.values():
        worker.flush()
        tally.add(*worker.tally)
    return tally
