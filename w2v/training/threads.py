"""One epoch on many threads, which share the weights without locks."""

import threading
from collections.abc import Callable, Iterable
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
_TOKENS_A_USE = 1 << 15
FLOPS_BETWEEN_CHECKS = 10**9


def new_worker(network: _core.Network, settings: Settings, workers: int, tokens: int) -> _core.Worker:
    """One of `workers` that train together on `tokens`. The more workers there are, the less each keeps to itself."""
    if not 1 < workers <= MOST_PRIVATE_WORKERS:
        return _core.Worker(network, simd())
    share = max(1024 // workers, 32)
    rows = min(share, _MOST_PRIVATE_FLOATS // settings.vector_size)
    # In a short pass, a row that waited for many uses would be stale for most of it.
    uses = max(min(tokens // _TOKENS_A_USE, 64) // workers, 1)
    return _core.Worker(network, simd(), private_rows=rows, windows=share, uses=uses, slack=max(128 / workers, 8))


def run_block(worker: _core.Worker, stop: threading.Event) -> None:
    while worker.run(FLOPS_BETWEEN_CHECKS) and not stop.is_set():
        pass


def train_freely(
    hire: Callable[[], _core.Worker],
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
            crew[thread] = hire()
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
