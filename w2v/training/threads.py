"""One epoch on many threads, which share the weights without locks."""

import threading
from collections.abc import Iterable
from contextlib import closing

from w2v import _core
from w2v.machine import simd
from w2v.parallel import ordered_map
from w2v.settings import Settings
from w2v.training.blocks import Block
from w2v.training.run import Advance, Schedule, Tally

MOST_PRIVATE_WORKERS = 64
"""The most workers whose merging of private rows is tested in lock step. More share plain rows."""
_MOST_PRIVATE_FLOATS = 1 << 18
FLOPS_BETWEEN_CHECKS = 10**9


def new_worker(network: _core.Network, settings: Settings, workers: int) -> _core.Worker:
    """One of `workers` that train at the same time. The more there are, the less each may keep to itself."""
    if not 1 < workers <= MOST_PRIVATE_WORKERS:
        return _core.Worker(network, simd())
    share = max(1024 // workers, 32)
    rows = min(share, _MOST_PRIVATE_FLOATS // settings.vector_size)
    return _core.Worker(network, simd(), private_rows=rows, windows=share, uses=max(64 // workers, 1))


def run_block(worker: _core.Worker, stop: threading.Event) -> None:
    while worker.run(FLOPS_BETWEEN_CHECKS) and not stop.is_set():
        pass


def train_freely(
    network: _core.Network,
    settings: Settings,
    workers: int,
    blocks: Iterable[Block],
    schedule: Schedule,
    advance: Advance,
) -> Tally:
    """`blocks` is read and `advance` is called in this thread. An error or Ctrl-C stops the others first."""
    crew: dict[int, _core.Worker] = {}
    stop = threading.Event()

    def train(block: Block) -> int:
        thread = threading.get_ident()
        if thread not in crew:
            crew[thread] = new_worker(network, settings, workers)
        crew[thread].load(*block, *schedule)
        run_block(crew[thread], stop)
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
