"""The tags of a corpus of documents: counting them, and putting them among the tokens that training reads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Tokens
from w2v.corpus.census import Census
from w2v.corpus.documents import Documents, Tagging
from w2v.corpus.epochs import Epochs, Stored
from w2v.corpus.fit import FitCheck, _warn
from w2v.corpus.shuffling import Buffer
from w2v.corpus.spool import Spool


class TagCounts(NamedTuple):
    """The tags of a corpus.

    Attributes:
        keys: The distinct tags, in order of first sight.
        documents: How many documents have each.
        words: How many tokens those have.
    """

    keys: list[Any]
    documents: Counts
    words: Counts


@dataclass
class TaggedCensus(Census):
    """A census that has also counted the `tags`."""

    tags: TagCounts | None = None


def count_tags(taggings: Sequence[Tagging]) -> TagCounts:
    """Return the counts of the tags in `taggings`, which describe one whole pass."""
    table, ids, owners, starts = _core.WordTable(), [], [], []
    documents = position = 0
    for tagging in taggings:
        ids.append(table.absorb(tagging.tags)[tagging.ids])
        owners.append(tagging.owners + documents)
        starts.append(tagging.starts + position)
        documents, position = documents + len(tagging.starts), position + tagging.tokens
    if not len(table):
        return TagCounts([], table.counts(), table.counts())
    lengths = np.diff(np.concatenate(starts), append=position)[np.concatenate(owners)]
    return TagCounts(table.keys(), table.counts(), np.bincount(np.concatenate(ids), lengths).astype(np.int64))


class DocumentCheck(FitCheck):
    """The `FitCheck` of documents, in which a tag can learn from a single word."""

    def finish(self) -> None:
        self._has_pair |= self._has_known
        super().finish()


class Tagged(Epochs):
    """A corpus in which each document starts with its tags, as csrc/train/tags.h describes.

    Args:
        words: The corpus without tags.
        documents: Its source, which knows the tags of the pieces that it has read.
        rows: The row of each tag. Other tags are passed over, with a warning.
        height: The number of rows.

    Attributes:
        words_read: The tokens in the latest pass, not counting the tags.
        wordless: For each row, whether its tag has been seen, but only in documents without a known word.
    """

    def __init__(self, words: Epochs, documents: Documents, rows: Mapping[Any, int], height: int) -> None:
        self._words, self._documents, self._rows, self.files = words, documents, rows, words.files
        self._seen, self._taught, self._warned = np.zeros(height, bool), np.zeros(height, bool), False
        self.words_read = self.tokens = words.tokens
        if isinstance(words, Stored):
            spool = Spool()
            for tokens in self._in_order():
                spool.append(tokens)
            self._words, self.is_stored = Stored(spool, self.tokens), True

    @property
    def wordless(self) -> Array:
        return self._seen & ~self._taught

    def read(self) -> Iterator[Tokens]:
        return self._words.read() if self.is_stored else self._in_order()

    def shuffled(self, seed: int, coarse: bool = False) -> Iterator[Tokens | Buffer]:
        return self._words.shuffled(seed, coarse) if self.is_stored else super().shuffled(seed)

    def _in_order(self) -> Iterator[Tokens]:
        words = total = 0
        for number, tokens in enumerate(self._words.read()):
            tagged = self._with_tags(tokens, self._documents.taggings[number])
            if number == 0:  # a stream knows its length only from its first piece
                self.tokens = self._words.tokens * len(tagged) // max(len(tokens), 1)
            words, total = words + len(tokens), total + len(tagged)
            yield tagged
        self.words_read, self.tokens = words, total

    def _with_tags(self, tokens: Tokens, tagging: Tagging) -> Tokens:
        rows = tagging.tags.look_up(self._rows)[tagging.ids]
        known = rows < len(self._seen)
        if not known.all() and not self._warned:
            self._warned, (tag,) = True, tagging.tags.keys(tagging.ids[~known][:1])
            _warn(f"the tag {tag!r} has no vector, so it is passed over: call build_vocab(documents, update=True)")
        rows, owners = rows[known], tagging.owners[known]
        self._seen[rows] = True
        has_known, filled = np.zeros(len(tagging.starts), bool), ~tagging.is_empty
        if filled.any():  # an unknown word has the highest id
            has_known[filled] = np.minimum.reduceat(tokens, tagging.starts[filled]) >> 1 != _core.UNKNOWN
            has_known[-1] |= not tokens[-1] & _core.ENDS_SENTENCE  # the next piece may have a known word of it
        rows, owners = rows[has_known[owners]], owners[has_known[owners]]
        self._taught[rows] = True
        return np.insert(tokens, tagging.starts[owners], (rows + _core.FIRST_TAG) << 1)
