"""Integer matrices and Arrow list columns as a corpus, read from their buffers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Tokens
from w2v.corpus.source import PIECE_TOKENS, Piece, Source
from w2v.extras import import_extra
from w2v.parallel import ordered_map


def _encode_integers(words: _core.WordTable, values: Array) -> Tokens:
    if values.dtype == np.uint64 and values.max(initial=0) >> np.uint64(63):  # too large for int64
        return words.encode_sentences(iter([values.ravel().tolist()]), 1)[0] & ~np.uint32(_core.ENDS_SENTENCE)
    return words.encode_integers(np.ascontiguousarray(values, np.int64).ravel())


def _piece(words: _core.WordTable, tokens: Tokens, lengths: Array) -> Piece:
    """A piece from the tokens of whole sentences with these `lengths`, whose ends are not marked yet."""
    tokens[lengths[lengths > 0].cumsum() - 1] |= _core.ENDS_SENTENCE
    return Piece(words, tokens, len(lengths))


@dataclass
class IntegerRows(Source):
    """A matrix of int tokens, in which each row is a sentence.

    Args:
        matrix: A 2-D array of any integer type.
        workers: The threads that encode it.
    """

    matrix: Array
    workers: int

    def pieces(self) -> Iterator[Piece]:
        def encode(start: int) -> Piece:
            rows, words = self.matrix[start : start + step], _core.WordTable()
            return _piece(words, _encode_integers(words, rows), np.full(len(rows), rows.shape[1]))

        step = PIECE_TOKENS // (self.matrix.shape[1] + 1) + 1
        return ordered_map(encode, range(0, len(self.matrix), step), self.workers)


def _arrow_tokens(words: _core.WordTable, values: Any) -> Tokens:
    arrow = import_extra("pyarrow", "arrow")
    if arrow.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if values.null_count:
        raise TypeError("a token must be a str or an int, but the Arrow column holds a null inside a list")
    if len(values) == 0:
        return np.empty(0, np.uint32)
    if arrow.types.is_integer(values.type):
        return _encode_integers(words, values.to_numpy())
    if "string" not in str(values.type):
        raise TypeError(f"a token must be a str or an int, not Arrow's {values.type}")
    values = values.cast(arrow.large_string())
    _, offsets, text = values.buffers()
    offsets = np.frombuffer(offsets, np.int64)[values.offset : values.offset + len(values) + 1]
    return words.encode_strings(np.frombuffer(text or b"", np.uint8), offsets)


@dataclass
class ArrowLists(Source):
    """An Arrow column in which each list is a sentence. A null list is an empty sentence.

    Args:
        column: An `Array` or `ChunkedArray` of lists of strings or integers.
        workers: The threads that encode it.
    """

    column: Any
    workers: int

    def _slices(self) -> Iterator[tuple[Any, Array]]:
        """The column in slices of about a piece each, with the lengths of their sentences."""
        for chunk in getattr(self.column, "chunks", [self.column]):
            lengths = chunk.value_lengths().fill_null(0).to_numpy()
            cuts = np.flatnonzero(np.diff((lengths + 1).cumsum(dtype=np.int64) // PIECE_TOKENS)) + 1
            for start, end in pairwise([0, *cuts.tolist(), len(chunk)]):
                yield chunk[start:end], lengths[start:end]

    def pieces(self) -> Iterator[Piece]:
        def encode(part: tuple[Any, Array]) -> Piece:
            words = _core.WordTable()
            return _piece(words, _arrow_tokens(words, part[0].flatten()), part[1])

        return ordered_map(encode, self._slices(), self.workers)
