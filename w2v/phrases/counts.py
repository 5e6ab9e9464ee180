"""The counts of words and of candidate phrases.

A phrase is stored as a pair of ids: its *prefix*, which is all but its last word, and that word. A prefix of one
word has the word's id, and a longer one is called a *link*. csrc/text/phrases.h has the details.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts, Key
from w2v.corpus.source import Piece

Parts = tuple[Any, ...]
"""A phrase's words: the first, any connectors, and the last."""


def spelling(parts: Parts, delimiter: str) -> str:
    """Return the token that the words `parts` become when they are joined by `delimiter`."""
    return delimiter.join(map(str, parts))


def splits(phrase: str, delimiter: str, connectors: frozenset[Key]) -> Iterator[Parts]:
    """Undo `spelling` in every possible way, given that a word may itself hold the delimiter.

    Args:
        phrase: A joined phrase.
        delimiter: What stands between its words.
        connectors: The words that may stand inside a phrase.

    Yields:
        Each reading as a word, any connectors and a word. Those with a shorter first word come first.
    """
    pieces = phrase.split(delimiter) if delimiter else list(phrase)
    for start in range(1, len(pieces)):
        last = start
        while last + 1 < len(pieces) and pieces[last] in connectors:
            last += 1
        for end in range(last, start - 1, -1):
            parts = delimiter.join(pieces[:start]), *pieces[start:end], delimiter.join(pieces[end:])
            if parts[0] not in connectors and parts[-1] not in connectors:
                yield parts


class PhraseCounts:
    """How often each word and each candidate phrase has been seen. Its length is the number of both.

    Args:
        connectors: The words that may stand inside a phrase without counting.

    Attributes:
        words: The words with their counts. The first `connectors` of them are the connector words.
        links: The id of each prefix that ends in a connector, by its shorter prefix and that connector.
        pairs: The count of each candidate phrase, by its prefix and its last word.
        tokens: The number of tokens counted.
        least: The count under which entries were last dropped to save memory.
        surplus: The number of entries that the length leaves out. These are discounted words, and entries of an
            imported gensim model that had to be stored both as a word and as a pair.
    """

    def __init__(self, connectors: Iterable[Key]) -> None:
        self.words = _core.WordTable()
        self.connectors = len(self.words.add_counts((word, 0) for word in sorted(connectors, key=str)))
        self.links, self.pairs = _core.PairTable(), _core.PairTable()
        self.tokens, self.least, self.surplus = 0, 1, 0

    def __len__(self) -> int:
        return len(self.words) - self.connectors + len(self.pairs) - self.surplus

    def count_piece(self, piece: Piece, prefix: int) -> int:
        """Count a `piece`, whose tokens are overwritten. `prefix` and the result are the phrase that is under way."""
        _core.translate(piece.tokens, self.words.absorb(piece.words))
        prefix = self.pairs.count_phrases(self.links, self.connectors, piece.tokens, prefix)
        self.tokens += len(piece.tokens)
        return prefix

    def count(self, pieces: Iterable[Piece], most_entries: int) -> None:
        """Count the tokens of `pieces`, and drop the rarest entries whenever there are more than `most_entries`."""
        prefix = _core.UNKNOWN
        for piece in pieces:
            prefix = self.count_piece(piece, prefix)
            while len(self) > most_entries:
                self.least += 1
                self._prune()
                prefix = _core.UNKNOWN

    def discount(self, word: str) -> None:
        """Take `word`, which must be in no pair, out of the number of tokens and out of the length."""
        self.surplus += 1
        number = self.words.add_counts([(word, 0)])[0]
        self.tokens -= int(self.words.counts()[number])

    def _links(self) -> tuple[Array, Array]:
        """Return the shorter prefix and the connector of each link, in the order of their ids."""
        prefixes, connectors, ids = self.links.items()
        return prefixes[np.argsort(ids)], connectors[np.argsort(ids)]

    def _prune(self) -> None:
        """Drop the entries with a count under `least`, and the links that no remaining phrase needs."""
        words, kept = self.words, _core.WordTable()
        ids = kept.absorb(words, (words.counts() >= self.least) | (np.arange(len(words)) < self.connectors))
        prefixes, last, counts = self.pairs.items(self.least)  # no pair is commoner than its words, so they are kept
        shorter, connectors = self._links()
        needed, reached = np.zeros(len(shorter), bool), prefixes
        while len(reached := reached[reached >= _core.FIRST_LINK] - _core.FIRST_LINK):
            needed[reached] = True
            reached = shorter[np.unique(reached)]
        link_ids = _core.FIRST_LINK + needed.cumsum() - 1

        def renumbered(old: Array) -> Array:
            return np.concatenate([ids, link_ids])[
                np.where(old >= _core.FIRST_LINK, old - _core.FIRST_LINK + len(ids), old)
            ]

        links = _core.PairTable(renumbered(shorter[needed]), connectors[needed], link_ids[needed])
        pairs = _core.PairTable(renumbered(prefixes), ids[last], counts)
        # A signal handler may save the model between any two lines, so the tables change in one step.
        vars(self).update(words=kept, links=links, pairs=pairs, surplus=0)

    def candidates(self, least: int) -> tuple[Array, Array, Array, Counts]:
        """Return the prefix, first word, last word and count of each phrase that was seen `least` times or more."""
        prefixes, last, counts = self.pairs.items(least)
        first, shorter = prefixes.copy(), self._links()[0]
        linked = np.arange(len(first))
        while len(linked := linked[first[linked] >= _core.FIRST_LINK]):
            first[linked] = shorter[first[linked] - _core.FIRST_LINK]
        return prefixes, first, last, counts

    def parts(self, prefixes: Array, last: Array) -> list[Parts]:
        """Return the words of the phrases that have these `prefixes` and `last` words."""
        shorter, connectors = self._links()
        chains = []
        for prefix, word in zip(prefixes.tolist(), last.tolist(), strict=True):
            chain = [word]
            while prefix >= _core.FIRST_LINK:
                chain.append(connectors[prefix - _core.FIRST_LINK])
                prefix = shorter[prefix - _core.FIRST_LINK]
            chains.append([prefix, *reversed(chain)])
        keys = iter(self.words.keys([word for chain in chains for word in chain]))
        return [tuple(next(keys) for _ in chain) for chain in chains]

    def by_spelling(self, delimiter: str) -> dict[str, int]:
        """Return the count of each word but the connectors, and of each phrase as `delimiter` joins it."""
        vocab = dict(list(zip(self.words.keys(), self.words.counts().tolist(), strict=True))[self.connectors :])
        prefixes, last, counts = self.pairs.items()
        for parts, count in zip(self.parts(prefixes, last), counts.tolist(), strict=True):
            phrase = spelling(parts, delimiter)
            vocab[phrase] = vocab.get(phrase, 0) + count
        return vocab

    def look_up(self, phrases: list[Parts]) -> Counts:
        """Return three rows: the counts of the first word, last word and whole of `phrases`, or zeros if unseen."""
        return self.pairs.find_phrases(self.links, self.words, phrases)

    def add(self, words: Mapping[Any, int], phrases: Mapping[Parts, int]) -> None:
        """Fill empty tables with the counts of `words`, and of `phrases` that are made of those words."""
        self.words.add_counts(words.items())
        ids = dict(zip(self.words.keys(), range(len(self.words)), strict=True))
        links: dict[tuple[int, int], int] = {}
        prefixes = []
        for first, *between, _ in phrases:
            prefix = ids[first]
            for connector in between:
                prefix = links.setdefault((prefix, ids[connector]), _core.FIRST_LINK + len(links))
            prefixes.append(prefix)
        self.links = _core.PairTable([link[0] for link in links], [link[1] for link in links], list(links.values()))
        self.pairs = _core.PairTable(prefixes, [ids[parts[-1]] for parts in phrases], list(phrases.values()))

    def tensors(self) -> dict[str, Array]:
        """Return the arrays that a native file holds, by name."""
        arrays: tuple[Array, ...] = (*self.words.pack(), *self._links(), *self.pairs.items())
        return dict(zip(_TENSORS, arrays, strict=True)) | {
            "totals": np.array([self.connectors, self.tokens, self.least, self.surplus])
        }

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Array]) -> Self:
        """Rebuild the counts from `tensors`, the result of the method of that name. Damage is a ValueError."""
        text, offsets, word_counts, shorter, connectors, prefixes, last, counts = (tensors[name] for name in _TENSORS)
        link_ids = _core.FIRST_LINK + np.arange(len(shorter))
        if (shorter >= link_ids).any():
            raise ValueError("its links form a loop")
        loaded = cls(())
        loaded.connectors, loaded.tokens, loaded.least, loaded.surplus = tensors["totals"].tolist()
        loaded.words = _core.WordTable.unpack(text, offsets, word_counts)
        loaded.links, loaded.pairs = (
            _core.PairTable(shorter, connectors, link_ids),
            _core.PairTable(prefixes, last, counts),
        )
        return loaded


_TENSORS = (
    *("words.text", "words.offsets", "words.count"),
    *("links.prefix", "links.connector"),
    *("pairs.prefix", "pairs.last", "pairs.count"),
)
