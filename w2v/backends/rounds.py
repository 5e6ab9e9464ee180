"""The back end for `deterministic=True`: threads that train in rounds, so that timing cannot affect the result.

In a round, each worker trains on one short block. It has copies of the rows that another worker also uses in that
round, and afterwards the copies are merged in the order of the workers.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from w2v import _core
from w2v.backends.blocks import Block, Pass
from w2v.backends.threads import FreeThreads, run_block
from w2v.machine import simd, usable_cores
from w2v.training import tuning
from w2v.training.backend import Advance
from w2v.training.run import Schedule, Tally

_IDLE = Block(np.empty(0, np.uint32), 0, 0, 0)  # for a worker that the last round has no block for


class Rounds(FreeThreads):
    """A `Backend` that gives the same bits for the same seed and `workers`, on any number of cores.

    Args:
        corpus: What to train on.
    """

    @staticmethod
    def in_parts(network: _core.Network, reading: Pass) -> Callable[[Advance], Tally]:
        """Return a function that trains `network` on the next part of the pass `reading` each time it is called."""
        workers = reading.busy_workers
        if workers == 1:  # a lone thread races with nobody
            return FreeThreads.in_parts(network, reading)
        size = reading.tokens // (tuning.FEWEST_ROUNDS * workers)
        next_part = reading.in_blocks(min(max(size, tuning.SHORTEST_ROUND), tuning.LONGEST_ROUND))
        return lambda advance: _train_in_rounds(network, workers, next_part(), reading.schedule, advance)


def _train_in_rounds(
    network: _core.Network, workers: int, blocks: Iterator[Block], schedule: Schedule, advance: Advance
) -> Tally:
    """`blocks` is read and `advance` is called in this thread. An error or Ctrl-C stops the other threads first."""
    team, threads, stop = _core.Team(network, simd(), workers), min(workers, usable_cores()), threading.Event()
    tally, alpha = Tally(), schedule.alpha

    def merge_and_survey(member: int) -> None:
        """Finish the round before, and note which rows this worker's next block uses."""
        team.merge(member, alpha)
        team.members[member].load(*(taken[member] if member < len(taken) else _IDLE), *schedule)
        team.survey(member)

    def train(member: int) -> None:
        """Copy the rows that another worker uses too, and train."""
        team.separate(member)
        run_block(team.members[member], stop)

    def for_all(step: Callable[[int], None]) -> None:
        """Do `step` for every worker, on as many threads as there are cores, and wait for all of them."""
        members = iter(range(workers))

        def work() -> None:
            for member in members:
                if not stop.is_set():
                    step(member)

        others = [pool.submit(work) for _ in range(threads - 1)]
        work()
        for other in others:
            other.result()

    with ThreadPoolExecutor(threads, thread_name_prefix="w2v") as pool:
        try:
            while True:
                taken = list(islice(blocks, workers))
                for_all(merge_and_survey)
                if not taken:
                    break
                for_all(train)
                alpha, tokens = schedule.alpha_at(taken[0].position), sum(block.end - block.first for block in taken)
                tally.read += tokens
                advance(tokens)
        finally:
            stop.set()
    for member in team.members:
        tally.add(*member.tally)
    return tally
