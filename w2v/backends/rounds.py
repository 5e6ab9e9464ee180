"""Training for `deterministic=True`: threads work in rounds, so that timing cannot affect the result.

In a round, each worker trains on one short block. It has copies of the rows that another worker also uses in that
round, and afterwards the copies are merged in the order of the workers. So the same seed and `workers` give the same
bits, on any number of cores.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from w2v import _core
from w2v.backends import threads
from w2v.backends.blocks import Block, Pass
from w2v.backends.gang import Gang
from w2v.backends.threads import run_block
from w2v.machine import simd
from w2v.training import tuning
from w2v.training.backend import Advance
from w2v.training.run import Schedule, Tally

_IDLE = Block([(np.empty(0, np.uint32), slice(0))], 0, 0, 0)  # for a worker that the last round has no block for


def in_parts(network: _core.Network, reading: Pass) -> Callable[[Advance], Tally]:
    """Return a function that trains `network` on the next part of the pass `reading` each time it is called."""
    workers = reading.busy_workers
    if workers == 1:  # a lone thread races with nobody
        return threads.in_parts(network, reading)
    next_part = reading.in_blocks(round_size(reading.tokens, workers))

    def train_part(advance: Advance) -> Tally:
        team = _core.Team(network, simd(), workers)
        with Gang(workers) as gang:
            tally = Tally(read=train_in_rounds(gang, team, next_part(), reading.schedule, advance))
        for member in team.members:
            tally.add(*member.tally)
        return tally

    return train_part


def round_size(tokens: int, workers: int) -> int:
    """Return the tokens that each of so many `workers` takes in a round, in a pass of `tokens`."""
    return min(max(tokens // (tuning.FEWEST_ROUNDS * workers), tuning.SHORTEST_ROUND), tuning.LONGEST_ROUND)


def train_in_rounds(gang: Gang, team: _core.Team, blocks: Iterator[Block], schedule: Schedule, advance: Advance) -> int:
    """Train on blocks, and leave all the changes in the shared rows.

    Args:
        gang: The threads.
        team: The workers. They have no copies of rows afterwards, so they can be used again.
        blocks: What to train on. They are read in the calling thread.
        schedule: The seed and the learning rates.
        advance: What to tell of the progress, in the calling thread.

    Returns:
        The tokens read.
    """
    workers, alpha, read = len(team.members), schedule.alpha, 0

    def merge_and_survey(member: int) -> None:
        """Finish the round before, and note which rows this worker's next block uses."""
        team.merge(member, alpha)
        (taken[member] if member < len(taken) else _IDLE).load_into(team.members[member], schedule)
        team.survey(member)

    def train(member: int) -> None:
        """Replace the worker's copies by ones of the rows that another worker uses too, and train."""
        team.separate(member)
        run_block(team.members[member], gang.stop)

    while True:
        taken = list(islice(blocks, workers))
        gang.for_each(workers, merge_and_survey)
        gang.for_each(workers, train)
        if not taken:
            return read
        alpha, tokens = schedule.alpha_at(taken[0].position), sum(block.end - block.first for block in taken)
        read += tokens
        advance(tokens)
