"""`Phrases`: learning which words go together."""

import threading
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from w2v.arrays import Array
from w2v.corpus.inputs import open_corpus
from w2v.corpus.source import Reading
from w2v.formats import native
from w2v.machine import usable_cores
from w2v.phrases.counts import Parts, PhraseCounts
from w2v.phrases.frozen import FrozenPhrases, splits
from w2v.phrases.scoring import Scorer, checked_scorer, name_of_scorer
from w2v.phrases.stored import StoredPhrases
from w2v.settings import whole_number

Method = TypeVar("Method", bound=Callable[..., Any])
_locks: WeakKeyDictionary["Phrases", Any] = WeakKeyDictionary()  # outside, so that a model pickles


def _one_at_a_time(method: Method) -> Method:
    """The tables grow without the GIL, so no other thread may use them meanwhile."""

    @wraps(method)
    def locked(self: "Phrases", *args: Any, **kwargs: Any) -> Any:
        with _locks.setdefault(self, threading.RLock()):
            return method(self, *args, **kwargs)

    return cast(Method, locked)


class Phrases(StoredPhrases, kind="phrases"):
    """Learns which neighbours go together; `phrases[sentence]` and `phrases[corpus]` join them.

    Args:
        sentences: Any corpus that `Word2Vec` takes, or the path of one.
        min_count: Rarer pairs never join.
        threshold: A pair joins if it scores above this.
        max_vocab_size: The most words and pairs to hold while counting; rare ones are dropped on the way.
        delimiter: What goes between the words of a phrase.
        progress_per: Has no effect.
        scoring: 'default', 'npmi', 'word2phrase', or a function with the parameters of `original_scorer`.
        connector_words: Words that may stand inside a phrase without counting.
    """

    _fields = (*StoredPhrases._fields, "max_vocab_size")

    def __init__(
        self,
        sentences: Any = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[Any] = frozenset(),
    ) -> None:
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a str, not {delimiter!r}")
        self.min_count = whole_number("min_count", min_count, 1)
        self.max_vocab_size = whole_number("max_vocab_size", max_vocab_size, 1)
        self.threshold, self.delimiter = threshold, delimiter
        self.scoring = checked_scorer(scoring, threshold)
        self.connector_words = frozenset(connector_words)
        self._counts = PhraseCounts(self.connector_words)
        self._vocab: tuple[int, dict[str, int]] = 0, {}
        if sentences is not None:
            self.add_vocab(sentences)

    def __repr__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}, max_vocab_size={self.max_vocab_size}"
        return f"{type(self).__name__}<{len(self._counts)} vocab, {settings}>"

    @_one_at_a_time
    def add_vocab(self, sentences: Any) -> None:
        """Count more sentences."""
        most_entries = whole_number("max_vocab_size", self.max_vocab_size, 1)
        self._counts.count(open_corpus(sentences, Reading(usable_cores())), most_entries)

    @property
    def corpus_word_count(self) -> int:
        """The tokens counted so far."""
        return self._counts.tokens

    @property
    @_one_at_a_time
    def vocab(self) -> dict[str, int]:
        """The count of each word and each joined pair. It is a copy, made on first use."""
        if self._vocab[0] != self._counts.tokens:
            counts = self._counts
            vocab = dict(
                list(zip(counts.words.keys(), counts.words.counts().tolist(), strict=True))[counts.connectors :]
            )
            prefixes, _, last, seen = counts.candidates(1)
            for parts, count in zip(counts.parts(prefixes, last), seen.tolist(), strict=True):
                phrase = self.delimiter.join(map(str, parts))
                vocab[phrase] = vocab.get(phrase, 0) + count
            self._vocab = counts.tokens, vocab
        return self._vocab[1]

    def freeze(self) -> FrozenPhrases:
        """A much smaller model that joins the same phrases."""
        return FrozenPhrases(self)

    def export_phrases(self) -> dict[str, float]:
        """The score of each phrase that joins."""
        return dict(self._joiner().by_spelling)

    def _version(self) -> Any:
        return self._counts.tokens, self.threshold, self.min_count, self.scoring

    @_one_at_a_time
    def _accepted(self) -> dict[Parts, float]:
        if self.scoring is None:
            raise ValueError("these phrases had a scoring function, which files do not hold: set their .scoring again")
        built_in = name_of_scorer(self.scoring) is not None
        prefixes, first, last, both = self._counts.candidates(self.min_count if built_in and self.threshold >= 0 else 1)
        counts = self._counts.words.counts()
        totals = {"len_vocab": len(self._counts), "min_count": self.min_count, "corpus_word_count": self._counts.tokens}
        if built_in:
            scores = self.scoring(counts[first], counts[last], both, **totals)
        else:
            triples = zip(counts[first].tolist(), counts[last].tolist(), both.tolist(), strict=True)
            scores = np.array(
                [self.scoring(worda_count=a, wordb_count=b, bigram_count=n, **totals) for a, b, n in triples], float
            )
        chosen = np.flatnonzero(scores > self.threshold)
        chosen = chosen[np.lexsort((last[chosen], prefixes[chosen], first[chosen]))]  # in order of first sight
        return dict(zip(self._counts.parts(prefixes[chosen], last[chosen]), scores[chosen].tolist(), strict=True))

    @_one_at_a_time
    def _tensors(self) -> dict[str, Array]:
        return self._counts.tensors()

    def _restore(self, document: native.Document) -> None:
        self._vocab = 0, {}
        if document.tensors:
            self._counts = PhraseCounts.from_tensors(document.tensors)
            return
        # gensim keeps words and joined pairs in one dict. An entry is a pair if its words are there too.
        vocab, words, pairs = document.fields["vocab"], {}, {}
        for entry, count in vocab.items():
            readings = [
                p for p in splits(entry, self.delimiter, self.connector_words) if p[0] in vocab and p[-1] in vocab
            ]
            pairs.update(dict.fromkeys(readings, count))
            words.update({word: vocab[word] for parts in readings for word in (parts[0], parts[-1])} or {entry: count})
        self._counts = PhraseCounts(self.connector_words)
        self._counts.add(words, pairs)
        self._counts.tokens, self._counts.surplus = document.fields["corpus_word_count"], len(self._counts) - len(vocab)
