"""Converting the counts of a `Phrases` that gensim saved into w2v's tables.

gensim keeps words and joined pairs in one dict of millions of entries. So the entries are laid end to end as bytes, and
all are split at once. A *mark* is a place in those bytes where the delimiter stands.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import Array, Key
from w2v.formats.native import TEXT_ERRORS, pack_keys
from w2v.phrases.counts import PhraseCounts


def _marks(text: Array, starts: Array, delimiter: bytes) -> tuple[Array, Array]:
    """The marks in the entries that have these `starts` in `text`, and the entry of each."""
    if delimiter:
        marks = np.flatnonzero(text[: max(len(text) + 1 - len(delimiter), 0)] == delimiter[0])
    else:  # it stands between any two characters, and a character starts at each byte that is not 10xxxxxx
        marks = np.setdiff1d(np.flatnonzero(text >> 6 != 2), starts)
    for place, byte in enumerate(delimiter[1:], 1):
        marks = marks[text[marks + place] == byte]
    entries = np.bincount(marks.searchsorted(starts[1:]))[: len(marks)].cumsum()
    if len(delimiter) < 2:
        return marks, entries
    inside = marks + len(delimiter) <= starts[entries + 1]
    return marks[inside], entries[inside]


def _readings(
    table: _core.WordTable, connectors: _core.WordTable, text: Array, starts: Array, delimiter: bytes
) -> Iterator[tuple[Array, list[Array]]]:
    """Find each way to read an entry as some text, then any connectors, and then some more text.

    Yields:
        For no connector, then for one and so on: the entries, and an array of ids for each of their parts. Those of
        the first and the last part are ids in `table`, or UNKNOWN. The others are ids in `connectors`.
    """
    marks, entries = _marks(text, starts, delimiter)
    following = marks.searchsorted(marks + len(delimiter)) if len(delimiter) > 1 else np.arange(1, len(marks) + 1)
    at = np.arange(len(marks))  # for each reading, the mark before its last part
    parts = [table.find_spans(text, starts[entries], marks)]
    while len(at):
        read, after = entries[at], marks[at] + len(delimiter)
        yield read, [*parts, table.find_spans(text, after, starts[read + 1])]
        at = following[at]  # not always the next mark, for those overlap in a___b if the delimiter is __
        going = np.flatnonzero(np.append(entries, -1)[at] == read)
        inner = connectors.find_spans(text, after[going], marks[at[going]])
        known = np.flatnonzero(inner != _core.UNKNOWN)
        going, inner = going[known], inner[known]
        at, parts = at[going], [*(part[going] for part in parts), inner]


def counts_from_gensim(
    vocab: Mapping[str, int] | list[Any], tokens: int, delimiter: str, connectors: frozenset[Key]
) -> PhraseCounts:
    """Separate words from joined pairs, which gensim keeps in one dict.

    An entry is taken for a pair if the words on both sides of a delimiter, or of some connectors, are entries too.

    Args:
        vocab: gensim's count of each word and each joined pair, or a list of each followed by its count.
        tokens: How many tokens gensim counted.
        delimiter: What stands between the words of a pair.
        connectors: The words that may stand inside a phrase.

    Returns:
        Counts that give the same scores.
    """
    keys, values = (vocab[::2], vocab[1::2]) if isinstance(vocab, list) else (list(vocab), list(vocab.values()))
    packed, seen = pack_keys("", keys), np.fromiter(values, np.int64, len(keys))
    text, starts, counts = packed[".text"], packed[".offsets"], PhraseCounts(connectors)
    table = _core.WordTable.unpack(text, starts, seen)  # an entry's id is its place in `keys`
    spelled, bounds, _ = counts.words.pack()
    may_end = np.arange(len(keys) + 1) < len(keys)  # the spare place, here and below, is for UNKNOWN
    may_end[table.find_spans(spelled, bounds[:-1], bounds[1:]).clip(max=len(keys))] = False
    is_pair, is_part, readings = np.zeros(len(keys), bool), np.zeros(len(keys) + 1, bool), []
    for entries, parts in _readings(table, counts.words, text, starts, delimiter.encode("utf-8", TEXT_ERRORS)):
        first, last = (np.minimum(parts[end], len(keys), dtype=np.intp) for end in (0, -1))
        real = np.flatnonzero(may_end[first] & may_end[last])
        pair_entries = entries[real]
        is_part[first] = is_part[last] = is_pair[pair_entries] = True
        readings.append((seen[pair_entries], first[real], *(part[real] for part in parts[1:-1]), last[real]))
    ids = counts.words.absorb(table, ~is_pair | (is_part & may_end)[:-1]).astype(np.int64)
    pairs = [np.empty((3, 0), np.int64)]  # the rows are the prefixes, the last words and the counts
    links = _core.WordTable()  # each link as one number
    for times, first, *between, last in readings:
        prefixes = ids[first]
        for connector in between:
            numbers = links.encode_integers(prefixes * counts.connectors + connector) >> 1
            prefixes = _core.FIRST_LINK + numbers.astype(np.int64)
        pairs.append(np.stack([prefixes, ids[last], times]))
    shorter, inner = np.divmod(np.array(links.keys(), np.int64), counts.connectors)
    counts.links = _core.PairTable(shorter, inner, _core.FIRST_LINK + np.arange(len(links)))
    counts.pairs = _core.PairTable(*np.concatenate(pairs, axis=1))
    counts.tokens, counts.surplus = tokens, len(counts) - len(keys)
    return counts
