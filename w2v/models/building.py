"""The calls that count a corpus, and make or extend a model's vocabulary."""

import logging
from collections.abc import Mapping
from functools import partial
from typing import Any

from w2v import vocab
from w2v.arrays import Tokens
from w2v.corpus.census import Census, Survivors, counter
from w2v.corpus.source import Reading, Source
from w2v.formats.files import File
from w2v.models import with_parts
from w2v.models.saving import Saved
from w2v.settings import whole_number
from w2v.vectors.composed import ComposedVectors
from w2v.vocab import TrimRule, Vocabulary

logger = logging.getLogger(__name__)


class Building(Saved):
    """The part of a model that builds its vocabulary and starts its weights."""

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
        dry_run: bool = False,
    ) -> None:
        """Count a corpus, choose the vocabulary and start the weights.

        Args:
            corpus_iterable: The sentences, in any form that the constructor takes.
            corpus_file: Files in any form that the constructor takes, instead of `corpus_iterable`.
            update: Whether to add to the vocabulary and keep what was learned. Otherwise the model starts afresh.
            keep_raw_vocab: Whether to leave the count of every word, kept or not, in `raw_vocab`.
            trim_rule: A rule to use for this call in place of the model's.
            min_count, sample: New values for those settings.
            dry_run: Whether only to count. That fills in `raw_vocab` and the corpus's totals, and logs the size that
                the vocabulary would have. The vocabulary and the weights stay as they are.
            progress_per: This tunes gensim's logging and has no effect.

        Raises:
            RuntimeError: No word is kept, there is no vocabulary to update, or the model is being trained.
            TypeError: The corpus is not an iterable of lists of tokens.
            ValueError: A setting is out of range.
            MemoryError: The model would not fit in memory.
        """
        with self._exclusively({"min_count": min_count, "sample": sample}):
            self._require_vocabulary(update)
            source = self._open(corpus_iterable, corpus_file, again=True)
            census = self._count(source, trim_rule)
            if not dry_run:
                self._adopt(census, update, keep_raw_vocab, trim_rule)
                return
            self.raw_vocab = dict(zip(census.words.keys(), census.words.counts().tolist(), strict=True))
            self._note_corpus(census, self._choose(census, update, trim_rule))

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Choose the vocabulary from counts that you already have.

        Args:
            word_freq: How often each word occurs.
            corpus_count: The number of sentences, if it is known.
            keep_raw_vocab, trim_rule, update: As for `build_vocab`.

        Raises:
            ValueError: A count is not a whole number.
            RuntimeError: As for `build_vocab`.
        """
        with self._exclusively():
            self._require_vocabulary(update)
            census = Census(sentences=whole_number("corpus_count", corpus_count or 0, 0))
            census.words.add_counts((key, whole_number("a count", count, 0)) for key, count in word_freq.items())
            census.tokens = int(census.words.counts().sum())
            self._adopt(census, update, keep_raw_vocab, trim_rule)

    def reset_from(self, other_model: Building) -> None:
        """Take the vocabulary of `other_model`, with fresh weights. Raises a RuntimeError if that model has none."""
        with self._exclusively() as settings:
            other_model._require_vocabulary()
            vocabulary = Vocabulary(list(other_model.wv.index_to_key), other_model.wv._counts())
            vectors = self._state.new_vectors(0, len(vocabulary.keys), settings)
            self._meet(vocabulary.keys, update=False)
            self._state.restart(self.wv, settings, vocabulary, vectors)
            self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """Estimate how much memory the model takes.

        Args:
            vocab_size: The number of words; by default, as many as there are.
            report: Further parts to list and to count in the total.

        Returns:
            The bytes of each part by name, and their 'total'.
        """
        parts = (report or {}) | self._state.memory(vocab_size or len(self.wv), self._settings())
        return parts | {"total": sum(size for name, size in parts.items() if name != "total")}

    def _open(self, sentences: Any, corpus_file: Any, again: bool, shared: bool = True) -> Source:
        """The source of a corpus that may be read `again`. It is not `shared` if one pass both counts and stores it."""
        return self._corpora.open(sentences, corpus_file, Reading.of(self._settings(), shared), again)

    def _survivors(self, trim_rule: TrimRule | None = None) -> Survivors:
        return partial(vocab.survivors, trim_rule=trim_rule or self.trim_rule)

    def _count(self, source: Source, trim_rule: TrimRule | None = None, keep_tokens: bool = False) -> Census:
        return counter(self._settings().max_vocab_size, self._survivors(trim_rule))(source, keep_tokens=keep_tokens)

    def _choose(self, census: Census, update: bool, trim_rule: TrimRule | None) -> vocab.Choice:
        earlier = (self.wv.key_to_index, self.wv._counts()) if update else None
        return vocab.choose(census, self._settings(), trim_rule or self.trim_rule, earlier)

    def _note_corpus(self, census: Census, choice: vocab.Choice) -> None:
        self.corpus_count, self.corpus_total_words = census.sentences, census.tokens
        self.effective_min_count, distinct = choice.least_count, len(census.words)
        logger.info(
            "%d tokens of %d distinct words; the vocabulary has %d", census.tokens, distinct, len(choice.counts)
        )

    def _adopt(
        self, census: Census, update: bool = False, keep_raw_vocab: bool = False, trim_rule: TrimRule | None = None
    ) -> Tokens:
        """Make the vocabulary from a census, or add to it. Returns the row of each of the census's words."""
        settings, state, wv, words = self._settings(), self._state, self.wv, census.words
        raw_vocab = dict(zip(words.keys(), words.counts().tolist(), strict=True)) if keep_raw_vocab else {}
        choice = self._choose(census, update, trim_rule)
        vectors = state.new_vectors(len(wv) if update else 0, len(choice.new_keys), settings)
        self._meet(choice.new_keys, update)
        if update:
            if isinstance(wv, ComposedVectors):
                with_parts.add_words(wv, choice.new_keys, vectors, settings)
            else:
                wv.add_vectors(choice.new_keys, vectors)
            wv.expandos["count"] = choice.counts
        else:
            state.restart(wv, settings, Vocabulary(choice.new_keys, choice.counts), vectors)
        self._note_corpus(census, choice)
        self.raw_vocab = raw_vocab
        if choice.least_count > 1 and choice.leaves_words_out:
            wv._pruned_below = choice.least_count
        return choice.rows

    def _meet(self, keys: list[Any], update: bool) -> None:
        """Prepare for `keys`, which are about to join the vocabulary in an `update`, or else to replace it."""

    def _require_vocabulary(self, needed: bool = True) -> None:
        if needed and not len(self.wv):
            raise RuntimeError("the model has no vocabulary yet: you must first call build_vocab, without update=True")
