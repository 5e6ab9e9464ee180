"""Python iterables of sentences as a corpus."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from w2v import _core
from w2v.corpus.source import PIECE_TOKENS, Piece, Reading, Source
from w2v.corpus.tokenizers import tokenized_pieces


@dataclass
class Sentences(Source):
    """A Python iterable of sentences.

    Args:
        sentences: Each is a list of tokens, or a str if `reading` has a tokenizer.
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
        sentences, self._peeked = chain(self._peeked, self.sentences), []
        if self.reading.tokenizer is not None:
            yield from tokenized_pieces(sentences, self.reading.tokenizer, self.reading.workers)
            return
        while True:
            words = _core.WordTable()
            tokens, count = words.encode_sentences(sentences, PIECE_TOKENS)
            if not count:
                return
            yield Piece(words, tokens, count)
