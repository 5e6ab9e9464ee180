"""`FrozenPhrases`: just the phrases that join, of one pass or of several."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from w2v.arrays import Array
from w2v.formats import native
from w2v.formats.attributes import Ignore
from w2v.phrases.counts import Parts, spelling, splits
from w2v.phrases.stored import StoredPhrases

_COST_OF_A_PHRASE = 4  # of putting one into a Joiner, in the units of joining.py


def _counts_changes(name: str) -> Any:
    """Return dict's method of this name, made to add one to `changes` each time it is called."""

    def method(self: Phrasegrams, *args: Any, **kwargs: Any) -> Any:
        self.changes += 1
        return getattr(dict, name)(self, *args, **kwargs)

    return method


class Phrasegrams(dict[str, float]):
    """A dict that counts its edits in `changes`, so that its owner can tell when its tables are out of date."""

    changes = 0
    __setitem__, __delitem__, __ior__ = map(_counts_changes, ("__setitem__", "__delitem__", "__ior__"))
    clear, pop, popitem = map(_counts_changes, ("clear", "pop", "popitem"))
    setdefault, update = map(_counts_changes, ("setdefault", "update"))


class FrozenPhrases(StoredPhrases, kind="frozen phrases"):
    """A small model that joins what a `Phrases` joins, and cannot learn more.

    One pass joins two tokens at a time. For longer phrases, `FrozenPhrases.chain` makes one model of several passes.

    Args:
        phrases_model: The model to freeze. Changing it afterwards has no effect here.

    Attributes:
        phrasegrams: The score of each phrase of the last pass. Delete an entry to stop a phrase, or add one with a
            score above `threshold` to force it.
        earlier_passes: The passes that run before the last, in order. Each has its own `phrasegrams` and settings.

    Example:
        >>> from w2v import FrozenPhrases, Phrases
        >>> frozen = FrozenPhrases(Phrases([["new", "york"]] * 10, min_count=1, threshold=0.1))
        >>> frozen.phrasegrams["los_angeles"] = float("inf")
        >>> frozen[["new", "york", "to", "los", "angeles"]]
        ['new_york', 'to', 'los_angeles']
    """

    earlier_passes: tuple[FrozenPhrases, ...] = ()
    _pickled_as = "FrozenPhrases"
    _state = (*StoredPhrases._state, "earlier_passes", "_phrasegrams", "_learned", "_learned_cache")
    _learned_cache: tuple[str, dict[str, list[Parts]]] | None = None  # a delimiter, and `_learned` by spelling

    def __init__(self, phrases_model: StoredPhrases) -> None:
        self.threshold, self.min_count = phrases_model.threshold, phrases_model.min_count
        self.delimiter, self.connector_words = phrases_model.delimiter, phrases_model.connector_words
        self.scoring = phrases_model.scoring
        joiner = phrases_model._joiner()
        self._learned = list(joiner.scores)  # kept because the spelling a_b_c may mean a_b + c or a + b_c
        self.phrasegrams = joiner.by_spelling
        if isinstance(phrases_model, FrozenPhrases):
            self.earlier_passes = tuple(map(FrozenPhrases, phrases_model.earlier_passes))

    @classmethod
    def chain(cls, passes: Iterable[StoredPhrases]) -> Self:
        """Freeze several models into one, which applies each to the result of the one before.

        Args:
            passes: `Phrases` or `FrozenPhrases`, in the order in which they apply.

        Returns:
            A model that joins, saves and loads as one value.

        Raises:
            ValueError: There are no passes.

        Example:
            >>> from w2v import FrozenPhrases, Phrases
            >>> corpus = [["new", "york", "city"]] * 10
            >>> first = Phrases(corpus, min_count=1, threshold=0.1)
            >>> second = Phrases(first[corpus], min_count=1, threshold=0.1)
            >>> FrozenPhrases.chain([first, second])[["in", "new", "york", "city"]]
            ['in', 'new_york_city']
        """
        single: list[Self] = []
        for frozen in map(cls, passes):
            single += [*map(cls, frozen.earlier_passes), frozen]
            frozen.earlier_passes = ()
        if not single:
            raise ValueError("a chain of phrases needs at least one pass")
        single[-1].earlier_passes = tuple(single[:-1])
        return single[-1]

    @property
    def phrasegrams(self) -> dict[str, float]:
        """The score of each phrase of the last pass. Edits to it take effect at once."""
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, scores: dict[str, float]) -> None:
        self._phrasegrams, self._joiner_cache = Phrasegrams(scores), None

    def __repr__(self) -> str:
        passes = (*self.earlier_passes, self)
        size = f"{sum(len(one.phrasegrams) for one in passes)} phrases"
        size += f" in {len(passes)} passes" if self.earlier_passes else ""
        return f"{type(self).__name__}<{size}, min_count={self.min_count}, threshold={self.threshold}>"

    def _pickled_parts(self) -> tuple[native.Document | None, dict[str, Any]]:
        document, attributes = super()._pickled_parts()
        return document, attributes | ({"earlier_passes": self.earlier_passes} if self.earlier_passes else {})

    def _version(self) -> object:
        return self._phrasegrams.changes, self.threshold, self.delimiter

    def _readings(self, phrase: str) -> Iterable[Parts]:
        """Return the words that join into `phrase`: those that were learned, or else every way to split it."""
        if self._learned_cache is None or self._learned_cache[0] != self.delimiter:
            learned: dict[str, list[Parts]] = {}
            for parts in self._learned:
                learned.setdefault(spelling(parts, self.delimiter), []).append(parts)
            self._learned_cache = self.delimiter, learned
        return self._learned_cache[1].get(phrase) or splits(phrase, self.delimiter, self.connector_words)

    def _accepted(self) -> dict[Parts, float]:
        scores = {phrase: score for phrase, score in self.phrasegrams.items() if score > self.threshold}
        return {parts: score for phrase, score in scores.items() for parts in self._readings(phrase)}

    def _accepted_among(self, candidates: list[Parts]) -> dict[Parts, float]:
        accepted = {}
        for parts in candidates:
            phrase = spelling(parts, self.delimiter)
            score = self.phrasegrams.get(phrase, self.threshold)
            if score > self.threshold and parts in self._readings(phrase):
                accepted[parts] = score
        return accepted

    def _cost_of_accepted(self) -> int:
        return _COST_OF_A_PHRASE * len(self.phrasegrams)

    def _tensors(self) -> dict[str, Array]:
        scores = dict(self.phrasegrams)  # a copy, because another thread may be editing them
        return {
            **native.pack_keys("phrases", list(scores)),
            "scores": np.array(list(scores.values()), float),
            **native.pack_keys("parts", [word for parts in self._learned for word in parts]),
            "parts.lengths": np.array([len(parts) for parts in self._learned], np.int64),
        }

    def _document(self, ignore: Ignore = ()) -> native.Document:
        document = super()._document(ignore)
        for number, earlier in enumerate(self.earlier_passes):
            inner = earlier._document(ignore)
            document.fields.setdefault("earlier_passes", []).append(inner.fields)
            document.tensors |= {f"pass.{number}.{name}": tensor for name, tensor in inner.tensors.items()}
        return document

    def _restore(self, document: native.Document) -> None:
        if not document.tensors:  # gensim saved it, and keeps only the spellings
            self._learned, self.phrasegrams = [], document.fields["phrasegrams"]
            return
        tensors, words = document.tensors, native.unpack_keys("parts", document.tensors)
        bounds = pairwise(accumulate(tensors["parts.lengths"].tolist(), initial=0))
        self._learned = [tuple(words[start:end]) for start, end in bounds]
        self.phrasegrams = dict(zip(native.unpack_keys("phrases", tensors), tensors["scores"].tolist(), strict=True))
        for number, fields in enumerate(document.fields.get("earlier_passes", ())):
            prefix = f"pass.{number}."
            own = {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
            self.earlier_passes += (self._from_document(native.Document(document.kind, fields, own)),)
