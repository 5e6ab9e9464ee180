"""`FrozenPhrases`: just the phrases that join."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from w2v.arrays import Array
from w2v.formats import native
from w2v.phrases.counts import Parts
from w2v.phrases.stored import StoredPhrases


def splits(phrase: str, delimiter: str, connectors: frozenset[Any]) -> Iterator[Parts]:
    """Each way to read a joined phrase as a word, any connectors, and a word; the fewest letters in the words first."""
    pieces = phrase.split(delimiter) if delimiter else list(phrase)
    for start in range(1, len(pieces)):
        last = start
        while last + 1 < len(pieces) and pieces[last] in connectors:
            last += 1
        for end in range(last, start - 1, -1):
            parts = delimiter.join(pieces[:start]), *pieces[start:end], delimiter.join(pieces[end:])
            if parts[0] not in connectors and parts[-1] not in connectors:
                yield parts


def _counts_changes(name: str) -> Any:
    def method(self: "Phrasegrams", *args: Any, **kwargs: Any) -> Any:
        self.changes += 1
        return getattr(dict, name)(self, *args, **kwargs)

    return method


class Phrasegrams(dict[str, float]):
    """A dict that tells when it has been edited."""

    changes = 0
    __setitem__, __delitem__, __ior__ = map(_counts_changes, ("__setitem__", "__delitem__", "__ior__"))
    clear, pop, popitem = map(_counts_changes, ("clear", "pop", "popitem"))
    setdefault, update = map(_counts_changes, ("setdefault", "update"))


class FrozenPhrases(StoredPhrases, kind="frozen phrases"):
    """A small model that joins what a `Phrases` joins, and cannot learn more.

    `phrasegrams` maps each phrase to its score. Delete an entry to stop a phrase, or add one to force it.
    """

    def __init__(self, phrases_model: StoredPhrases) -> None:
        self.threshold, self.min_count = phrases_model.threshold, phrases_model.min_count
        self.delimiter, self.connector_words = phrases_model.delimiter, phrases_model.connector_words
        self.scoring = phrases_model.scoring
        joiner = phrases_model._joiner()
        self._learned = list(joiner.scores)  # a spelling alone does not say where its words part
        self.phrasegrams = joiner.by_spelling

    @property
    def phrasegrams(self) -> dict[str, float]:
        """The score of each phrase."""
        return self._phrasegrams

    @phrasegrams.setter
    def phrasegrams(self, scores: dict[str, float]) -> None:
        self._phrasegrams, self._joiner_cache = Phrasegrams(scores), None

    def __repr__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}"
        return f"{type(self).__name__}<{len(self.phrasegrams)} phrases, {settings}>"

    def _version(self) -> Any:
        return self._phrasegrams.changes, self.threshold

    def _accepted(self) -> dict[Parts, float]:
        learned: dict[str, list[Parts]] = {}
        for parts in self._learned:
            learned.setdefault(self.delimiter.join(map(str, parts)), []).append(parts)
        return {
            parts: score
            for phrase, score in self.phrasegrams.items()
            if score > self.threshold
            for parts in learned.get(phrase) or splits(phrase, self.delimiter, self.connector_words)
        }

    def _tensors(self) -> dict[str, Array]:
        return {
            **native.pack_keys("phrases", list(self.phrasegrams)),
            "scores": np.array(list(self.phrasegrams.values()), float),
            **native.pack_keys("parts", [word for parts in self._learned for word in parts]),
            "parts.lengths": np.array([len(parts) for parts in self._learned], np.int64),
        }

    def _restore(self, document: native.Document) -> None:
        if not document.tensors:  # gensim's
            self._learned, self.phrasegrams = [], document.fields["phrasegrams"]
            return
        tensors, words = document.tensors, native.unpack_keys("parts", document.tensors)
        bounds = pairwise(accumulate(tensors["parts.lengths"].tolist(), initial=0))
        self._learned = [tuple(words[start:end]) for start, end in bounds]
        self.phrasegrams = dict(zip(native.unpack_keys("phrases", tensors), tensors["scores"].tolist(), strict=True))
