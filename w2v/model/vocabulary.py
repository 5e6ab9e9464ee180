"""Building and growing a model's vocabulary."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from w2v import _core, vocab
from w2v.arrays import Counts, Floats, Tokens
from w2v.corpus.census import Census, Survivors, take_census
from w2v.corpus.fit import mistyped_token
from w2v.formats.files import File
from w2v.machine import require_memory
from w2v.model.state import State
from w2v.settings import whole_number
from w2v.training.network import check_softmax_size
from w2v.training.outputs import Outputs, random_vectors
from w2v.vocab import TrimRule

logger = logging.getLogger(__name__)
_BYTES_A_WORD, _BYTES_A_PATH = 200, 130  # keys, dict and tables; Huffman codes and points


class Vocabulary(State):
    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: File | list[File] | None = None,
        update: bool = False,
        progress_per: int = 10_000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
    ) -> None:
        """Count a corpus and start the weights, or with `update`, add its words and keep what was learned.

        `keep_raw_vocab` leaves every word's count in `raw_vocab`. `trim_rule`, `min_count` and `sample` replace
        the model's. `progress_per` has no effect.
        """
        with self._exclusively():
            self.min_count = self.min_count if min_count is None else min_count
            self.sample = self.sample if sample is None else sample
            self._check_settings()
            self._require_vocabulary(update)
            census = self._counter(trim_rule)(self._open(corpus_iterable, corpus_file, again=True))
            self._adopt(census, update, keep_raw_vocab, trim_rule)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Like `build_vocab`, from each word's count. `corpus_count` is the number of sentences, if it is known."""
        with self._exclusively():
            self._require_vocabulary(update)
            census = Census(sentences=whole_number("corpus_count", corpus_count or 0, 0))
            census.words.add_counts((key, whole_number("a count", count, 0)) for key, count in word_freq.items())
            census.tokens = int(census.words.counts().sum())
            self._adopt(census, update, keep_raw_vocab, trim_rule)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """The bytes that each part of a model with `vocab_size` words takes, and their 'total'."""
        words = vocab_size or len(self.wv)
        matrix = words * self.vector_size * 4
        parts = {"vocab": words * (_BYTES_A_WORD + _BYTES_A_PATH * bool(self.hs)), "vectors": matrix}
        parts |= {"syn1": matrix} if self.hs else {}
        parts |= {"syn1neg": matrix} if self.negative or self.full_softmax else {}
        parts = (report or {}) | parts
        return parts | {"total": sum(size for name, size in parts.items() if name != "total")}

    def reset_from(self, other_model: "Vocabulary") -> None:
        """Take another model's vocabulary, with fresh weights."""
        with self._exclusively():
            other_model._require_vocabulary()
            self._start(list(other_model.wv.index_to_key), other_model.wv._counts())
            self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words

    def _require_vocabulary(self, needed: bool = True) -> None:
        if needed and not len(self.wv):
            raise RuntimeError("the model has no vocabulary yet: you must first call build_vocab, without update=True")

    def _survivors(self, trim_rule: TrimRule | None) -> Survivors:
        return partial(vocab.survivors, trim_rule=trim_rule or self.trim_rule)

    def _counter(self, trim_rule: TrimRule | None) -> Callable[..., Census]:
        """`take_census` within this model's limit. It does not hold the model, so other processes can be sent it."""
        if not self.max_vocab_size:
            return take_census
        return partial(take_census, bound=(self.max_vocab_size, self._survivors(trim_rule)))

    def _adopt(self, census: Census, update: bool, keep_raw_vocab: bool, trim_rule: TrimRule | None) -> Tokens:
        """Make the vocabulary, or add to it. Returns the row of each of the census's words."""
        words, distinct = census.words, len(census.words)
        least = vocab.least_count(words.counts(), self.min_count, self.max_final_vocab)
        chosen = self._survivors(trim_rule)(words, least)
        if not update and not chosen.any():
            raise vocab.empty_vocabulary(census.tokens, distinct, self.min_count, self.max_final_vocab)
        raw_vocab = dict(zip(words.keys(), words.counts().tolist(), strict=True)) if keep_raw_vocab else {}
        if self.null_word and not update and words.add_counts([(vocab.NULL_WORD, 1)])[0] == distinct:
            chosen = np.append(chosen, True)

        rows = words.look_up(self.wv.key_to_index) if update else np.full(len(words), _core.UNKNOWN, np.uint32)
        if update and (mistyped := mistyped_token(words, rows, self.wv.key_to_index)):
            raise ValueError(mistyped)
        known, old = rows != _core.UNKNOWN, len(self.wv) if update else 0
        new = vocab.select(words, chosen & ~known, by_count=bool(self.sorted_vocab) and not update)
        if update:
            counts = np.concatenate([self.wv._counts(), new.counts])
            counts[rows[known]] += words.counts()[known]
            self.wv.add_vectors(new.keys, self._new_vectors(old, len(new.keys)))
            self.wv.expandos["count"] = counts
        else:
            self._start(new.keys, new.counts)
        rows[new.ids] = old + np.arange(len(new.ids))

        self.corpus_count, self.corpus_total_words = census.sentences, census.tokens
        self.effective_min_count, self.raw_vocab = least, raw_vocab
        if least > 1 and not (chosen | known).all():
            self.wv._pruned_below = least
        logger.info("%d tokens of %d distinct words; the vocabulary has %d", census.tokens, distinct, len(self.wv))
        return rows

    def _new_vectors(self, old: int, added: int) -> Floats:
        check_softmax_size(self, old + added)
        model = f"a model of {old + added:,} words with vector_size={self.vector_size}"
        require_memory(self.estimate_memory(old + added)["total"], model)
        return random_vectors(added, self.vector_size, [self.seed, old] if old else self.seed, self.workers)

    def _start(self, keys: list[Any], counts: Counts) -> None:
        self.wv._fill(keys, self._new_vectors(0, len(keys)), {"count": counts})
        self._outputs, self._run, self.history = Outputs(), None, []
        self._current_outputs()
