"""gensim's corpus readers. They iterate as lists of str, and train without making any."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from w2v import _core
from w2v.corpus.source import Encodable, Piece, Reading, Source
from w2v.corpus.text_files import TextFiles, list_files
from w2v.settings import whole_number

MAX_WORDS_IN_BATCH = 10_000


def decoded_sentences(pieces: Iterable[Piece]) -> Iterator[list[Any]]:
    """The sentences as lists of keys, without the empty ones."""
    carried: list[Any] = []
    for piece in pieces:
        keys = np.fromiter(piece.words.keys(), object, len(piece.words))[piece.tokens >> 1].tolist()
        start = 0
        for end in (np.flatnonzero(piece.tokens & _core.ENDS_SENTENCE) + 1).tolist():
            yield carried + keys[start:end] if carried else keys[start:end]
            carried, start = [], end
        carried += keys[start:]


class LineSentence(Encodable):
    """A text file, compressed or not, with a sentence on each line and tokens between white space.

    `source` is a path or an open file. A line of over `max_sentence_length` tokens becomes several
    sentences, and `limit` is the number of lines to read. `encoding` defaults to the model's, or UTF-8.
    """

    _lines_end_sentences = True

    def __init__(
        self,
        source: Any,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str | None = None,
    ) -> None:
        self.source = source
        self.max_sentence_length = whole_number("max_sentence_length", max_sentence_length, 1)
        self.limit = None if limit is None else whole_number("limit", limit, 0)
        self.encoding = encoding

    def _files(self) -> list[Any]:
        return list_files(self.source)

    def _text_files(self, reading: Reading) -> TextFiles:
        reading = replace(reading, encoding=self.encoding or reading.encoding)
        return TextFiles(
            self._files(), reading, self.limit, self.max_sentence_length, self._lines_end_sentences, rewinds=True
        )

    def _source(self, reading: Reading) -> Source | None:
        return self._text_files(reading) if type(self).__iter__ is LineSentence.__iter__ else None

    def __iter__(self) -> Iterator[list[str]]:
        return decoded_sentences(self._text_files(Reading()).pieces())


class PathLineSentences(LineSentence):
    """Like `LineSentence`, for all the files of a folder in order of name. `limit` holds for each."""

    def __init__(
        self,
        source: Any,
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str | None = None,
    ) -> None:
        super().__init__(source, max_sentence_length, limit, encoding)
        self.input_files = list_files(source)

    def _files(self) -> list[Any]:
        return self.input_files


class Text8Corpus(LineSentence):
    """A file taken as one run of tokens, whatever its lines, in sentences of `max_sentence_length`."""

    _lines_end_sentences = False

    def __init__(self, fname: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH, encoding: str | None = None) -> None:
        super().__init__(fname, max_sentence_length, encoding=encoding)
        self.fname = fname
