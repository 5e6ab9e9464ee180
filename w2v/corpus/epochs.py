"""A corpus as training reads it: for each epoch, tokens numbered by the vocabulary's rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from w2v import _core
from w2v.arrays import Tokens
from w2v.corpus.census import Census
from w2v.corpus.fit import FitCheck
from w2v.corpus.shuffling import Buffer, Runs, shuffled_stream
from w2v.corpus.source import MOST_READERS, Source
from w2v.corpus.spool import Spool
from w2v.formats.files import File


class Epochs(ABC):
    """A corpus that training can pass over any number of times."""

    tokens: int
    """The number of tokens that the next pass is expected to have. It may be 0 until that pass has begun."""
    files: Sequence[File] = ()
    """The files that the corpus comes from, as far as they are known."""
    is_stored = False
    """Whether a pass only plays back stored tokens, and so runs none of the user's code."""

    @abstractmethod
    def read(self) -> Iterator[Tokens]:
        """Read the corpus once, in its own order, as arrays of tokens numbered by the vocabulary's rows."""

    def shuffled(self, seed: int, coarse: bool = False) -> Iterator[Tokens | Buffer]:
        """Read the corpus once, with its sentences in the order that follows from `seed`.

        `coarse` allows a long stored corpus to keep more of its sentences together, which is faster to train on.
        """
        return shuffled_stream(self.read(), seed)


def _in_rows(source: Source, rows: Mapping[Any, int], check: FitCheck | None) -> Iterator[tuple[Tokens, int]]:
    """Each piece's tokens, numbered by row, and how many sentences end in it."""
    for piece in source.pieces():
        found = piece.words.look_up(rows)
        _core.translate(piece.tokens, found)
        if check:
            check.see_words(piece.words, found)
            check.see_tokens(piece.tokens)
        yield piece.tokens, piece.sentences


class Stored(Epochs):
    """A corpus that is encoded once, and played back for each epoch.

    Args:
        encoded: The tokens, numbered by row.
        tokens: How many there are.
        files: The files that they came from.
    """

    is_stored = True

    def __init__(self, encoded: Spool, tokens: int, files: Sequence[File] = ()) -> None:
        self._encoded, self.tokens, self.files = encoded, tokens, files

    @classmethod
    def encode(cls, source: Source, rows: Mapping[Any, int], check: FitCheck | None = None) -> Stored:
        """Read a corpus and store its tokens.

        Args:
            source: The corpus.
            rows: The vocabulary, from key to row.
            check: What to show the tokens to, if anything. The caller asks for its verdict.

        Returns:
            The stored corpus.
        """
        stored = cls(Spool(), 0, source.files_read())
        for tokens, _ in _in_rows(source, rows, check):
            stored._encoded.append(tokens)
            stored.tokens += len(tokens)
        return stored

    @classmethod
    def from_census(
        cls, source: Source, census: Census, rows: Tokens, check: FitCheck | None = None, workers: int = 1
    ) -> Stored:
        """Take over the tokens that a census kept, and renumber them in place.

        Args:
            source: The corpus that was counted.
            census: One that was taken with `keep_tokens`.
            rows: The row of each of the census's words, or `UNKNOWN`.
            check: What to show the tokens to, if anything. The caller asks for its verdict.
            workers: The threads that may share the work.

        Returns:
            The stored corpus.
        """
        assert census.encoded is not None
        for tokens in census.encoded.changed(lambda tokens: _core.translate(tokens, rows), min(workers, MOST_READERS)):
            if check:
                check.see_tokens(tokens)
        return cls(census.encoded, census.tokens, source.files_read())

    def read(self) -> Iterator[Tokens]:
        return iter(self._encoded)

    def shuffled(self, seed: int, coarse: bool = False) -> Iterator[Buffer]:
        return self._runs.shuffled(seed, coarse)

    @cached_property
    def _runs(self) -> Runs:
        return Runs(self._encoded, self.tokens)


class Streamed(Epochs):
    """A corpus that is read again for each epoch. Each pass is expected to be as long as the one before.

    Args:
        source: The corpus.
        rows: The vocabulary, from key to row.
        tokens: The number of tokens expected in the first pass, if it is known.
        sentences: The number of sentences expected, from which the tokens are estimated otherwise.
        check: What judges, during the first pass, whether the corpus fits the vocabulary.
    """

    def __init__(
        self,
        source: Source,
        rows: Mapping[Any, int],
        tokens: int | None,
        sentences: int | None,
        check: FitCheck | None = None,
    ) -> None:
        self._check, self.files = check, source.files_read()
        self._source, self._rows, self.tokens, self._sentences = source, rows, tokens or 0, sentences or 0

    def read(self) -> Iterator[Tokens]:
        seen, check, self._check = 0, self._check, None
        for tokens, sentences in _in_rows(self._source, self._rows, check):
            if not self.tokens:  # only the sentences were counted, and these show how long they are
                self.tokens = len(tokens) * max(self._sentences, sentences) // max(sentences, 1)
            seen += len(tokens)
            yield tokens
        if check:
            check.finish()
        if not seen and (self.tokens or self._sentences):
            raise RuntimeError(
                "the corpus came up empty where an earlier pass, or the totals given, had sentences: "
                "its __iter__ must start again each time it is called, and its sentences must not be spent iterators"
            )
        self.tokens = seen


def epochs_of(
    source: Source,
    check: FitCheck,
    tokens: int | None,
    sentences: int | None,
    require_length: Callable[[int], object] = lambda tokens: None,
) -> Epochs:
    """Prepare a corpus for training with a vocabulary that is already built.

    Args:
        source: The corpus. It is stored, unless it may change from one pass to the next.
        check: What holds the vocabulary, and judges whether the corpus fits it.
        tokens: The number of tokens expected, if it is known.
        sentences: The number of sentences expected, if it is known.
        require_length: Is given a stored corpus's number of tokens, and may refuse it before its fit is judged.

    Returns:
        The corpus as training reads it.

    Raises:
        RuntimeError: The corpus is an iterator that is spent.
        ValueError: The corpus does not fit the vocabulary.
    """
    if source.changes:
        return Streamed(source, check.rows, tokens, sentences, check)
    stored = Stored.encode(source, check.rows, check)
    if source.one_shot and not stored.tokens and (tokens or sentences):
        raise RuntimeError("the corpus came up empty: an iterator can be read only once, so make a new one")
    require_length(stored.tokens)
    check.finish()
    return stored
