"""The calls that train a model. Each checks its arguments, and hands values to the layers below."""

import logging
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from typing import Any

from w2v.arrays import Key
from w2v.backends.local import Local
from w2v.corpus.epochs import Epochs, Stored, epochs_of
from w2v.corpus.fit import FitCheck
from w2v.corpus.inputs import names_files
from w2v.corpus.source import Source
from w2v.corpus.tokenizers import split_text
from w2v.formats.files import File
from w2v.machine import simd
from w2v.models import with_parts
from w2v.models.building import Building
from w2v.phrases.frozen import text_pipeline
from w2v.settings import Settings, real_number
from w2v.training.backend import Backend, RemoteBackend
from w2v.training.loop import Hooks, finish_run
from w2v.training.rates import is_even
from w2v.training.run import Run
from w2v.training.spec import Spec
from w2v.vectors.composed import ComposedVectors
from w2v.weights.matrices import Matrices

logger = logging.getLogger(__name__)
_PLAIN_ARGUMENTS = ("hashfxn", "batch_words", "trim_rule", "callbacks", "progress")
"""The constructor's arguments that become attributes, but are not settings and are not saved."""


class Model(Building):
    """All that the model classes share.

    A new class names its `_SETTINGS`, `_SPEC` and `_VECTORS`, declares a `matrix` for each further one in its spec's
    layout, and has a constructor that calls `_construct`. It may extend `_open` for its own form of corpus, `_adopt`
    for rows that follow from the vocabulary, and `_spec` for what its spec needs beside the settings and the counts.
    """

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: File | list[File] | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool | None = None,
        callbacks: Sequence[Any] = (),
    ) -> tuple[int, int]:
        """Train on a corpus, once the vocabulary is built. Words outside the vocabulary are passed over.

        Args:
            corpus_iterable: The sentences, in any form that the constructor takes.
            corpus_file: Files in any form that the constructor takes, instead of `corpus_iterable`.
            total_examples, total_words: The number of sentences, or of tokens. One of them is required. It paces the
                fall of the learning rate for an iterable that is read as it trains.
            epochs: The number of passes over the corpus, which is required.
            start_alpha, end_alpha: The learning rate at the start and at the end. They set `alpha` and `min_alpha`.
            compute_loss: A new value for that setting.
            callbacks: What to call between epochs, in place of the model's callbacks.
            word_count, queue_factor, report_delay: These tune gensim's internals and have no effect.

        Returns:
            The tokens trained on, which are those that subsampling kept, and the tokens read.

        Raises:
            RuntimeError: There is no vocabulary, the corpus is a spent iterator, or the model is being trained.
            TypeError: The corpus is in no form that the constructor takes.
            ValueError: An argument is missing or out of range, or the corpus does not fit the vocabulary.
            FloatingPointError: Training diverged, because the learning rate is too high.

        Example:
            >>> from w2v import Word2Vec
            >>> corpus, model = [["red", "fox"]] * 5, Word2Vec(sample=0)
            >>> model.build_vocab(corpus)
            >>> model.train(corpus, total_examples=model.corpus_count, epochs=3)
            (30, 30)
        """
        self._require_vocabulary()
        changes = {
            "epochs": epochs,
            "alpha": None if start_alpha is None else real_number("start_alpha", start_alpha),
            "min_alpha": None if end_alpha is None else real_number("end_alpha", end_alpha),
            "compute_loss": compute_loss,
        }
        with self._exclusively(changes):
            source = self._open(corpus_iterable, corpus_file, again=False)
            if total_examples is None and total_words is None:
                raise ValueError("train needs total_examples or total_words, as in total_examples=model.corpus_count")
            if epochs is None:
                raise ValueError("train needs an explicit number of epochs, as in epochs=model.epochs")
            if total_words is None and total_examples == self.corpus_count:
                total_words = self.corpus_total_words
            corpus = epochs_of(source, self._fit_check(), total_words, total_examples)
            return self._run(self._backend(corpus, source), callbacks)

    def resume(
        self, corpus: Any = None, corpus_file: File | list[File] | None = None, callbacks: Sequence[Any] = ()
    ) -> tuple[int, int]:
        """Train the epochs that a run had left when it was saved or stopped, at the learning rates it would have had.

        Args:
            corpus: The run's corpus, as sentences or as a path.
            corpus_file: Its files, instead of `corpus`.
            callbacks: What to call between epochs, in place of the model's callbacks.

        Returns:
            The tokens trained on, and the tokens read.

        Raises:
            RuntimeError: The model has no run to resume, or is being trained.
            ValueError: The corpus has another length than the run's.
        """
        with self._exclusively():
            run = self._saved_run()
            sentences, corpus_file = (None, corpus) if names_files(corpus) else (corpus, corpus_file)
            source = self._open(sentences, corpus_file, again=False)
            epochs = epochs_of(source, self._fit_check(), run.tokens, None, run.require_same_corpus)
            return self._run(self._backend(epochs, source), callbacks, run)

    def train_on(
        self,
        open_backend: Callable[[Settings], AbstractContextManager[RemoteBackend]],
        resume: bool = False,
        callbacks: Sequence[Any] = (),
    ) -> tuple[int, int]:
        """Build the vocabulary and train, on a back end that holds the corpus. `w2v.distributed` calls this for Ray.

        Args:
            open_backend: Takes the model's settings, and provides the back end for the length of a `with` block.
            resume: Whether to keep the vocabulary and finish the saved run.
            callbacks: What to call between epochs, in place of the model's callbacks.

        Returns:
            The tokens trained on, and the tokens read.

        Raises:
            RuntimeError, ValueError: As for `build_vocab`, `train` and `resume`.
        """
        with self._exclusively() as settings:
            run = self._saved_run() if resume else None
            with open_backend(settings) as backend:
                if run is None:
                    self._adopt(backend.take_census(settings.max_vocab_size, self._survivors()))
                check = self._fit_check()
                backend.encode(check.rows, check)
                if run is not None and not backend.changes:
                    run.require_same_corpus(backend.tokens)
                check.finish()
                return self._run(backend, callbacks, run)

    def tokenize(self, text: str | Iterable[Key]) -> list[Key]:
        """Prepare a query as training prepared the corpus: split it with `tokenizer`, and join its `phrases`.

        Args:
            text: One sentence. Without a tokenizer it is split at white space. A list of tokens is only joined.

        Returns:
            The tokens, with those that are not in the vocabulary.

        Raises:
            TypeError: `text` is neither a str nor a list of tokens.
            ValueError: The tokenizer was a function, and has not been set again since the model was loaded.

        Example:
            >>> from w2v import Phrases, Word2Vec
            >>> phrases = Phrases(["New York!"] * 10, min_count=1, threshold=0.1, tokenizer="simple")
            >>> Word2Vec(tokenizer="simple", phrases=phrases).tokenize("I love New York.")
            ['i', 'love', 'new_york']
        """
        tokens = split_text(text, self.tokenizer)
        return tokens if self.phrases is None else self.phrases._join(tokens)

    def get_latest_training_loss(self) -> float:
        """Return the latest run's total loss so far, or 0 without `compute_loss`. `history` has each epoch's mean."""
        return self.running_training_loss

    def _construct(self, arguments: Mapping[str, Any]) -> None:
        """Do a constructor's work, given its arguments by name: set the model up, and train it if there is a corpus."""
        seed = {"seed": secrets.randbits(32)} if arguments["seed"] is None else {}
        pipeline = text_pipeline(arguments.get("tokenizer"), arguments.get("phrases"))
        self._start(self._SETTINGS.among({**arguments, **seed, **pipeline}))
        self._set_up(arguments)
        vars(self).update({name: arguments[name] for name in _PLAIN_ARGUMENTS if arguments.get(name) is not None})
        if arguments["sentences"] is not None or arguments["corpus_file"] is not None:
            self._build_and_train(arguments["sentences"], arguments["corpus_file"])

    def _set_up(self, arguments: Mapping[str, Any]) -> None:
        """Act on those of the constructor's `arguments` that only this class has, before any corpus is read."""

    def _build_and_train(self, sentences: Any, corpus_file: Any) -> None:
        """`build_vocab` and `train`, with one reading of the corpus for both where it allows that."""
        with self._exclusively() as settings:
            twice = bool(settings.max_vocab_size)
            source = self._open(sentences, corpus_file, again=twice, shared=twice)
            census = self._count(source, keep_tokens=not source.changes)
            rows, check = self._adopt(census), self._fit_check()
            if census.encoded is None:
                source = self._open(sentences, corpus_file, again=False)
                corpus: Epochs = epochs_of(source, check, census.tokens, census.sentences)
            else:
                corpus = Stored.from_census(source, census, rows, check, settings.workers)
                check.finish()
            del census, rows  # the table of every word seen can be larger than the model
            self._run(self._backend(corpus, source))
            self._corpora = self._OPENER()

    def _fit_check(self) -> FitCheck:
        return self._FIT_CHECK(self.wv.key_to_index, bool(self.history or self.train_count), self.corpus_total_words)

    def _saved_run(self) -> Run:
        if (run := self._state.journal.standing.run) is None:
            raise RuntimeError("this model has no training run to resume: use train")
        return run

    def _backend(self, corpus: Epochs, source: Source) -> Backend:
        """What trains in this process on `corpus`, which comes from `source`."""
        return Local(corpus)

    def _matrices(self, settings: Settings) -> Matrices:
        return self._state.matrices(self.wv, settings)

    def _lend(self, settings: Settings) -> AbstractContextManager[Matrices]:
        return self._state.lend(self.wv, settings)

    def _spec(self, settings: Settings, rates: Matrices | None = None) -> Spec:
        """What the next epoch is to compute, in a run with these `rates`."""
        tables = self._state.tables(self._state.view(self.wv, settings), settings)
        if isinstance(self.wv, ComposedVectors):  # the locks then hold for the own rows, and not for the whole vectors
            spec = self._SPEC.resolve(settings, tables, [1], rates)
            return replace(spec, composition=with_parts.composition_of(self.wv))
        return self._SPEC.resolve(settings, tables, self.wv.vectors_lockf, rates)

    def _new_run(self, tokens: int) -> Run:
        """The run that the settings ask for, over a corpus of this many `tokens`."""
        settings, last, rates = self._settings(), self._state.journal.standing.run, None
        # Only untrained rows get rates of their own. Looking for them takes time in proportion to the model, so it is
        # done only if the vocabulary has changed since the last run.
        if settings.alpha is None and (last is None or last.words != len(self.wv)):
            spec = self._spec(settings)
            counted = max(self.corpus_total_words, int(spec.tables.counts.sum()), 1)
            passes = settings.epochs * max(tokens / counted, 1)
            rates = spec.first_rates(self._matrices(settings), passes, is_even(spec.tables.counts, counted))
        return Run(self.epochs, self.alpha, self.min_alpha, tokens, words=len(self.wv), rates=rates)

    def _run(self, backend: Backend, callbacks: Sequence[Any] = (), run: Run | None = None) -> tuple[int, int]:
        """Finish `run` on a back end, or start a new run and finish that."""
        callbacks, journal = list(callbacks or self.callbacks), self._state.journal
        keys = self._state.commit(self.wv, self._settings()).weights.keys

        def notify(hook: str, argument: object = self) -> None:
            for callback in callbacks:
                getattr(callback, hook, lambda _: None)(argument)

        @contextmanager
        def lend() -> Iterator[tuple[Spec, Matrices]]:
            settings = self._adopt_settings(self._settings())  # a callback may have changed them
            if self._state.view(self.wv, settings).weights.keys is not keys:
                raise RuntimeError("a callback changed the vocabulary, which must wait until training ends")
            with self._lend(settings) as matrices:
                yield self._spec(settings, rates), matrices

        notify("check_corpus_files", backend.files)
        if run is None:
            run = self._new_run(backend.tokens)
            journal.update(run=run, running_training_loss=0.0)
        rates = run.rates if run.words == len(keys) else None  # the vocabulary may have changed before a `resume`
        self.stop_training = False
        left = run.epochs - run.done
        logger.info("training %d words for %d epochs on %d workers, with %s", len(keys), left, self.workers, simd())
        totals = finish_run(run, backend, journal, Hooks(notify, lambda: self.stop_training, lend), self.progress)
        self._corpora.release()
        return totals
