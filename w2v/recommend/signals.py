"""The vectors from which an item's score is made, and how a history becomes a query.

An item's score is a weighted sum of signals, each of which is a dot product of its vector with one for the history:

- "next" is skip-gram's own estimate that the item comes soon after the history's items;
- "similar" is its cosine with them, in a CBOW model that sees both sides and so needs fewer examples;
- "attributes" is the cosine of its attributes with theirs;
- "popularity" is the logarithm of its count, whatever the history.

The vectors of all the signals lie side by side in one row, so that scoring every item is a single matrix product.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from w2v.arrays import Array, Counts, Floats, Key
from w2v.corpus.encoded import Encoded
from w2v.models import Word2Vec
from w2v.vectors.table import unit

type ItemAttributes = Mapping[Key, tuple[Key, ...]]

SIGNALS = ("next", "similar", "attributes")
_INPUT_RATE = 3
"""A factor on the steps of the inputs of "next". With so many negatives, `Word2Vec` gives rare inputs no boost."""
_LONGEST_HISTORY = 100
_FADING = (np.array([[0], [0.7], [1]]) ** np.arange(_LONGEST_HISTORY)).astype(np.float32)
"""A history is summed up in three means: of its last item, of its recent items and of all. These are their weights."""
MEANS = len(_FADING)
_SCORES_AT_ONCE, _FEWEST_QUERIES_AT_ONCE = 1 << 21, 32
_ROWS_AT_ONCE = 1 << 14


def _grouped_sums(matrix: Array, rows: Array, weights: Array, groups: Array, count: int) -> Floats:
    """For each of `count` groups, the weighted sum of those `rows` of `matrix` that are in it."""
    sums, order = np.zeros((count, matrix.shape[1]), np.float32), np.argsort(groups, kind="stable")
    for start in range(0, len(order), _ROWS_AT_ONCE):
        part = order[start : start + _ROWS_AT_ONCE]
        present, firsts = np.unique(groups[part], return_index=True)
        sums[present] += np.add.reduceat(matrix[rows[part]] * weights[part, None], firsts)
    return sums


def _links(items: Sequence[Key], attributes: ItemAttributes, numbers: Mapping[Key, int]) -> tuple[Counts, Counts]:
    """For each time that one of `items` has an attribute in `numbers`, the item's place and the attribute's number."""
    pairs = (
        (at, numbers[name]) for at, item in enumerate(items) for name in attributes.get(item, ()) if name in numbers
    )
    places, names = np.fromiter(pairs, np.dtype((np.int64, 2))).T
    return places, names


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The items that can be recommended, with their vectors. Nothing in it changes, so threads can share it.

    Attributes:
        items: The items, the commonest first. Those that are known only by their attributes come last.
        counts: How often each was seen.
        inputs: Each item's vector for "next" when it is in a history. The other signals have one vector for both roles.
        targets: Each item's vectors when it is scored, in the order of `SIGNALS`, and then its popularity.
        attributes: The attributes that some item which was seen has.
        rarities: For each attribute, a weight that is higher the fewer items have it.
        centres: For each attribute, the mean of those items' `inputs`, "next", "similar" and popularity, side by side.
    """

    items: list[Key]
    counts: Counts
    inputs: Floats
    targets: Floats
    attributes: list[Key]
    rarities: Floats
    centres: Floats

    @classmethod
    def learn(cls, corpus: Encoded, of_next: Mapping[str, Any], of_similar: Mapping[str, Any]) -> Self:
        """Return the catalogue from training on `corpus`, with the settings `of_next` and `of_similar`."""
        model = Word2Vec(**of_next)
        model.build_vocab(corpus)
        model.wv.vectors_lockf = np.array([_INPUT_RATE], np.float32)
        model.train(corpus, total_examples=model.corpus_count, epochs=model.epochs)
        items, counts = model.wv.index_to_key, np.asarray(model.wv.expandos["count"], np.int64)
        similar = unit(Word2Vec(corpus, **of_similar).combined_vectors.embedding_matrix(items))
        targets = np.hstack([model.syn1neg, similar, np.log(counts)[:, None]], dtype=np.float32)
        nothing = np.zeros((0, model.vector_size + targets.shape[1]), np.float32)
        return cls(items, counts, model.wv.vectors, targets, [], nothing[:, 0], nothing)

    @cached_property
    def rows(self) -> dict[Key, int]:
        """The row of each item."""
        return {item: row for row, item in enumerate(self.items)}

    @cached_property
    def _numbers(self) -> dict[Key, int]:
        return {name: number for number, name in enumerate(self.attributes)}

    @property
    def size(self) -> int:
        """How many numbers a signal's vector has."""
        return self.inputs.shape[1]

    @property
    def signals(self) -> int:
        """How many of `SIGNALS` there are in `targets`."""
        return (self.targets.shape[1] - 1) // self.size

    def with_centres(self, attributes: ItemAttributes) -> Self:
        """Return this catalogue, which has no attributes yet, with a centre for each that its items have."""
        names = list(dict.fromkeys(name for item in self.items for name in attributes.get(item, ())))
        rows, groups = _links(self.items, attributes, {name: number for number, name in enumerate(names)})
        sizes = np.bincount(groups, minlength=len(names))
        means = [
            _grouped_sums(each, rows, 1 / sizes[groups], groups, len(names)) for each in (self.inputs, self.targets)
        ]
        rarities = np.log((len(self.items) + 1) / sizes).astype(np.float32)
        return replace(self, attributes=names, rarities=rarities, centres=np.hstack(means))

    def _profiles(self, items: Sequence[Key], attributes: ItemAttributes) -> Floats:
        """The vectors for the signal "attributes". An attribute points to where its items lie in "similar"."""
        places, names = _links(items, attributes, self._numbers)
        directions = unit(self.centres[:, 2 * self.size : 3 * self.size])
        return unit(_grouped_sums(directions, names, self.rarities[names], places, len(items)))

    def with_profiles(self, attributes: ItemAttributes) -> Self:
        """Return the result of `with_centres` with the signal "attributes" added, from the same `attributes`."""
        profiles = self._profiles(self.items, attributes)
        return replace(self, targets=np.hstack([self.targets[:, :-1], profiles, self.targets[:, -1:]]))

    def with_new_items(self, attributes: ItemAttributes) -> Self:
        """Return this catalogue with each new item in `attributes` that has a known one, placed among their items."""
        new = [item for item, names in attributes.items() if item not in self.rows and self._numbers.keys() & names]
        if not new:
            return self
        places, names = _links(new, attributes, self._numbers)
        shares = self.rarities[names] / np.bincount(places, self.rarities[names])[places]
        inputs, targets, popularity = np.hsplit(
            _grouped_sums(self.centres, names, shares, places, len(new)), [self.size, 3 * self.size]
        )
        profiles = [self._profiles(new, attributes)] if self.signals == len(SIGNALS) else []
        return replace(
            self,
            items=self.items + new,
            counts=np.append(self.counts, np.zeros(len(new), np.int64)),
            inputs=np.vstack([self.inputs, inputs]),
            targets=np.vstack([self.targets, np.hstack([targets, *profiles, popularity])]),
        )

    def means_of(self, history: list[int]) -> Floats:
        """Sum up a `history` of rows, which is not empty. The result has the shape (signals, `MEANS`, size)."""
        rows = history[: -_LONGEST_HISTORY - 1 : -1]
        vectors, fading = np.asarray(self.targets)[rows, :-1], _FADING[:, : len(rows)]
        vectors[:, : self.size] = np.asarray(self.inputs)[rows]
        means = fading @ vectors / fading.sum(axis=1, keepdims=True)
        return means.reshape(MEANS, -1, self.size).swapaxes(0, 1)

    def query(self, history: list[int], weights: Array) -> Floats:
        """Return what to multiply `targets` by for a `history` of rows. An empty one asks for popularity alone.

        `weights` has a number for each mean of each signal, and then one for popularity.
        """
        query = np.zeros(self.targets.shape[1], np.float32)
        query[-1] = weights[-1] if history else 1
        if history:
            query[:-1] = (weights[:-1].reshape(-1, 1, MEANS) @ self.means_of(history)).ravel()
        return query

    def scores(
        self, histories: Sequence[list[int]], weights: Array, repeats: bool, among: Counts | None = None
    ) -> Iterator[Floats]:
        """Score the items, in bounded memory.

        Args:
            histories: Lists of rows.
            weights: As for `query`.
            repeats: Whether a history's own items are scored. If not, they get minus infinity.
            among: The rows to score, in rising order. By default, all.

        Yields:
            For some histories at a time, in order, a matrix with a row for each and a column for each item.
        """
        targets = np.asarray(self.targets if among is None else self.targets[among])
        step = max(_SCORES_AT_ONCE // max(len(targets), 1), _FEWEST_QUERIES_AT_ONCE)
        for start in range(0, len(histories), step):
            some = histories[start : start + step]
            queries = np.array([self.query(history, weights) for history in some])
            # A matrix product wakes BLAS's threads, and on a busy machine one query would wait far longer for those.
            scores = queries @ targets.T if len(some) > 1 else np.vecdot(targets, queries)[None]
            for line, history in zip(scores, some, strict=True):
                if not history:  # new items have only a borrowed popularity
                    line[self.counts[slice(None) if among is None else among] == 0] = 0
                elif not repeats:
                    line[history if among is None else np.isin(among, history)] = -np.inf
            yield scores

    def known_rows(self, items: Iterable[Key]) -> list[int]:
        """Return the rows of those `items` that have one. Raise a ValueError for 7 where the catalogue has '7'."""
        rows, found = self.rows, []
        for item in items:
            if (row := rows.get(item)) is not None:
                found.append(row)
            else:
                self.refuse_other_type(item)
        return found

    def refuse_other_type(self, unknown: object) -> None:
        """Raise an error if an `unknown` item is of the wrong type, since it would be passed over in silence."""
        if isinstance(unknown, str):
            other: Key | None = int(unknown) if unknown.isdecimal() and len(unknown) < 100 else None
        elif isinstance(unknown, int | np.integer):
            other = str(unknown)
        else:
            raise TypeError(f"an item must be a str or an int, not {unknown!r:.60}")
        if other in self.rows and str(other) == str(unknown):
            kind = type(other).__name__
            raise ValueError(f"the item {unknown!r} is unknown, but {other!r} is known: convert your items with {kind}")
