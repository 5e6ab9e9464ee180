"""Documents as a corpus. A document is a sentence with tags, such as its number or its author.

The words are read as those of any corpus are, so they are counted, split and joined in the usual way. The tags are
noted on the side, with the place where each document starts. `w2v.corpus.tags` puts them back in for training.
"""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Tokens
from w2v.corpus.inputs import Opener, _restarts, open_files
from w2v.corpus.readers import decoded_sentences
from w2v.corpus.sentences import Sentences
from w2v.corpus.source import Piece, Reading, Source
from w2v.corpus.spool import Recorded
from w2v.corpus.text_files import BLANK, TextFiles
from w2v.corpus.tokenizers import Split, resolve
from w2v.formats.files import File, is_path
from w2v.formats.listing import list_files


class TaggedDocument(NamedTuple):
    """A document for `Doc2Vec`. Any other object with these two attributes serves too.

    Args:
        words: Its tokens, or its text if the model has a `tokenizer`.
        tags: A list of str or int keys, each of which gets a vector. Usually it is one key that only this document has.
            A str by itself is one key.
    """

    words: Any
    tags: Any


class TaggedLineDocument:
    """A text file with a document on each line. The tag is the line's number from 0, and blank lines count.

    Iterating over it gives a `TaggedDocument` for each line. A model reads the file directly, which is much faster.

    Args:
        source: A path, which may be compressed, or an open file. Each pass starts at the file's beginning.

    Example:
        >>> import io
        >>> list(TaggedLineDocument(io.StringIO("red fox\\n\\nhen")))[1:]
        [TaggedDocument(words=[], tags=[1]), TaggedDocument(words=['hen'], tags=[2])]
    """

    def __init__(self, source: File | list[File]) -> None:
        self.source = source

    def _lines(self, reading: Reading) -> Source:
        return TextFiles(list_files(self.source), reading, blank=BLANK, rewinds=True)

    def __iter__(self) -> Iterator[TaggedDocument]:
        """Read the documents from the start."""
        for number, words in enumerate(decoded_sentences(self._lines(Reading()).pieces())):
            yield TaggedDocument([] if words == [BLANK] else words, [number])


class Tagging(NamedTuple):
    """The documents that start in one piece of a corpus, with their tags.

    Attributes:
        starts: Where in the piece each document starts. One without words starts where the next does.
        is_empty: Whether each has no words.
        tags: The distinct tags, each with the number of documents that have it.
        ids: The tags of one document after another, by their ids in `tags`.
        owners: For each of those, the number of its document within the piece.
        tokens: The length of the piece.
    """

    starts: Counts
    is_empty: Array
    tags: _core.WordTable
    ids: Tokens
    owners: Counts
    tokens: int


@dataclass(frozen=True)
class _NeverEmpty:
    """A tokenizer that gives `BLANK` for a text without tokens."""

    split: Split

    def __call__(self, text: str) -> list[Any]:
        return (text.strip() != BLANK and list(self.split(text))) or [BLANK]


class _Words:
    """The words of each of `documents`, or `BLANK` if it has none. Its tags wait in the queue `tags`."""

    def __init__(self, documents: Iterable[Any]) -> None:
        self._documents = documents
        self.tags: deque[Any] = deque()

    def __iter__(self) -> Iterator[Any]:
        self.tags.clear()
        for document in self._documents:
            words, tags = getattr(document, "words", None), getattr(document, "tags", None)
            if type(words) is not list or type(tags) is not list:
                words, tags = _checked(document)
            self.tags.append(dict.fromkeys(tags))  # a tag counts once in a document
            yield words if len(words) or isinstance(words, str) else [BLANK]


def _checked(document: Any) -> tuple[Sized, Iterable[Any]]:
    if not (hasattr(document, "words") and hasattr(document, "tags")):
        raise TypeError(
            f"a document must be a TaggedDocument(words, tags), not a {type(document).__name__}: {document!r:.60}"
        )
    words, tags = document.words, [document.tags] if isinstance(document.tags, str) else document.tags
    if isinstance(tags, bytes) or not np.iterable(tags):
        raise TypeError(f"a document's tags must be a list, such as [{tags!r:.40}], not a {type(tags).__name__}")
    if not isinstance(words, str):
        _core.require_sentence(words)
    return words if isinstance(words, Sized) else list(words), tags


class Documents(Source):
    """The words of a corpus of documents, as pieces.

    Args:
        source: The words, with the token `BLANK` for a document that has none.
        tags: Where `source` leaves the tags of each document as it reads it. With None, documents are numbered from 0.

    Attributes:
        taggings: The documents that start in each piece of the latest pass, as far as that has come.
    """

    def __init__(self, source: Source, tags: deque[Any] | None = None) -> None:
        self._source, self._tags, self.changes, self.one_shot = source, tags, source.changes, source.one_shot
        self.taggings: list[Tagging] = []

    def files_read(self) -> Sequence[File]:
        return self._source.files_read()

    def pieces(self) -> Iterator[Piece]:
        taggings: list[Tagging] = []
        documents, is_open = 0, False
        for piece in self._source.pieces():
            words, tokens = piece.words, piece.tokens
            ends = np.flatnonzero(tokens & _core.ENDS_SENTENCE) + 1
            starts = ends if is_open else np.append(0, ends)
            is_open, starts = bool(not len(starts) or starts[-1] < len(tokens)), starts[starts < len(tokens)]
            blank = int(words.add_counts([(BLANK, 0)])[0])
            is_empty = tokens[starts] == blank << 1 | _core.ENDS_SENTENCE
            tokens = np.delete(tokens, starts[is_empty]) if is_empty.any() else tokens
            real = _core.WordTable()
            _core.translate(tokens, real.absorb(words, np.arange(len(words)) != blank))
            starts = starts - is_empty.cumsum() + is_empty
            taggings.append(Tagging(starts, is_empty, *self._tags_of(documents, len(starts)), len(tokens)))
            # A pass that finds nothing leaves the last one's list, because a recording of that may be played back.
            self.taggings, documents = taggings, documents + len(starts)
            yield Piece(real, tokens, len(ends))

    def _tags_of(self, first: int, count: int) -> tuple[_core.WordTable, Tokens, Counts]:
        table, numbers = _core.WordTable(), np.arange(count, dtype=np.int64)
        if self._tags is None:
            return table, table.encode_integers(first + numbers) >> 1, numbers
        tags = [self._tags.popleft() for _ in range(count)]
        try:
            tokens, _ = table.encode_sentences(iter([list(chain.from_iterable(tags))]), sys.maxsize)
        except TypeError as error:
            raise TypeError(str(error).replace("a token", "a tag")) from None
        return table, tokens >> 1, numbers.repeat(list(map(len, tags)))


def open_documents(documents: Any, corpus_file: Any, reading: Reading, /) -> Documents:
    """Like `open_source`, with the same `corpus_file`, `reading`, result and errors, for tagged `documents`."""
    if (documents is None) == (corpus_file is None):
        raise TypeError("give either documents (corpus_iterable) or corpus_file, and not both")
    if isinstance(corpus_file, list) and any(hasattr(each, "words") for each in corpus_file):
        raise TypeError("corpus_file must be files, not documents: pass those as the first argument")
    phrases, words = reading.phrases, None
    if reading.tokenizer is not None:
        reading = replace(reading, tokenizer=_NeverEmpty(resolve(reading.tokenizer)))
    if corpus_file is not None:
        source = open_files(corpus_file, reading, BLANK)
    elif type(documents).__dict__.get("__iter__") is TaggedLineDocument.__iter__:
        source = documents._lines(reading)
    elif is_path(documents) or isinstance(documents, Mapping) or not _is_iterable(documents):
        raise TypeError(
            f"documents must be an iterable of TaggedDocument, not a {type(documents).__name__}: {documents!r:.60}. "
            "For a file, pass corpus_file="
        )
    else:
        one_shot, words = isinstance(documents, Iterator), _Words(documents)
        changes = _restarts(type(documents)) if one_shot else type(documents) not in (list, tuple)
        source = Sentences(words, reading, changes=changes, one_shot=one_shot)
    return Documents(source if phrases is None else phrases._joined(source), words.tags if words else None)


def _is_iterable(documents: Any) -> bool:
    return isinstance(documents, Iterable) or hasattr(documents, "__getitem__")


class DocumentOpener(Opener):
    """An `Opener` of documents."""

    _open_source = staticmethod(open_documents)


def documents_in(source: Source) -> Documents:
    """Return the `Documents` that a `DocumentOpener` gave as `source`, or of which `source` is the recording."""
    documents = source._source if isinstance(source, Recorded) else source
    assert isinstance(documents, Documents)
    return documents
