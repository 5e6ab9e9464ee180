"""The dict that `Phrases.vocab` returns, kept up to date in time proportional to what is newly counted."""

import sys

from w2v import _core
from w2v.corpus.source import Piece
from w2v.phrases.counts import PhraseCounts


class VocabCache:
    """The counts of a `Phrases` by spelling, and a small table of what it has counted since they were last read.

    Spelling out every count takes long, and a program may read `vocab` after each sentence that it adds. So new
    tokens are also counted on their own, and only those counts are spelled out and added.

    Args:
        counts: The model's counts.
        delimiter: What goes between the words of a phrase.
    """

    def __init__(self, counts: PhraseCounts, delimiter: str) -> None:
        self._counts, self._delimiter, self._least = counts, delimiter, counts.least
        self._vocab = counts.by_spelling(delimiter)
        self._own_references = sys.getrefcount(self._vocab)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._recent = PhraseCounts(self._counts.words.keys(list(range(self._counts.connectors))))
        self._tokens, self._entries, self._prefix = self._counts.tokens, len(self._vocab), _core.UNKNOWN

    def note(self, piece: Piece) -> Piece:
        """Count and return a `piece` that the model is about to count. Beyond a limit, starting over is as quick."""
        if self._recent.tokens + len(piece.tokens) <= self._entries:
            self._prefix = self._recent.count_piece(piece._replace(tokens=piece.tokens.copy()), self._prefix)
        return piece

    def current(self, delimiter: str) -> dict[str, int] | None:
        """Return the counts with phrases joined by `delimiter`, or None if a new cache must be made."""
        if (self._tokens + self._recent.tokens, self._least) != (self._counts.tokens, self._counts.least):
            return None  # some tokens were not noted, or rare entries were dropped
        if delimiter != self._delimiter or len(self._vocab) != self._entries:
            return None  # the user has changed the delimiter, or edited the dict
        if self._recent.tokens:
            if sys.getrefcount(self._vocab) > self._own_references:  # a dict that the user still holds must not change
                self._vocab = self._vocab.copy()
            self._tokens = -1  # if the loop is interrupted, the cache is not used again
            for entry, count in self._recent.by_spelling(delimiter).items():
                self._vocab[entry] = self._vocab.get(entry, 0) + count
            self._start_afresh()
        return self._vocab
