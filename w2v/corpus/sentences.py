"""Python iterables of sentences as a corpus."""

import io
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from w2v import _core
from w2v.corpus.source import PIECE_TOKENS, Piece, Reading, Source
from w2v.corpus.tokenizers import tokenized_pieces
from w2v.formats.cells import choose_column, is_null


def _cells(rows: Iterable[Any], column: Any, split: bool) -> Iterator[Any]:
    """The field `column` of each row that is a mapping, and each other row as it is. With `split`, text is split."""
    for row in rows:
        cell = row
        if isinstance(row, Mapping):
            cell = row[column if column in row else choose_column(list(row), column, "a row")]
        if not is_null(cell):
            yield cell.split() if split and isinstance(cell, str) else cell


@dataclass
class Sentences(Source):
    """A Python iterable of sentences.

    Args:
        sentences: Each is a list of tokens, a str if `reading` has a tokenizer, or a mapping if it has a column.
        reading: How to read them.
        changes: Whether each pass may yield something new.
        one_shot: Whether a pass may use the iterable up.
    """

    sentences: Iterable[Any]
    reading: Reading
    changes: bool = False
    one_shot: bool = False
    _peeked: list[Any] = field(default_factory=list)  # a sentence that `has_more` took from the iterator

    def files_read(self) -> list[Any]:
        return [self.sentences] if isinstance(self.sentences, io.IOBase) else []

    def has_more(self) -> bool:
        if not isinstance(self.sentences, Iterator):
            return False
        try:
            self._peeked = [next(self.sentences)]
        except Exception:  # a spent iterator may fail in any way, for example if its file has been closed
            return False
        return True

    def pieces(self) -> Iterator[Piece]:
        # chain calls iter() once, which matters because some iterators start again at each call.
        sentences: Iterator[Any] = chain(self._peeked, self.sentences)
        self._peeked = []
        if self.reading.has_column:
            sentences = _cells(sentences, self.reading.column, split=self.reading.tokenizer is None)
        if self.reading.tokenizer is not None:
            yield from tokenized_pieces(sentences, self.reading.tokenizer, self.reading.workers)
            return
        while True:
            words = _core.WordTable()
            tokens, count = words.encode_sentences(sentences, PIECE_TOKENS)
            if not count:
                return
            yield Piece(words, tokens, count)
