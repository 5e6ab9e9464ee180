"""Splitting raw text into tokens with a Python function, on all workers."""

import logging
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

from w2v import _core
from w2v.compat.gensim_text import encode_preprocessed, simple_preprocess
from w2v.corpus.source import Piece
from w2v.extras import import_extra
from w2v.processes import process_map
from w2v.settings import Tokenizer

Split = Callable[[str], Iterable[Any]]
"""A function from a sentence's text to its tokens."""
UNSAVED = "a function that was not saved"
"""What a model's file holds in place of a tokenizer that is a function."""
_BATCH_CHARACTERS = 1 << 16  # jieba splits this much in a fraction of a second


@cache
def _simple() -> Split:
    # \w leaves out combining marks, which would break Hindi or Thai words apart.
    marks = "".join(char for char in map(chr, range(0x10000)) if unicodedata.category(char)[0] == "M")
    find = re.compile(rf"\w[\w{marks}]*").findall
    return lambda text: find(text.lower())


def _jieba() -> Split:
    jieba = import_extra("jieba", "zh")
    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()
    return lambda text: [word for word in jieba.cut(text) if not word.isspace()]


NAMED: dict[str, Callable[[], Split]] = {
    "simple": _simple,
    "jieba": _jieba,
    "simple_preprocess": lambda: simple_preprocess,
}
"""What makes each tokenizer that can be asked for by name."""


def resolve(tokenizer: Tokenizer) -> Split:
    """The function that a `tokenizer=` setting stands for.

    Args:
        tokenizer: A function, or one of the names in `NAMED`.

    Returns:
        A function from text to tokens.

    Raises:
        ValueError: The name is unknown, or stands for a function that a saved model lost.
    """
    if callable(tokenizer):
        return tokenizer
    if tokenizer == UNSAVED:
        raise ValueError("this model's tokenizer was a function, which files do not hold: set model.tokenizer again")
    if tokenizer not in NAMED:
        raise ValueError(f"tokenizer must be a function, {' or '.join(map(repr, NAMED))}, not {tokenizer!r}")
    return NAMED[tokenizer]()


def saved_form(tokenizer: Tokenizer | None) -> str | None:
    """Return what a file holds for `tokenizer`: its name if it has one, and `UNSAVED` for any other function."""
    if tokenizer is simple_preprocess:
        return "simple_preprocess"
    return UNSAVED if callable(tokenizer) else tokenizer


def split_text(text: Any, tokenizer: Tokenizer | None) -> list[Any]:
    """Return the tokens of one `text`, by `tokenizer` or else at white space. A list of tokens stays as it is."""
    if isinstance(text, str):
        return text.split() if tokenizer is None else list(resolve(tokenizer)(text))
    _core.require_sentence(text)
    return list(text)


class _Encoder:
    """Turns a batch of texts into a piece. When it is pickled, it takes jieba's dictionary along.

    jieba keeps the words that a program adds in a global, which a new process would not have.
    """

    def __init__(self, split: Split) -> None:
        self._split = split

    def __call__(self, batch: list[Any]) -> Piece:
        if self._split is simple_preprocess and all(isinstance(text, str) for text in batch):
            return Piece(*encode_preprocessed(batch), len(batch))
        words = _core.WordTable()
        sentences = (self._split(text) if isinstance(text, str) else text for text in batch)
        return Piece(words, *words.encode_sentences(sentences, sys.maxsize))

    def __reduce__(self) -> tuple[Any, ...]:
        split, jieba = self._split, sys.modules.get("jieba")
        if jieba is None or not jieba.dt.initialized:
            return _Encoder, (split,)
        if getattr(split, "__self__", None) is jieba.dt:  # such as jieba.lcut, whose object holds a lock
            split = partial(_call_jieba, split.__name__)
        dictionary = {name: value for name, value in vars(jieba.dt).items() if name != "lock"}
        return _with_jieba, (split, dictionary, jieba.finalseg.Force_Split_Words)


def _call_jieba(method: str, text: str) -> Iterable[Any]:
    return getattr(sys.modules["jieba"].dt, method)(text)


def _with_jieba(split: Split, dictionary: dict[str, Any], always_split: set[str]) -> _Encoder:
    jieba = import_extra("jieba", "zh")
    vars(jieba.dt).update(dictionary)
    jieba.finalseg.Force_Split_Words.update(always_split)
    return _Encoder(split)


def _batches(texts: Iterable[Any]) -> Iterator[list[Any]]:
    batch, size = [], 0
    for text in texts:
        if not isinstance(text, str):
            _core.require_sentence(text)
        batch.append(text if isinstance(text, str) else list(text))
        size += 1 + len(batch[-1])
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def tokenized_pieces(texts: Iterable[Any], tokenizer: Tokenizer, workers: int) -> Iterator[Piece]:
    """Split and encode raw text.

    Args:
        texts: The sentences. Each str is split, and one that is a list of tokens already stays as it is.
        tokenizer: A function, or one of the names in `NAMED`.
        workers: The most processes to split a long corpus with.

    Returns:
        The pieces of the corpus, in order.
    """
    return process_map(_Encoder(resolve(tokenizer)), _batches(texts), workers)
