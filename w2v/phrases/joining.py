"""Applying phrases to a sentence or to a corpus."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from w2v import _core
from w2v.arrays import KEY_TYPES
from w2v.corpus.inputs import open_corpus
from w2v.corpus.readers import LineSentence, decoded_sentences
from w2v.corpus.source import Encodable, Piece, Reading, Source
from w2v.formats.files import is_path
from w2v.phrases.counts import Parts, PhraseCounts


class Joiner:
    """A set of phrases, ready for the C core. It does not change once made."""

    def __init__(self, scores: Mapping[Parts, float], connectors: frozenset[Any], delimiter: str) -> None:
        self.scores = scores
        self.by_spelling: dict[str, float] = {}
        spelled = [delimiter.join(map(str, parts)) for parts in scores]
        for phrase, score in zip(spelled, scores.values(), strict=True):
            self.by_spelling[phrase] = max(score, self.by_spelling.get(phrase, score))
        self.spellings = list(self.by_spelling)
        self.scored = [_Joined(entry) for entry in self.by_spelling.items()]
        numbers = {phrase: number for number, phrase in enumerate(self.spellings, 1)}
        table = PhraseCounts(connectors)
        table.add(
            dict.fromkeys(chain.from_iterable(scores), 0),
            dict(zip(scores, map(numbers.__getitem__, spelled), strict=True)),
        )
        self.core = _core.PhraseJoiner(table.words.keys(), table.connectors, table.links, table.pairs, self.spellings)


class _Joined(tuple[str, float]):
    """A phrase and its score, which no token can be mistaken for."""


class PhraseModel(ABC):
    """What `Phrases` and `FrozenPhrases` share."""

    delimiter: str
    connector_words: frozenset[Any]
    _joiner_cache: tuple[Any, Joiner] | None = None

    @abstractmethod
    def _accepted(self) -> dict[Parts, float]:
        """The phrases that score above the threshold."""

    @abstractmethod
    def _version(self) -> Any:
        """Equal for as long as `_accepted` would give the same."""

    def _joiner(self) -> Joiner:
        version = self._version(), self.delimiter
        if self._joiner_cache is None or self._joiner_cache[0] != version:
            self._joiner_cache = version, Joiner(self._accepted(), self.connector_words, self.delimiter)
        return self._joiner_cache[1]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_joiner_cache": None}

    def __getitem__(self, tokens: Any) -> Any:
        """A sentence with its phrases joined, or for a corpus or a path, a corpus that joins them as it is read."""
        if isinstance(tokens, str) and not os.path.exists(tokens):
            raise TypeError(f"expected a list of tokens, a corpus or the path of one, not the str {tokens!r:.60}")
        if isinstance(tokens, Encodable) or is_path(tokens):
            return PhrasedCorpus(self, tokens)
        if isinstance(tokens, Iterator):
            first = next(tokens, None)
            tokens = iter(()) if first is None else chain([first], tokens)
        else:
            first = next(iter(tokens), None)
        if first is not None and not isinstance(first, KEY_TYPES):
            return PhrasedCorpus(self, tokens)
        joiner = self._joiner()
        return joiner.core.join_sentence(tuple(tokens), joiner.spellings)

    def analyze_sentence(self, sentence: Iterable[Any]) -> Iterator[tuple[Any, float | None]]:
        """(phrase, score) for each phrase, and (token, None) for each other token."""
        joiner = self._joiner()
        for token in joiner.core.join_sentence(tuple(sentence), joiner.scored):
            yield (token[0], token[1]) if isinstance(token, _Joined) else (token, None)

    def find_phrases(self, sentences: Iterable[Iterable[Any]]) -> dict[str, float]:
        """The score of each phrase that these sentences hold."""
        analyses = chain.from_iterable(map(self.analyze_sentence, sentences))
        return {phrase: score for phrase, score in analyses if score is not None}

    def score_candidate(
        self, word_a: Any, word_b: Any, in_between: Iterable[Any]
    ) -> tuple[str, float] | tuple[None, None]:
        """The joined phrase and its score, or (None, None) if these words do not join."""
        parts = (word_a, *in_between, word_b)
        score = self._joiner().scores.get(parts)
        return (None, None) if score is None else (self.delimiter.join(map(str, parts)), score)


@dataclass
class JoinedSource(Source):
    source: Source
    joiner: Joiner

    def __post_init__(self) -> None:
        self.changes, self.one_shot = self.source.changes, self.source.one_shot

    def pieces(self) -> Iterator[Piece]:
        undecided: list[Any] = []
        for words, tokens, sentences in self.source.pieces():
            if undecided:
                tokens = np.concatenate([words.add_counts((key, 0) for key in undecided) << 1, tokens])
            words, tokens, undecided = self.joiner.core.join_piece(words, tokens)
            yield Piece(words, tokens, sentences)


@dataclass(eq=False)
class PhrasedCorpus(Encodable):
    """`phrases[corpus]`. It iterates as lists of tokens, and trains without making any."""

    phrases: PhraseModel
    corpus: Any

    def _source(self, reading: Reading) -> Source:
        return JoinedSource(open_corpus(self.corpus, reading), self.phrases._joiner())

    def __iter__(self) -> Iterator[list[Any]]:
        if is_path(self.corpus) or type(self.corpus) is LineSentence:
            return decoded_sentences(self._source(Reading()).pieces())
        return map(self._join, self.corpus)

    def _join(self, sentence: Any) -> list[Any]:
        if isinstance(sentence, str):
            raise TypeError(f"a sentence must be a list of tokens, not a str: {sentence!r:.60}")
        joiner = self.phrases._joiner()
        return joiner.core.join_sentence(tuple(sentence), joiner.spellings)

    def __len__(self) -> int:
        if is_path(self.corpus):
            raise TypeError("a file's corpus has no length until it is read")
        return len(self.corpus)

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, at: Any) -> Any:
        return PhrasedCorpus(self.phrases, self.corpus[at]) if isinstance(at, slice) else self._join(self.corpus[at])
