"""`Phrases`: learning which words go together."""

import math
import sys
import threading
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np

from w2v.arrays import KEY_TYPES, Array, Counts, Key
from w2v.compat.gensim_phrases import counts_from_gensim
from w2v.corpus.inputs import open_corpus
from w2v.corpus.source import Encodable
from w2v.formats import native
from w2v.formats.files import File, PathLike
from w2v.phrases.counts import Parts, PhraseCounts
from w2v.phrases.frozen import FrozenPhrases
from w2v.phrases.scoring import Scorer, checked_scorer, name_of_scorer
from w2v.phrases.stored import StoredPhrases
from w2v.phrases.vocab_cache import VocabCache
from w2v.settings import Column, Tokenizer, whole_number

type Corpus = Iterable[Iterable[Key]] | PathLike | Encodable
_ENTRIES_A_UNIT_OF_COST = 16  # how many counts a new Joiner looks through in one unit of joining.py's costs
_locks: WeakKeyDictionary[Phrases, threading.RLock] = WeakKeyDictionary()  # a model that held its lock would not pickle


def _one_at_a_time[Method: Callable[..., Any]](method: Method) -> Method:
    """Make a method hold the model's lock. The tables grow without the GIL, and no thread may read them meanwhile."""

    @wraps(method)
    def locked(self: Phrases, *args: Any, **kwargs: Any) -> Any:
        with _locks.setdefault(self, threading.RLock()):
            return method(self, *args, **kwargs)

    return cast(Method, locked)


def _most_entries(max_vocab_size: float) -> int:
    return sys.maxsize if max_vocab_size == math.inf else whole_number("max_vocab_size", max_vocab_size, 1)


class Phrases(StoredPhrases, kind="phrases"):
    """Learns which neighbouring words go together. `phrases[sentence]` and `phrases[corpus]` then join them.

    One model joins two tokens at a time. For longer phrases, learn a second model from `phrases[corpus]`, and see
    `FrozenPhrases.chain`.

    Args:
        sentences: Any corpus that `Word2Vec` takes, or the path of one. More can be counted with `add_vocab`.
        min_count: Pairs that are rarer than this never join.
        threshold: A pair joins if it scores above this. It can be changed at any time.
        max_vocab_size: The most words and pairs to hold while counting. Beyond it, the rarest are dropped.
            It may be `math.inf`.
        delimiter: What goes between the words of a phrase.
        progress_per: Has no effect.
        scoring: 'default', 'npmi', 'word2phrase', or a function with the parameters of `original_scorer`.
        connector_words: Words that may stand inside a phrase without counting, such as `ENGLISH_CONNECTOR_WORDS`.
        corpus_file, tokenizer, encoding, unicode_errors, column, workers: As for `Word2Vec`. All but the first become
            attributes, and also hold for `add_vocab` and for `phrases[corpus]`.

    Raises:
        ValueError: A setting is out of range, or `scoring` is none of the above.
        TypeError: A setting has the wrong type, or a sentence is not a list of tokens.

    Example:
        >>> from w2v import Phrases
        >>> corpus = [["the", "bank", "of", "england"], ["the", "river"]] * 10
        >>> phrases = Phrases(corpus, threshold=0.1, connector_words=["of", "the"])
        >>> phrases[["the", "bank", "of", "england", "closed"]]
        ['the', 'bank_of_england', 'closed']
        >>> phrases.export_phrases()
        {'bank_of_england': 0.2}
    """

    _pickled_as = "Phrases"
    _fields = (*StoredPhrases._fields, "max_vocab_size")
    _state = (*StoredPhrases._state, "_counts", "_vocab_cache")
    _vocab_cache: VocabCache | None = None

    def __init__(
        self,
        sentences: Corpus | None = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: float = 40_000_000,
        delimiter: str = "_",
        progress_per: int = 10_000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[Key] = frozenset(),
        *,
        corpus_file: File | list[File] | None = None,
        tokenizer: Tokenizer | None = None,
        encoding: str = "utf-8",
        unicode_errors: str = "strict",
        column: Column | None = None,
        workers: int | None = None,
    ) -> None:
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a str, not {delimiter!r}")
        self.min_count = whole_number("min_count", min_count, 1)
        self.max_vocab_size = _most_entries(max_vocab_size)
        self.threshold, self.delimiter = threshold, delimiter
        self.scoring = checked_scorer(scoring, threshold)
        self.connector_words = frozenset(connector_words)
        self._counts = PhraseCounts(self.connector_words)
        self.tokenizer, self.encoding, self.unicode_errors = tokenizer, encoding, unicode_errors
        self.column, self.workers = column, workers
        self._reading()  # this checks those five
        if sentences is not None or corpus_file is not None:
            self.add_vocab(sentences, corpus_file)

    def __repr__(self) -> str:
        settings = f"min_count={self.min_count}, threshold={self.threshold}, max_vocab_size={self.max_vocab_size}"
        return f"{type(self).__name__}<{len(self._counts)} vocab, {settings}>"

    @_one_at_a_time
    def add_vocab(self, sentences: Corpus | None = None, corpus_file: File | list[File] | None = None) -> None:
        """Count more sentences. The phrases that join follow the new counts at once.

        Args:
            sentences: Any corpus that `Word2Vec` takes, or the path of one.
            corpus_file: Files in any form that `Word2Vec` takes, instead of `sentences`.

        Raises:
            TypeError: A sentence is not a list of tokens.
        """
        most_entries = _most_entries(self.max_vocab_size)
        pieces = open_corpus(sentences, self._reading(), corpus_file).pieces()
        self._counts.count(pieces if self._vocab_cache is None else map(self._vocab_cache.note, pieces), most_entries)

    @property
    def corpus_word_count(self) -> int:
        """The number of tokens counted so far."""
        return self._counts.tokens

    @property
    @_one_at_a_time
    def vocab(self) -> dict[str, int]:
        """The count of each word and each joined pair. It is a copy, so editing it changes nothing."""
        while self._vocab_cache is None or (vocab := self._vocab_cache.current(self.delimiter)) is None:
            self._vocab_cache = VocabCache(self._counts, self.delimiter)
        return vocab

    def freeze(self) -> FrozenPhrases:
        """Keep just the phrases that join.

        Returns:
            A much smaller model that joins the same phrases, and cannot learn more.
        """
        return FrozenPhrases(self)

    def export_phrases(self) -> dict[str, float]:
        """List every phrase that joins.

        Returns:
            The score of each phrase, in a new dict.
        """
        return dict(self._joiner().by_spelling)

    def _version(self) -> object:
        return self._counts.tokens, self.threshold, self.min_count, self.scoring, self.delimiter

    def _scores(self, first: Counts, last: Counts, both: Counts) -> Array:
        """Score candidates, given the counts of their first words, of their last words and of themselves."""
        if self.scoring is None:
            raise ValueError("these phrases had a scoring function, which files do not hold: set their .scoring again")
        totals = {"len_vocab": len(self._counts), "min_count": self.min_count, "corpus_word_count": self._counts.tokens}
        if name_of_scorer(self.scoring) is not None:  # the built-in functions take whole arrays
            return self.scoring(first, last, both, **totals)
        triples = zip(first.tolist(), last.tolist(), both.tolist(), strict=True)
        return np.array(
            [self.scoring(worda_count=a, wordb_count=b, bigram_count=n, **totals) for a, b, n in triples], float
        )

    def _least_count(self) -> int:
        """Return the count under which a pair cannot join. The built-in scores are negative under `min_count`."""
        return max(self.min_count, 1) if name_of_scorer(self.scoring) is not None and self.threshold >= 0 else 1

    @_one_at_a_time
    def _accepted(self) -> dict[Parts, float]:
        prefixes, first, last, both = self._counts.candidates(self._least_count())
        counts = self._counts.words.counts()
        scores = self._scores(counts[first], counts[last], both)
        chosen = np.flatnonzero(scores > self.threshold)
        chosen = chosen[np.lexsort((last[chosen], prefixes[chosen], first[chosen]))]  # in order of first sight
        return dict(zip(self._counts.parts(prefixes[chosen], last[chosen]), scores[chosen].tolist(), strict=True))

    @_one_at_a_time
    def _accepted_among(self, candidates: list[Parts]) -> dict[Parts, float]:
        # A sentence may hold other things than tokens, such as None. They were never counted, so they join nothing.
        candidates = [
            parts for parts in candidates if isinstance(parts[0], KEY_TYPES) and isinstance(parts[-1], KEY_TYPES)
        ]
        counts = self._counts.look_up(candidates)
        common = np.flatnonzero(counts[2] >= self._least_count())
        scores = zip(common.tolist(), self._scores(*counts[:, common]).tolist(), strict=True)
        return {candidates[at]: score for at, score in scores if score > self.threshold}

    def _cost_of_accepted(self) -> int:
        return len(self._counts) // _ENTRIES_A_UNIT_OF_COST

    @_one_at_a_time
    def _tensors(self) -> dict[str, Array]:
        return self._counts.tensors()

    def _restore(self, document: native.Document) -> None:
        if document.tensors:
            self._counts = PhraseCounts.from_tensors(document.tensors)
        else:
            vocab, tokens = document.fields["vocab"], document.fields["corpus_word_count"]
            self._counts = counts_from_gensim(vocab, tokens, self.delimiter, self.connector_words)

    def _restore_attributes(self, attributes: dict[str, Any]) -> None:
        attributes.pop("_vocab", None)  # a cache in the pickles of version 0.2.3
        super()._restore_attributes(attributes)
