"""Choosing the source for whatever the user passed."""

import inspect
import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, ValuesView
from dataclasses import replace
from typing import Any

import numpy as np

from w2v.corpus.columns import IntegerRows
from w2v.corpus.frames import cells_of, column_of, is_column, is_frame
from w2v.corpus.sentences import Sentences
from w2v.corpus.source import Encodable, Reading, Source
from w2v.corpus.spool import Recorded
from w2v.corpus.table_files import TableFiles
from w2v.corpus.text_files import TextFiles
from w2v.formats.files import File, is_path
from w2v.formats.listing import list_files


class Files(list[File]):
    """A list that is known to hold files, such as names and standard input, and so cannot be taken for sentences."""


def names_files(corpus: Any) -> bool:
    """Whether `corpus` is a path, `Files` or a list of `Path` objects. A list of str is raw text, not file names."""
    if is_path(corpus) or isinstance(corpus, Files):
        return True
    return isinstance(corpus, list) and bool(corpus) and isinstance(corpus[0], os.PathLike)


def open_files(files: Any, reading: Reading, blank: str | None = None) -> Source:
    """Return `files` as tables if `reading` has a column, and otherwise as text. `TextFiles` describes `blank`."""
    if reading.has_column:
        return TableFiles(list_files(files), reading)
    return TextFiles(list_files(files), reading, blank=blank, refuses_tables=reading.column is None)


def open_corpus(corpus: Any, reading: Reading, corpus_file: Any = None) -> Source:
    """Like `open_source`, for a single argument that may be sentences or may name files.

    Args:
        corpus: Sentences, a path, or a list of `Path` objects.
        reading: How to read them.
        corpus_file: Files, instead of `corpus`.

    Returns:
        The source of the corpus.
    """
    if corpus_file is None and names_files(corpus):
        corpus, corpus_file = None, corpus
    return open_source(corpus, corpus_file, reading)


def open_source(sentences: Any, corpus_file: Any, reading: Reading) -> Source:
    """Choose the fastest way to read a corpus. Nothing is taken from an iterator yet.

    Args:
        sentences: An iterable of sentences, an integer matrix, a data frame or a column. None if there are files.
        corpus_file: A file, a folder, a pattern or a list of those. None if there are sentences.
        reading: How to read them.

    Returns:
        The source of the corpus.

    Raises:
        TypeError: Both or neither were given, or what was given is not a corpus.
        FileNotFoundError: A file is missing.
    """
    if (sentences is None) == (corpus_file is None):
        raise TypeError("give either sentences (corpus_iterable) or corpus_file, and not both")
    if reading.phrases is not None:
        return reading.phrases._joined(open_source(sentences, corpus_file, replace(reading, phrases=None)))
    if corpus_file is not None:
        return open_files(corpus_file, reading)
    if isinstance(sentences, Encodable) and (source := sentences._source(reading)):
        return source
    iterable = isinstance(sentences, Iterable) or hasattr(sentences, "__getitem__")
    if is_path(sentences) or isinstance(sentences, bytes) or not iterable:
        raise TypeError(
            f"sentences must be an iterable, and a sentence a list of tokens, not a {type(sentences).__name__}: "
            f"{sentences!r:.60}. For a file, pass corpus_file="
        )
    if is_frame(sentences):
        sentences = column_of(sentences, reading.column)
    if is_column(sentences) and isinstance(sentences := cells_of(sentences, reading), Source):
        return sentences
    if isinstance(sentences, Mapping):
        raise TypeError("sentences is a mapping, which iterates over its keys: pass its values(), or one of them")
    if isinstance(sentences, np.ndarray) and sentences.ndim == 2 and sentences.dtype.kind in "iu":
        return IntegerRows(sentences, reading.workers)
    if isinstance(sentences, Iterator):
        return Sentences(sentences, reading, changes=_restarts(type(sentences)), one_shot=True)
    changes = not (type(sentences) in (list, tuple) or isinstance(sentences, np.ndarray))
    if changes or reading.shared:
        _refuse_stored_iterators(sentences)
    return Sentences(sentences, reading, changes=changes)


class Opener:
    """Opens the corpora of one model. It records one that can be read only once, so that later calls can too."""

    _open_source: Callable[[Any, Any, Reading], Source] = staticmethod(open_source)

    def __init__(self) -> None:
        self._spent: tuple[Any, Recorded] | None = None  # the corpus as the user passed it, and its recording

    def open(self, sentences: Any, corpus_file: Any, reading: Reading, again: bool) -> Source:
        """Like `open_source`, with the same `sentences`, `corpus_file`, `reading`, result and errors.

        `again` says that a later call will read the same corpus, as `train` does after `build_vocab`.
        """
        corpus = corpus_file if sentences is None else sentences
        if self._spent and self._spent[0] is corpus:
            return self._spent[1]
        source = self._open_source(sentences, corpus_file, reading)
        if source.one_shot and (again or source.changes):
            self._spent = corpus, Recorded(source)
            return self._spent[1]
        return source

    def release(self) -> None:
        """Close the recording's temporary file. A recording that is small enough to be in memory can serve again."""
        if self._spent and self._spent[1].on_disk:
            self._spent = None


def _refuse_stored_iterators(sentences: Any) -> None:
    """A container can be read many times, but an iterator inside it is empty after the first."""
    # Any other iterable may make its sentences anew in each pass, and looking at them would cost a pass.
    if type(sentences) not in (list, tuple, set, deque, np.ndarray) and not isinstance(sentences, ValuesView):
        return
    for kind in set(map(type, sentences)):
        if issubclass(kind, Iterator) and not _restarts(kind):
            raise TypeError(
                f"a sentence must be a list of tokens, not a {kind.__name__}, which can be read only once: "
                "use [list(sentence) for sentence in sentences]"
            )


def _restarts(kind: type[Iterator[Any]]) -> bool:
    """A class of the user's that is its own iterator may start again in `__iter__`."""
    return inspect.isfunction(kind.__iter__) and not issubclass(kind, io.IOBase)
