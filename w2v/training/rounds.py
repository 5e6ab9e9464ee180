"""One epoch on many threads, in rounds whose result does not depend on timing. csrc/rounds.h has the method."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np

from w2v import _core
from w2v.machine import simd, usable_cores
from w2v.training.blocks import Block
from w2v.training.run import Advance, Schedule, Tally
from w2v.training.threads import run_block

SHORTEST, LONGEST, FEWEST_ROUNDS = 256, 8192, 256
_IDLE = Block(np.empty(0, np.uint32), 0, 0, 0)


def round_size(tokens: int, workers: int) -> int:
    """A worker's tokens in a round: long rounds wait and copy less, and short ones keep the copies fresh."""
    return min(max(tokens // (FEWEST_ROUNDS * workers), SHORTEST), LONGEST)


def train_in_rounds(
    network: _core.Network, workers: int, blocks: Iterator[Block], schedule: Schedule, advance: Advance
) -> Tally:
    """`blocks` is read and `advance` is called in this thread. An error or Ctrl-C stops the others first."""
    team, threads, stop = _core.Team(network, simd(), workers), min(workers, usable_cores()), threading.Event()
    tally, alpha = Tally(), schedule.alpha

    def merge_and_survey(member: int) -> None:
        team.merge(member, alpha)
        team.members[member].load(*(taken[member] if member < len(taken) else _IDLE), *schedule)
        team.survey(member)

    def train(member: int) -> None:
        team.separate(member)
        run_block(team.members[member], stop)

    def for_all(step: Callable[[int], None]) -> None:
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
