"""Splitting raw text into tokens with a Python function, on all workers."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from w2v import _core
from w2v.corpus.source import Piece
from w2v.extras import import_extra
from w2v.parallel import ordered_map
from w2v.settings import Tokenizer

Split = Callable[[str], Iterable[Any]]
UNSAVED = "a function that was not saved"
_BATCH_CHARACTERS = 1 << 16  # a fraction of a second of jieba, so that Ctrl-C is heard


@cache
def _simple() -> Split:
    # \w leaves out combining marks, which would break Hindi or Thai words apart.
    marks = "".join(char for char in map(chr, range(0x10000)) if unicodedata.category(char)[0] == "M")
    find = re.compile(rf"\w[\w{marks}]*").findall
    return lambda text: find(text.lower())


def _jieba() -> Split:
    jieba = import_extra("jieba", "zh")
    jieba.setLogLevel(logging.WARNING)
    jieba.initialize()  # once, before the workers fork
    return lambda text: [word for word in jieba.cut(text) if not word.isspace()]


NAMED: dict[str, Callable[[], Split]] = {"simple": _simple, "jieba": _jieba}


def resolve(tokenizer: Tokenizer) -> Split:
    if callable(tokenizer):
        return tokenizer
    if tokenizer == UNSAVED:
        raise ValueError("this model's tokenizer was a function, which files do not hold: set model.tokenizer again")
    if tokenizer not in NAMED:
        raise ValueError(f"tokenizer must be a function, {' or '.join(map(repr, NAMED))}, not {tokenizer!r}")
    return NAMED[tokenizer]()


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
    """Each str is a sentence to split; a sentence that is already a list stays as it is."""
    split = resolve(tokenizer)

    def encode(batch: list[Any]) -> Piece:
        words = _core.WordTable()
        sentences = (split(text) if isinstance(text, str) else text for text in batch)
        return Piece(words, *words.encode_sentences(sentences, 1 << 62))

    return ordered_map(encode, _batches(texts), workers, queued=workers, fork=True)
