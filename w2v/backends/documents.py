"""The back end for documents. It trains as `Local` does, on tokens among which there are tags."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from w2v import _core
from w2v.arrays import Tokens
from w2v.backends.blocks import Block, Pass
from w2v.backends.local import in_parts
from w2v.corpus.tags import Tagged
from w2v.training.backend import Advance
from w2v.training.rates import has_random_start
from w2v.training.run import Stage, Tally
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices


class LocalDocuments:
    """A `Backend` for documents, whose matrices include 'tags'. What it reports as tokens does not count the tags.

    Args:
        corpus: What to train on.
    """

    def __init__(self, corpus: Tagged) -> None:
        self._corpus, self.tokens, self.files = corpus, corpus.words_read, corpus.files

    def train_epoch(self, spec: Spec, matrices: Matrices, stage: Stage, advance: Advance) -> Tally:
        """Train on the corpus once. `Backend` describes `spec`, `matrices`, `stage`, `advance` and the result."""
        corpus, tags = self._corpus, matrices["tags"]
        reading = _TaggedPass.over(corpus, spec.settings, stage)
        share = corpus.words_read / max(corpus.tokens, 1)
        tally = in_parts(spec, matrices, reading)(lambda tokens: advance(int(tokens * share)))
        # A tag that no word can teach gets zeros, as it would from inference, so that it is similar to nothing.
        rows = np.flatnonzero(corpus.wordless)
        tags[rows[has_random_start(tags[rows])]] = 0
        return replace(tally, read=corpus.words_read)


class _TaggedPass(Pass):
    def in_blocks(self, size: int) -> Callable[[], Iterator[Block]]:
        blocks = with_open_tags(super().in_blocks(size)())
        return lambda: blocks


def with_open_tags(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield the consecutive `blocks` of a pass. One that starts inside a document gets the tags that came before it."""
    tags: Tokens = np.empty(0, np.uint32)
    previous = None
    for block in blocks:
        if previous:
            passed = previous.tokens[: block.position - previous.position]
            if len(ends := np.flatnonzero(passed & _core.ENDS_SENTENCE)):
                tags, passed = tags[:0], passed[ends[-1] + 1 :]
            ids = passed >> 1
            tags = np.append(tags, passed[(ids >= _core.FIRST_TAG) & (ids != _core.UNKNOWN)])
        previous, added = block, len(tags)
        parts = [(tags, slice(None)), (block.tokens, slice(None))]
        yield Block(parts, block.first + added, block.end + added, block.position - added)
