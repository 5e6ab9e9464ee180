"""gensim's corpus readers. Iterating over one gives lists of str, but a model reads its files without making any."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from w2v import _core
from w2v.corpus.source import Encodable, Piece, Reading, Source
from w2v.corpus.text_files import TextFiles
from w2v.formats.files import File
from w2v.formats.listing import list_files
from w2v.settings import whole_number

MAX_WORDS_IN_BATCH = 10_000
"""gensim's name for the default length of the longest sentence."""


def decoded_sentences(pieces: Iterable[Piece]) -> Iterator[list[Any]]:
    """The sentences of `pieces` as lists of keys, without the empty ones."""
    carried: list[Any] = []
    for piece in pieces:
        keys = np.fromiter(piece.words.keys(), object, len(piece.words))[piece.tokens >> 1].tolist()
        start = 0
        for end in (np.flatnonzero(piece.tokens & _core.ENDS_SENTENCE) + 1).tolist():
            yield carried + keys[start:end] if carried else keys[start:end]
            carried, start = [], end
        carried += keys[start:]


class LineSentence(Encodable):
    """A text file with a sentence on each line, and white space between tokens.

    Iterating over it gives each sentence as a list of str. A model reads the file directly, which is much faster.

    Args:
        source: A path, which may end in .gz, .bz2, .xz or .zst, or an open file. Each pass starts at the file's
            beginning, unless the file cannot seek.
        max_sentence_length: A line with more tokens than this becomes several sentences.
        limit: The most lines to read, or None for all.
        encoding: That of the text. It defaults to the model's when training, and otherwise to UTF-8.

    Raises:
        ValueError: `max_sentence_length` is below 1, or `limit` is negative.

    Example:
        >>> import io
        >>> list(LineSentence(io.StringIO("the red fox\\na red hen")))
        [['the', 'red', 'fox'], ['a', 'red', 'hen']]
    """

    _lines_end_sentences = True

    def __init__(
        self,
        source: File | list[File],
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str | None = None,
    ) -> None:
        self.source = source
        self.max_sentence_length = whole_number("max_sentence_length", max_sentence_length, 1)
        self.limit = None if limit is None else whole_number("limit", limit, 0)
        self.encoding = encoding

    def _files(self) -> list[File]:
        return list_files(self.source)

    def _text_files(self, reading: Reading) -> TextFiles:
        reading = replace(reading, encoding=self.encoding or reading.encoding)
        return TextFiles(
            self._files(), reading, self.limit, self.max_sentence_length, self._lines_end_sentences, rewinds=True
        )

    def _source(self, reading: Reading) -> Source | None:
        # A subclass with an __iter__ of its own may change the tokens, so it has to be iterated over.
        return self._text_files(reading) if type(self).__iter__ is LineSentence.__iter__ else None

    def __iter__(self) -> Iterator[list[str]]:
        """Read the sentences from the start, each as a list of str. Blank lines are skipped."""
        return decoded_sentences(self._text_files(Reading()).pieces())


class PathLineSentences(LineSentence):
    """Like `LineSentence`, for the files in and below a folder, in order of name. Hidden files are skipped.

    Args:
        source: A folder, or a single file. Its files are listed once, in the attribute `input_files`.
        max_sentence_length: A line with more tokens than this becomes several sentences.
        limit: The most lines to read from each file, or None for all.
        encoding: That of the text. It defaults to the model's when training, and otherwise to UTF-8.

    Raises:
        ValueError: `max_sentence_length` is below 1, or `limit` is negative.
        FileNotFoundError: `source` does not exist.

    Example:
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = pathlib.Path(folder, "1.txt").write_text("the red fox")
        ...     _ = pathlib.Path(folder, "2.txt").write_text("a red hen")
        ...     list(PathLineSentences(folder))
        [['the', 'red', 'fox'], ['a', 'red', 'hen']]
    """

    def __init__(
        self,
        source: File | list[File],
        max_sentence_length: int = MAX_WORDS_IN_BATCH,
        limit: int | None = None,
        encoding: str | None = None,
    ) -> None:
        super().__init__(source, max_sentence_length, limit, encoding)
        self.input_files = list_files(source)

    def _files(self) -> list[File]:
        return self.input_files


class Text8Corpus(LineSentence):
    """A text file taken as one run of tokens, whatever its lines, and cut into sentences of equal length.

    Args:
        fname: A path, which may end in .gz, .bz2, .xz or .zst, or an open file.
        max_sentence_length: The tokens in each sentence but the last.
        encoding: That of the text. It defaults to the model's when training, and otherwise to UTF-8.

    Raises:
        ValueError: `max_sentence_length` is below 1.

    Example:
        >>> import io
        >>> list(Text8Corpus(io.StringIO("one two three four five"), max_sentence_length=2))
        [['one', 'two'], ['three', 'four'], ['five']]
    """

    _lines_end_sentences = False

    def __init__(self, fname: File, max_sentence_length: int = MAX_WORDS_IN_BATCH, encoding: str | None = None) -> None:
        super().__init__(fname, max_sentence_length, encoding=encoding)
        self.fname = fname
