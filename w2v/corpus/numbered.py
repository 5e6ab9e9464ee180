"""Corpora that w2v makes itself, whose words are known and numbered before any sentence is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from w2v import _core
from w2v.arrays import Tokens
from w2v.corpus.source import MOST_READERS, Piece, Source
from w2v.formats.files import File
from w2v.parallel import ordered_map

Job = Callable[[], Tokens]
"""Makes the tokens of some whole sentences, in a new array. Jobs may run side by side."""


@dataclass
class Numbered(Source):
    """A corpus whose tokens are made by jobs, and are all numbered by one word table.

    Args:
        words: That table.
        jobs: Takes the number of an epoch, from 0, and gives the jobs that make its tokens, in order.
        workers: The threads that run the jobs.
        files: The files that the corpus was made from.
        most_tokens: How many tokens an epoch can have.
        changes: Whether each epoch has other tokens. `pieces` gives those of epoch 0.
    """

    words: _core.WordTable
    jobs: Callable[[int], Iterable[Job]]
    workers: int
    files: Sequence[File]
    most_tokens: int
    changes: bool = False

    def files_read(self) -> Sequence[File]:
        return self.files

    def pieces(self) -> Iterator[Piece]:
        def piece(job: Job) -> Piece:
            tokens = job()
            return Piece(_core.recount(self.words, tokens), tokens, _core.count_sentences(tokens))

        return ordered_map(piece, self.jobs(0), min(self.workers, MOST_READERS))

    def of_epoch(self, epoch: int) -> Numbered:
        """Return the corpus whose tokens are always those of this `epoch`."""
        return replace(self, jobs=lambda _: self.jobs(epoch), changes=False)

    def in_rows(self, rows: Tokens) -> Iterator[Tokens]:
        """Yield the tokens of `pieces` with no word tables, numbered by `rows`, which has an entry for each word."""
        return ordered_map(partial(_renumbered, rows), self.jobs(0), self.workers)


def _renumbered(rows: Tokens, job: Job) -> Tokens:
    tokens = job()
    _core.translate(tokens, rows)
    return tokens
