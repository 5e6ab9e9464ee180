"""Converting the counts of a `Phrases` that gensim saved into w2v's tables.

gensim keeps words and joined pairs in one dict of millions of entries. So the entries are laid end to end as bytes, and
all are split at once. A *mark* is a place in those bytes where the delimiter stands.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from w2v import _core
from w2v.arrays import Array, Key
from w2v.formats.native import TEXT_ERRORS
from w2v.phrases.counts import PhraseCounts


def _readings(
    table: _core.WordTable, connectors: _core.WordTable, text: Array, starts: Array, delimiter: bytes
) -> Iterator[tuple[Array, list[Array]]]:
    """Find each way to read an entry as another entry, then any connectors, and then some text.

    Yields:
        For no connector, then for one and so on: the entries, and an array of ids for each of their parts. Those of
        the first and the last part are ids in `table`, and the last may be UNKNOWN. The others are ids in `connectors`.
    """
    marks, entries = _core.find_marks(text, starts, delimiter)
    entries = np.append(entries, -1)  # no entry follows the last mark
    following = marks.searchsorted(marks + len(delimiter)) if len(delimiter) > 1 else np.arange(1, len(marks) + 1)
    first = table.find_spans(text, starts[entries[:-1]], marks)
    at = np.flatnonzero(first != _core.UNKNOWN)  # for each reading, the mark before its last part
    parts = [first[at]]
    while len(at):
        read, after = entries[at], marks[at] + len(delimiter)
        yield read, [*parts, table.find_spans(text, after, starts[read + 1])]
        at = following[at]  # not always the next mark, for those overlap in a___b if the delimiter is __
        going = np.flatnonzero(entries[at] == read)
        inner = connectors.find_spans(text, after[going], marks[at[going]])
        known = np.flatnonzero(inner != _core.UNKNOWN)
        going, inner = going[known], inner[known]
        at, parts = at[going], [*(part[going] for part in parts), inner]


def _require_text(text: Array, starts: Array) -> None:
    """Raise a ValueError unless each entry is UTF-8, which the unpickler did not check."""
    str(text.data, "utf-8", TEXT_ERRORS)
    if (text[starts[starts < len(text)]] >> 6 == 0b10).any():
        raise ValueError("a word starts in the middle of a character")


def counts_from_gensim(
    vocab: Mapping[str, int] | _core.WordTable, tokens: int, delimiter: str, connectors: frozenset[Key]
) -> PhraseCounts:
    """Separate words from joined pairs, which gensim keeps in one dict.

    An entry is taken for a pair if the words on both sides of a delimiter, or of some connectors, are entries too.

    Args:
        vocab: gensim's count of each word and each joined pair, as a dict or as a table.
        tokens: How many tokens gensim counted.
        delimiter: What stands between the words of a pair.
        connectors: The words that may stand inside a phrase.

    Returns:
        Counts that give the same scores.

    Raises:
        ValueError: An entry is not UTF-8.
    """
    if isinstance(vocab, _core.WordTable):
        table = vocab
    else:  # a subclass of the user's was saved, which the unpickler does not know
        table = _core.WordTable()
        table.add_counts(vocab.items())
    (text, starts, seen), size, counts = table.pack(), len(table), PhraseCounts(connectors)
    _require_text(text, starts)
    spelled, bounds, _ = counts.words.pack()
    may_end = np.arange(size + 1) < size  # the spare place, here and below, is for UNKNOWN
    may_end[table.find_spans(spelled, bounds[:-1], bounds[1:]).clip(max=size)] = False
    is_pair, is_part, readings = np.zeros(size, bool), np.zeros(size + 1, bool), []
    for entries, parts in _readings(table, counts.words, text, starts, delimiter.encode("utf-8", TEXT_ERRORS)):
        first, last = parts[0].astype(np.intp), np.minimum(parts[-1], size, dtype=np.intp)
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
    counts.tokens, counts.surplus = tokens, len(counts) - size
    return counts
