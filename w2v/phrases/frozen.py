"""`FrozenPhrases`: just the phrases that join, of one pass or of several."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from w2v.arrays import Array
from w2v.formats import native
from w2v.formats.attributes import Ignore
from w2v.formats.files import PathLike, is_path
from w2v.phrases.counts import Parts, spelling, splits
from w2v.phrases.joining import READING_DEFAULTS
from w2v.phrases.stored import StoredPhrases
from w2v.settings import Tokenizer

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
        vars(self).update({name: getattr(phrases_model, name) for name in READING_DEFAULTS})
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
        vars(single[-1]).update({name: getattr(single[0], name) for name in READING_DEFAULTS})  # it meets the raw text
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
            fields, tensors = earlier._nested(f"pass.{number}.", ignore)
            document.fields.setdefault("earlier_passes", []).append(fields)
            document.tensors |= tensors
        return document

    def _nested(self, prefix: str, ignore: Ignore = ()) -> tuple[dict[str, Any], dict[str, Array]]:
        """Return the fields and the tensors to save inside another document. The tensors' names get the `prefix`."""
        document = self._document(ignore)
        return document.fields, {prefix + name: tensor for name, tensor in document.tensors.items()}

    @classmethod
    def _from_nested(cls, prefix: str, fields: dict[str, Any], tensors: Mapping[str, Array]) -> Self:
        """The reverse of `_nested`, given all the `tensors` of the outer document."""
        own = {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
        return cls._from_document(native.Document(cls._kind, fields, own))

    def _restore(self, document: native.Document) -> None:
        if not document.tensors:  # gensim saved it, and keeps only the spellings
            self._learned, self.phrasegrams = [], document.fields["phrasegrams"]
            return
        tensors, words = document.tensors, native.unpack_keys("parts", document.tensors)
        bounds = pairwise(accumulate(tensors["parts.lengths"].tolist(), initial=0))
        self._learned = [tuple(words[start:end]) for start, end in bounds]
        self.phrasegrams = dict(zip(native.unpack_keys("phrases", tensors), tensors["scores"].tolist(), strict=True))
        for number, fields in enumerate(document.fields.get("earlier_passes", ())):
            self.earlier_passes += (self._from_nested(f"pass.{number}.", fields, tensors),)


type PhrasesArgument = StoredPhrases | PathLike | Sequence[StoredPhrases | PathLike]
"""What `phrases=` takes: a phrase model, the path of a saved one, or a list with either for each pass."""


def as_frozen(phrases: PhrasesArgument | None) -> FrozenPhrases | None:
    """Return a frozen copy of a `phrases=` argument, or None for none. Raise a TypeError if it is something else."""
    passes: Sequence[Any] = phrases if isinstance(phrases, list | tuple) else [] if phrases is None else [phrases]
    models: list[Any] = [FrozenPhrases.load(each) if is_path(each) else each for each in passes]
    for model in models:
        if not isinstance(model, StoredPhrases):
            raise TypeError(f"phrases must be w2v's Phrases or FrozenPhrases, a path or a list, not {model!r:.60}")
    return FrozenPhrases.chain(models) if models else None


def text_pipeline(tokenizer: Tokenizer | None, phrases: PhrasesArgument | None) -> dict[str, Any]:
    """Return the settings `tokenizer` and `phrases` for these arguments.

    Phrases match only text that is split as theirs was, so their tokenizer serves where no other is given.
    """
    frozen = as_frozen(phrases)
    return {"tokenizer": frozen.tokenizer if frozen is not None and tokenizer is None else tokenizer, "phrases": frozen}
