"""Python iterables of sentences as a corpus."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from w2v import _core
from w2v.corpus.source import PIECE_TOKENS, Piece, Reading, Source
from w2v.corpus.tokenizers import tokenized_pieces


@dataclass
class Sentences(Source):
    sentences: Iterable[Any]
    reading: Reading
    changes: bool = False
    one_shot: bool = False

    def pieces(self) -> Iterator[Piece]:
        if self.reading.tokenizer is not None:
            yield from tokenized_pieces(self.sentences, self.reading.tokenizer, self.reading.workers)
            return
        # A generator of our own, because iter() on some iterators starts them again.
        sentences = (sentence for sentence in self.sentences)
        while True:
            words = _core.WordTable()
            tokens, count = words.encode_sentences(sentences, PIECE_TOKENS)
            if not count:
                return
            yield Piece(words, tokens, count)
