"""Integer matrices and Arrow columns as a corpus, read from their buffers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, pairwise
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Tokens
from w2v.corpus.source import MOST_READERS, PIECE_TOKENS, Piece, Reading, Source
from w2v.corpus.tokenizers import tokenized_pieces
from w2v.extras import import_extra
from w2v.formats.cells import as_text, is_list, is_text
from w2v.formats.text import CHUNK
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


def _text_buffers(strings: Any) -> tuple[Array, Array]:
    """The bytes of an Arrow array of strings, and where in them each string starts and the last one ends."""
    _, offsets, text = strings.buffers()
    width = np.int64 if "large" in str(strings.type) else np.int32
    offsets = np.frombuffer(offsets, width, strings.offset + len(strings) + 1)
    return np.frombuffer(text or b"", np.uint8), offsets[strings.offset :].astype(np.int64, copy=False)


def _integers(values: Any) -> Array:
    """An Arrow array of integers as NumPy's. Its own `to_numpy` imports pandas, which takes half a second."""
    return np.frombuffer(values.buffers()[1] or b"", str(values.type), values.offset + len(values))[values.offset :]


def arrow_tokens(words: _core.WordTable, values: Any, reading: Reading) -> Tokens:
    """Make a token of each entry of an Arrow array.

    Args:
        words: The table that numbers and counts the tokens.
        values: Strings or integers, without nulls.
        reading: How to decode strings that are stored as bytes.

    Returns:
        The tokens, with no sentence's end marked.

    Raises:
        TypeError: The values are of another type.
    """
    arrow = import_extra("pyarrow", "arrow")
    if arrow.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if len(values) == 0:
        return np.empty(0, np.uint32)
    if arrow.types.is_integer(values.type):
        return _encode_integers(words, _integers(values))
    if not is_text(values.type):
        raise TypeError(f"a token must be a str or an int, not Arrow's {values.type}")
    return words.encode_strings(*_text_buffers(as_text(values, reading.encoding, reading.unicode_errors)))


def _slices(cells: Any, sizes: Array, most: int) -> Iterator[Any]:
    """`cells` in slices whose `sizes` add up to about `most`."""
    cuts = np.flatnonzero(np.diff((sizes + 1).cumsum(dtype=np.int64) // most)) + 1
    return (cells[start:end] for start, end in pairwise([0, *cuts.tolist(), len(cells)]))


@dataclass
class ArrowCells(Source):
    """An Arrow column in which each cell is a sentence, as text or as a list of tokens. Nulls are passed over.

    Args:
        chunks: A function that yields the column from its start, as Arrow arrays.
        reading: How to read it. Without a tokenizer, text is split at white space.
    """

    chunks: Callable[[], Iterable[Any]]
    reading: Reading

    def _stretches(self) -> Iterator[Any]:
        """The cells that are not null, about a piece at a time."""
        arrow, reading = import_extra("pyarrow", "arrow"), self.reading
        for cells in self.chunks():
            cells = cells.dictionary_decode() if arrow.types.is_dictionary(cells.type) else cells
            if cells.null_count == len(cells):
                continue
            cells = cells.drop_null() if cells.null_count else cells
            if is_list(cells.type):
                yield from _slices(cells, _integers(cells.value_lengths()), PIECE_TOKENS)
            elif is_text(cells.type):
                cells = as_text(cells, reading.encoding, reading.unicode_errors)
                yield from _slices(cells, np.diff(_text_buffers(cells)[1]), CHUNK)
            else:
                raise TypeError(
                    f"a column must hold text or lists of tokens, not {cells.type}. For an item a row, use Sessions"
                )

    def _encode(self, cells: Any) -> Piece:
        words = _core.WordTable()
        if not is_list(cells.type):
            return Piece(words, words.encode_cells(*_text_buffers(cells)), len(cells))
        values, lengths = cells.flatten(), _integers(cells.value_lengths())
        if values.null_count:
            known = np.append(0, values.is_valid().to_numpy(zero_copy_only=False).cumsum())
            values, lengths = values.drop_null(), np.diff(known[lengths.cumsum()], prepend=0)
        return _piece(words, arrow_tokens(words, values, self.reading), lengths)

    def pieces(self) -> Iterator[Piece]:
        tokenizer, workers = self.reading.tokenizer, self.reading.workers
        for lists, stretches in groupby(self._stretches(), lambda cells: is_list(cells.type)):
            if lists or tokenizer is None:
                yield from ordered_map(self._encode, stretches, min(workers, MOST_READERS), queued=2)
            else:
                texts = chain.from_iterable(cells.to_pylist() for cells in stretches)
                yield from tokenized_pieces(texts, tokenizer, workers)
