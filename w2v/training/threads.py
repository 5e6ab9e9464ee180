"""One epoch on many threads, which share the weights without locks."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

from w2v import _core
from w2v.machine import simd
from w2v.parallel import ordered_map
from w2v.settings import Settings, window_sides
from w2v.training.blocks import Block
from w2v.training.run import Schedule

MOST_PRIVATE_WORKERS = 64
"""The most workers whose merging of private rows is tested in lock step. More share plain rows."""
_PRIVATE_ROWS = 1024
_PRIVATE_FLOATS = 1 << 17
FLOPS_BETWEEN_CHECKS = 10**9


@dataclass
class Tally:
    read: int = 0
    trained: int = 0
    predictions: int = 0
    loss: float = 0

    def add(self, trained: int, predictions: int, loss: float) -> None:
        self.trained += trained
        self.predictions += predictions
        self.loss += loss


def _stiffness(settings: Settings) -> float:
    """How far one use moves a row towards its optimum, over alpha. It grows with the pairs that a use updates."""
    import os
    pairs = min(sum(window_sides(settings.window)), 40) / (2 if settings.shrink_windows else 1) + 1
    return float(os.environ.get("STIFF", 0.1)) * (pairs if settings.sg else 2)


def new_worker(network: _core.Network, settings: Settings, workers: int) -> _core.Worker:
    """One of `workers` that train at the same time."""
    private_rows = min(_PRIVATE_ROWS, _PRIVATE_FLOATS // settings.vector_size) if 1 < workers <= MOST_PRIVATE_WORKERS else 0
    return _core.Worker(network, simd(), private_rows, workers, _stiffness(settings))


def train_epoch(
    network: _core.Network,
    settings: Settings,
    workers: int,
    blocks: Iterable[Block],
    schedule: Schedule,
    advance: Callable[[int], object],
) -> Tally:
    """`blocks` is read and `advance` is called in this thread. An error or Ctrl-C stops the others first."""
    crew: dict[int, _core.Worker] = {}
    stop = threading.Event()

    def train(block: Block) -> int:
        thread = threading.get_ident()
        if thread not in crew:
            crew[thread] = new_worker(network, settings, workers)
        crew[thread].load(*block, *schedule)
        while crew[thread].run(FLOPS_BETWEEN_CHECKS) and not stop.is_set():
            pass
        return block.end - block.first

    tally = Tally()
    with closing(ordered_map(train, blocks, workers, queued=workers + 4, on_exit=stop.set)) as finished:
        for tokens in finished:
            tally.read += tokens
            advance(tokens)
    for worker in crew.values():
        worker.flush()
        tally.add(*worker.tally)
    return tally
