"""Converting the counts of a `Phrases` that gensim saved into w2v's tables.

gensim keeps words and joined pairs in one dict of millions of entries. So the entries are laid end to end as bytes, and
all are split at once. A *mark* is a place in those bytes where the delimiter stands.
"""

from collections.abc import Iterator, Mapping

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
    entries = starts.searchsorted(marks, "right") - 1
    inside = marks + len(delimiter) <= starts[entries + 1]
    return marks[inside], entries[inside]


def _readings(
    table: _core.WordTable, connectors: int, text: Array, starts: Array, delimiter: bytes
) -> Iterator[tuple[Array, Array]]:
    """Find each way to read an entry as some text, then any connectors, and then some more text.

    Yields:
        For no connector, then for one and so on: the entries, and a row for each with its parts' ids in `table`. The
        first `connectors` ids are those of the connectors, and `table` gains the others.
    """
    marks, entries = _marks(text, starts, delimiter)
    following = marks.searchsorted(marks + max(len(delimiter), 1))  # marks overlap in a___b if the delimiter is __
    at = np.arange(len(marks))  # for each reading, the mark before its last part
    parts = table.add_spans(text, starts[entries], marks)[:, None]
    while len(at):
        last = table.add_spans(text, marks[at] + len(delimiter), starts[entries[at] + 1])
        yield entries[at], np.column_stack([parts, last])
        goes_on = np.append(entries, -1)[following[at]] == entries[at]
        at, parts = at[goes_on], parts[goes_on]
        inner = table.add_spans(text, marks[at] + len(delimiter), marks[following[at]])
        at, parts = following[at][inner < connectors], np.column_stack([parts, inner])[inner < connectors]


def counts_from_gensim(
    vocab: Mapping[str, int], tokens: int, delimiter: str, connectors: frozenset[Key]
) -> PhraseCounts:
    """Separate words from joined pairs, which gensim keeps in one dict.

    An entry is taken for a pair if the words on both sides of a delimiter, or of some connectors, are entries too.

    Args:
        vocab: gensim's count of each word and each joined pair.
        tokens: How many tokens gensim counted.
        delimiter: What stands between the words of a pair.
        connectors: The words that may stand inside a phrase.

    Returns:
        Counts that give the same scores.
    """
    keys, seen = list(vocab), np.fromiter(vocab.values(), np.int64, len(vocab))
    packed, counts, table = pack_keys("", keys), PhraseCounts(connectors), PhraseCounts(connectors).words
    spelled = delimiter.encode("utf-8", TEXT_ERRORS)
    readings = list(_readings(table, counts.connectors, packed[".text"], packed[".offsets"], spelled))
    is_word = np.fromiter(map(vocab.__contains__, table.keys()), bool, len(table))
    is_word[: counts.connectors] = False
    words = {word: vocab[word] for word in table.keys(np.flatnonzero(is_word))}
    is_pair, ids = np.zeros(len(keys), bool), np.arange(len(table))
    ids[is_word] = counts.words.add_counts(words.items())
    pairs = [np.empty((3, 0), np.int64)]  # the rows are the prefixes, the last words and the counts
    links = _core.WordTable()  # each link as one number
    for entries, parts in readings:
        real = is_word[parts[:, 0]] & is_word[parts[:, -1]]
        prefixes, *between, last = ids[parts[real].T]
        for connector in between:
            numbers = links.encode_integers(prefixes * counts.connectors + connector) >> 1
            prefixes = _core.FIRST_LINK + numbers.astype(np.int64)
        pairs.append(np.stack([prefixes, last, seen[entries[real]]]))
        is_pair[entries[real]] = True
    others = (keys[entry] for entry in np.flatnonzero(~is_pair).tolist())
    counts.words.add_counts((word, vocab[word]) for word in others if word not in words)
    shorter, inner = np.divmod(np.array(links.keys(), np.int64), counts.connectors)
    counts.links = _core.PairTable(shorter, inner, _core.FIRST_LINK + np.arange(len(links)))
    counts.pairs = _core.PairTable(*np.concatenate(pairs, axis=1))
    counts.tokens, counts.surplus = tokens, len(counts) - len(vocab)
    return counts
