"""Applying phrases to a sentence or to a corpus.

There are two ways to join. The fast one needs a `Joiner`, and building that scores every candidate that the model
knows. A program that changes the model between sentences would pay this each time, so after a change the model
scores just the candidates in each sentence. It builds a new `Joiner` once that has cost as much as building would.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any, overload

from w2v import _core
from w2v.arrays import KEY_TYPES, Key
from w2v.corpus.frames import is_frame
from w2v.corpus.inputs import names_files, open_corpus
from w2v.corpus.readers import LineSentence, decoded_sentences
from w2v.corpus.source import Encodable, Reading, Source
from w2v.corpus.tokenizers import split_text
from w2v.formats.files import PathLike, is_local
from w2v.formats.listing import list_files
from w2v.phrases.counts import Parts, spelling, splits
from w2v.phrases.joiner import JoinedSource, Joiner, ScoredPhrase, with_score
from w2v.settings import Column, Tokenizer, worker_count

# Costs are counted in tokens that are joined without a Joiner, each of which takes about a microsecond.
_COST_OF_A_CALL = 20
_COST_OF_AN_EMPTY_JOINER = 200
READING_DEFAULTS = {"tokenizer": None, "encoding": "utf-8", "unicode_errors": "strict", "column": None, "workers": None}
"""The attributes of a phrase model that say how it reads a corpus, with their defaults."""


def _names_something(name: str) -> bool:
    try:
        return is_local(name) and bool(name) and list_files(name) is not None
    except OSError, ValueError:
        return False


class PhraseModel(ABC):
    """The ways to apply phrases, which `Phrases` and `FrozenPhrases` share."""

    delimiter: str
    connector_words: frozenset[Key]
    earlier_passes: tuple[PhraseModel, ...] = ()
    tokenizer: Tokenizer | None = None
    encoding: str = "utf-8"
    unicode_errors: str = "strict"
    column: Column | None = None
    workers: int | None = None
    _joiner_cache: tuple[object, Joiner] | None = None  # the latest Joiner, with the version that it was built for
    _spent: tuple[object, int] = (None, 0)  # a version, and the cost of what it has joined without a Joiner

    @abstractmethod
    def _accepted(self) -> dict[Parts, float]:
        """Return every phrase that joins, with its score."""

    @abstractmethod
    def _accepted_among(self, candidates: list[Parts]) -> dict[Parts, float]:
        """Return the entries of `_accepted` that are in `candidates`, without looking at the others."""

    @abstractmethod
    def _cost_of_accepted(self) -> int:
        """Estimate the cost of building a `Joiner` from `_accepted`, beyond that of an empty one."""

    @abstractmethod
    def _version(self) -> object:
        """Return a value that changes whenever a `Joiner` would be built differently."""

    def _chosen_reading(self) -> dict[str, Any]:
        """Return the attributes in `READING_DEFAULTS` that differ from their defaults."""
        return {name: value for name, default in READING_DEFAULTS.items() if (value := getattr(self, name)) != default}

    def _reading(self, given: Reading | None = None) -> Reading:
        """Return how to read a corpus: as `given`, and as this model does for all that `given` leaves at a default."""
        given = given or Reading(worker_count(self.workers))
        own = self._chosen_reading().items()
        return replace(given, **{name: value for name, value in own if getattr(given, name) == READING_DEFAULTS[name]})

    def _joined(self, source: Source) -> Source:
        """Return `source` with the phrases of every pass joined."""
        for model in (*self.earlier_passes, self):
            source = JoinedSource(source, model._joiner())
        return source

    def _join_text(self, text: str | Iterable[Key], scored: bool = False) -> list[Key]:
        """Like `_join`, for a sentence of a corpus, which may be raw text if this model has a tokenizer."""
        return self._join(text if self.tokenizer is None else split_text(text, self.tokenizer), scored)

    def _joiner(self) -> Joiner:
        version, cache = self._version(), self._joiner_cache
        if cache is None or cache[0] != version:
            cache = self._joiner_cache = version, Joiner(self._accepted(), self.connector_words, self.delimiter)
        return cache[1]

    def _joiner_if_worthwhile(self, tokens: int) -> Joiner | None:
        """Return the `Joiner`, or None if it is out of date and joining this many tokens without it is cheaper."""
        version, cache = self._version(), self._joiner_cache
        if cache is None:  # most models never change after their first use
            return self._joiner()
        if cache[0] == version:
            return cache[1]
        spent = (self._spent[1] if self._spent[0] == version else 0) + _COST_OF_A_CALL + tokens
        self._spent = version, spent
        return self._joiner() if spent > _COST_OF_AN_EMPTY_JOINER + self._cost_of_accepted() else None

    def _join(self, sentence: Iterable[Key], scored: bool = False) -> list[Key]:
        """Join a sentence in every pass. With `scored`, each phrase is a `ScoredPhrase`."""
        _core.require_sentence(sentence)
        for earlier in self.earlier_passes:
            sentence = earlier._join(sentence, scored)
        tokens = tuple(sentence)
        if (joiner := self._joiner_if_worthwhile(len(tokens))) is None:
            return self._join_without_joiner(tokens, scored)
        return joiner.core.join_sentence(tokens, joiner.scored if scored else joiner.spellings)

    def _join_without_joiner(self, tokens: tuple[Key, ...], scored: bool) -> list[Key]:
        words = [at for at, token in enumerate(tokens) if token not in self.connector_words]
        candidates = {first: tokens[first : last + 1] for first, last in pairwise(words)}
        accepted = self._accepted_among(list(candidates.values()))
        joined: list[Key] = []
        done = 0
        for first, parts in candidates.items():
            if first >= done and parts in accepted:
                phrase = spelling(parts, self.delimiter)
                if scored:  # like a Joiner, give the best score of all the phrases that are spelled this way
                    alike = [parts, *splits(phrase, self.delimiter, self.connector_words)]
                    phrase = with_score(phrase, max(self._accepted_among(alike).values(), default=accepted[parts]))
                joined += (*tokens[done:first], phrase)
                done = first + len(parts)
        return [*joined, *tokens[done:]]

    @overload
    def __getitem__(self, tokens: PathLike) -> PhrasedCorpus: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, tokens: Iterable[Key]) -> list[Key]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, tokens: Iterable[Iterable[Key]]) -> PhrasedCorpus: ...
    def __getitem__(self, tokens: Any) -> list[Key] | PhrasedCorpus:
        """Join the phrases of a sentence or of a corpus, from left to right.

        Args:
            tokens: A sentence, which is a list of tokens; or a corpus in any form that `Phrases` takes. A list of
                str is a sentence, even if the model has a tokenizer.

        Returns:
            For a sentence, a new list with one token for each phrase. For a corpus or a path, a corpus that joins
            each sentence as it is read.

        Raises:
            TypeError: `tokens` is a str that is not the path of a file. Raw text must be split first.

        Example:
            >>> from w2v import Phrases
            >>> phrases = Phrases([["new", "york"]] * 10, min_count=1, threshold=0.1)
            >>> phrases[["in", "new", "york"]]
            ['in', 'new_york']
            >>> list(phrases[[["new", "york"], ["new", "shoes"]]])
            [['new_york'], ['new', 'shoes']]
        """
        if isinstance(tokens, str) and not _names_something(tokens):
            raise TypeError(f"expected a list of tokens, a corpus or the path of one, not the str {tokens!r:.60}")
        if isinstance(tokens, Encodable) or names_files(tokens) or is_frame(tokens):
            return PhrasedCorpus(self, tokens)
        if isinstance(tokens, Iterator):
            first = next(tokens, None)
            tokens = iter(()) if first is None else chain([first], tokens)
        else:
            first = next(iter(tokens), None)
        if first is not None and not isinstance(first, KEY_TYPES):
            return PhrasedCorpus(self, tokens)
        return self._join(tokens)

    def analyze_sentence(self, sentence: Iterable[Key]) -> Iterator[tuple[Key, float | None]]:
        """Join a sentence, and tell which of the resulting tokens are phrases.

        Args:
            sentence: The tokens.

        Yields:
            Each phrase with its score, and each other token with None.
        """
        for token in self._join(sentence, scored=True):
            yield (str(token), token.score) if isinstance(token, ScoredPhrase) else (token, None)

    def find_phrases(self, sentences: Iterable[Iterable[Key]]) -> dict[str, float]:
        """List the phrases that joining some sentences gives.

        Args:
            sentences: Lists of tokens, or raw texts if the model has a tokenizer.

        Returns:
            The score of each phrase, in order of first sight.
        """
        tokens = chain.from_iterable(self._join_text(sentence, scored=True) for sentence in sentences)
        return {str(token): token.score for token in tokens if isinstance(token, ScoredPhrase)}

    def score_candidate(
        self, word_a: Key, word_b: Key, in_between: Iterable[Key]
    ) -> tuple[str, float] | tuple[None, None]:
        """Tell whether two words join, in any pass.

        Args:
            word_a: The first word.
            word_b: The last word.
            in_between: The connector words between them, if any.

        Returns:
            The joined phrase and its score, or (None, None) if the words do not join.
        """
        parts = (word_a, *in_between, word_b)
        for model in (*self.earlier_passes, self):
            joiner = model._joiner_if_worthwhile(len(parts))
            scores = model._accepted_among([parts]) if joiner is None else joiner.scores
            if parts in scores:
                return spelling(parts, model.delimiter), scores[parts]
        return None, None


@dataclass(eq=False)
class PhrasedCorpus(Encodable):
    """A corpus whose phrases are joined as it is read, which is what `phrases[corpus]` returns.

    It iterates as lists of tokens. A model that trains on it joins the words by number, and makes no such lists.
    It has a length and can be indexed if the underlying corpus can.

    Args:
        phrases: The model that joins.
        corpus: Sentences, a table, or the paths of files.
    """

    phrases: PhraseModel
    corpus: Any

    def _source(self, reading: Reading) -> Source:
        reading = self.phrases._reading(reading)
        if self._is_too_small_for_a_joiner() and reading.tokenizer is None:
            return open_corpus(list(self), reading)
        return self.phrases._joined(open_corpus(self.corpus, reading))

    def _is_too_small_for_a_joiner(self) -> bool:
        """Whether this is a few sentences in memory, and the model has changed since it built its `Joiner`."""
        if type(self.corpus) not in (list, tuple) or not all(type(entry) is list for entry in self.corpus):
            return False
        cost = sum(map(len, self.corpus)) + _COST_OF_A_CALL * len(self.corpus)
        return self.phrases._joiner_if_worthwhile(cost) is None

    def __iter__(self) -> Iterator[list[Key]]:
        if names_files(self.corpus) or is_frame(self.corpus) or type(self.corpus) is LineSentence:
            return decoded_sentences(self._source(Reading()).pieces())
        return map(self.phrases._join_text, self.corpus)

    def __len__(self) -> int:
        if names_files(self.corpus):
            raise TypeError("a file's corpus has no length until it is read")
        return len(self.corpus)

    def __bool__(self) -> bool:
        return True  # without this, a test for truth would ask for the length

    @overload
    def __getitem__(self, at: int) -> list[Key]: ...
    @overload
    def __getitem__(self, at: slice) -> PhrasedCorpus: ...
    def __getitem__(self, at: int | slice) -> list[Key] | PhrasedCorpus:
        chosen = self.corpus[at]
        return PhrasedCorpus(self.phrases, chosen) if isinstance(at, slice) else self.phrases._join_text(chosen)
