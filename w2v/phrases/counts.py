"""The counts of words and of candidate phrases. csrc/phrases.h explains prefixes and links."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from w2v import _core
from w2v.arrays import Array, Counts
from w2v.corpus.source import Source

Parts = tuple[Any, ...]
"""A phrase's words: the first, any connectors, and the last."""


class PhraseCounts:
    def __init__(self, connectors: Iterable[Any]) -> None:
        self.words = _core.WordTable()
        self.connectors = len(self.words.add_counts((word, 0) for word in sorted(connectors, key=str)))
        self.links, self.pairs = _core.PairTable(), _core.PairTable()
        self.tokens = 0
        self.least = 1  # the count under which entries were last dropped
        self.surplus = (
            0  # entries that do not count: a discounted word, or one of gensim's that is both a word and a pair
        )

    def __len__(self) -> int:
        return len(self.words) - self.connectors + len(self.pairs) - self.surplus

    def count(self, source: Source, most_entries: int) -> None:
        prefix = _core.UNKNOWN
        for piece in source.pieces():
            _core.translate(piece.tokens, self.words.absorb(piece.words))
            prefix = self.pairs.count_phrases(self.links, self.connectors, piece.tokens, prefix)
            self.tokens += len(piece.tokens)
            while len(self) > most_entries:
                self.least += 1
                self._prune()
                prefix = _core.UNKNOWN

    def discount(self, word: str) -> None:
        """Take a word that is in no pair out of the totals."""
        self.surplus += 1
        number = self.words.add_counts([(word, 0)])[0]
        self.tokens -= int(self.words.counts()[number])

    def _links(self) -> tuple[Array, Array]:
        """The shorter prefix and the connector of each link, in order of id."""
        prefixes, connectors, ids = self.links.items()
        return prefixes[np.argsort(ids)], connectors[np.argsort(ids)]

    def _prune(self) -> None:
        words, self.words, self.surplus = self.words, _core.WordTable(), 0
        ids = self.words.absorb(words, (words.counts() >= self.least) | (np.arange(len(words)) < self.connectors))
        prefixes, last, counts = self.pairs.items(self.least)  # a pair is never commoner than its words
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

        self.links = _core.PairTable(renumbered(shorter[needed]), connectors[needed], link_ids[needed])
        self.pairs = _core.PairTable(renumbered(prefixes), ids[last], counts)

    def candidates(self, least: int) -> tuple[Array, Array, Array, Counts]:
        """The prefix, first word, last word and count of each phrase seen `least` times."""
        prefixes, last, counts = self.pairs.items(least)
        first, shorter = prefixes.copy(), self._links()[0]
        linked = np.arange(len(first))
        while len(linked := linked[first[linked] >= _core.FIRST_LINK]):
            first[linked] = shorter[first[linked] - _core.FIRST_LINK]
        return prefixes, first, last, counts

    def parts(self, prefixes: Array, last: Array) -> list[Parts]:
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

    def add(self, words: Mapping[Any, int], phrases: Mapping[Parts, int]) -> None:
        """Fill an empty table."""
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
        arrays: tuple[Array, ...] = (*self.words.pack(), *self._links(), *self.pairs.items())
        return dict(zip(_TENSORS, arrays, strict=True)) | {
            "totals": np.array([self.connectors, self.tokens, self.least, self.surplus])
        }

    @classmethod
    def from_tensors(cls, tensors: Mapping[str, Array]) -> Self:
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
