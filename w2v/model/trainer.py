"""A model's training runs: epochs, callbacks and history."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from w2v import _core
from w2v.corpus.epochs import Epochs, Stored, Streamed
from w2v.corpus.fit import FitCheck
from w2v.corpus.inputs import names_files
from w2v.corpus.source import PIECE_TOKENS
from w2v.formats.files import File
from w2v.machine import simd
from w2v.model.vocabulary import Vocabulary
from w2v.settings import real_number, whole_number
from w2v.training.divergence import require_steady
from w2v.training.passes import Pass
from w2v.training.progress import progress_bar
from w2v.training.run import Advance, Epoch, Run, Tally

logger = logging.getLogger(__name__)

EpochTrainer = Callable[[Run, Advance], Tally]
"""Trains the model for the next epoch of a run."""


class Trainer(Vocabulary):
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
        """Train for `epochs` passes over a corpus, and return the words trained on and the words read.

        The learning rate falls from `start_alpha` to `end_alpha`, which replace `alpha` and `min_alpha`. Give
        `total_examples` (sentences) or `total_words`: they pace that fall for an iterable that is read as it
        trains. `callbacks` and `compute_loss` default to the model's. `word_count`, `queue_factor` and
        `report_delay` have no effect.
        """
        with self._exclusively():
            self._require_vocabulary()
            if total_examples is None and total_words is None:
                raise ValueError("train needs total_examples or total_words, as in total_examples=model.corpus_count")
            if epochs is None:
                raise ValueError("train needs an explicit number of epochs, as in epochs=model.epochs")
            self.epochs, self.alpha, self.min_alpha = (
                whole_number("epochs", epochs, 1),
                real_number("start_alpha", self.alpha if start_alpha is None else start_alpha),
                real_number("end_alpha", self.min_alpha if end_alpha is None else end_alpha),
            )
            self.compute_loss = self.compute_loss if compute_loss is None else bool(compute_loss)
            if total_words is None and total_examples == self.corpus_count:
                total_words = self.corpus_total_words
            epochs_read = self._epochs_of(corpus_iterable, corpus_file, total_words, total_examples)
            return self._start_run(epochs_read.tokens, partial(self._pass_over, epochs_read), callbacks)

    def resume(
        self, corpus: Any = None, corpus_file: File | list[File] | None = None, callbacks: Sequence[Any] = ()
    ) -> tuple[int, int]:
        """Train the epochs that a run had left when it was saved or stopped, at the learning rates it would have had.

        `corpus` is the run's corpus: sentences, or a path. The result is like that of `train`.
        """
        with self._exclusively():
            sentences, corpus_file = (None, corpus) if names_files(corpus) else (corpus, corpus_file)
            epochs = self._epochs_of(sentences, corpus_file, self._saved_run().tokens, None)
            return self._resume_run(epochs.tokens, partial(self._pass_over, epochs), callbacks)

    def get_latest_training_loss(self) -> float:
        """With `compute_loss=True`, the latest run's total loss so far. `history` has each epoch's mean."""
        return self.running_training_loss

    def _build_and_train(self, sentences: Any, corpus_file: Any) -> None:
        """`build_vocab` and `train`, with one pass for both where the corpus allows."""
        with self._exclusively():
            twice = bool(self.max_vocab_size)
            source = self._open(sentences, corpus_file, again=twice, shared=twice)
            census = self._counter(None)(source, keep_tokens=not source.changes)
            rows = self._adopt(census, update=False, keep_raw_vocab=False, trim_rule=None)
            if census.encoded is None:
                epochs = self._epochs_of(sentences, corpus_file, census.tokens, census.sentences)
            else:
                epochs = Stored.from_census(census, rows, self._fit_check())
            del census, rows  # the table of every word seen can be larger than the model
            self._start_run(epochs.tokens, partial(self._pass_over, epochs), ())
            self._spent = None

    def _fit_check(self) -> FitCheck:
        return FitCheck(self.wv.key_to_index, bool(self.history or self.train_count), self.corpus_total_words)

    def _epochs_of(self, sentences: Any, corpus_file: Any, tokens: int | None, examples: int | None) -> Epochs:
        source = self._open(sentences, corpus_file, again=False)
        if source.changes:
            return Streamed(source, self.wv.key_to_index, tokens, examples, self._fit_check())
        stored = Stored.encode(source, self.wv.key_to_index, self._fit_check())
        if source.one_shot and not stored.tokens and (tokens or examples):
            raise RuntimeError("the corpus came up empty: an iterator can be read only once, so make a new one")
        return stored

    def _pass_over(self, epochs: Epochs, run: Run, advance: Advance) -> Tally:
        network, pieces = self._network(), epochs.read()
        pieces = chain(list(islice(pieces, 1)), pieces)  # only then does a stream know its length
        schedule = run.schedule(self.seed, len(self.history), epochs.tokens)
        return Pass(network, self, pieces, epochs.tokens, schedule).train(advance)

    def _start_run(self, tokens: int, train_epoch: EpochTrainer, callbacks: Sequence[Any]) -> tuple[int, int]:
        self._run = Run(self.epochs, self.alpha, self.min_alpha, tokens)
        self.running_training_loss = 0.0
        return self._finish_run(self._run, train_epoch, callbacks)

    def _saved_run(self) -> Run:
        if self._run is None:
            raise RuntimeError("this model has no training run to resume: use train")
        return self._run

    def _resume_run(self, tokens: int, train_epoch: EpochTrainer, callbacks: Sequence[Any]) -> tuple[int, int]:
        run = self._saved_run()
        if tokens != run.tokens:
            raise ValueError(
                f"the run was over a corpus of {run.tokens} tokens, but this one has {tokens}: "
                "resume with the same corpus, or use train for a new one"
            )
        return self._finish_run(run, train_epoch, callbacks)

    def _finish_run(self, run: Run, train_epoch: EpochTrainer, callbacks: Sequence[Any]) -> tuple[int, int]:
        if run.tokens > PIECE_TOKENS:  # reading it took tens of megabytes, which the output weights are about to need
            _core.return_free_memory()
        callbacks, keys = list(callbacks or self.callbacks), self._current_outputs().keys

        def notify(hook: str) -> None:
            for callback in callbacks:
                getattr(callback, hook, lambda model: None)(self)

        trained = read = 0
        self.stop_training = False
        logger.info(
            "training %d words for %d epochs on %d workers, with %s",
            len(keys),
            run.epochs - run.done,
            self.workers,
            simd(),
        )
        notify("on_train_begin")
        while run.done < run.epochs and not self.stop_training:
            notify("on_epoch_begin")
            if self._current_outputs().keys is not keys:
                raise RuntimeError("a callback changed the vocabulary, which must wait until training ends")
            label = f"epoch {run.done + 1}/{run.epochs}"
            with progress_bar(self.progress, label, run.done * run.tokens, run.epochs * run.tokens) as advance:
                tally = self._record_epoch(run, train_epoch, advance)
            trained, read = trained + tally.trained, read + tally.read
            notify("on_epoch_end")
        self.train_count += 1
        self._release_recording()
        notify("on_train_end")
        return trained, read

    def _record_epoch(self, run: Run, train_epoch: EpochTrainer, advance: Advance) -> Tally:
        started = time.perf_counter()
        self._check_settings()  # a callback may have changed them
        try:
            tally = train_epoch(run, advance)
        finally:
            self.wv.norms = None
        outputs = self._outputs
        require_steady(tally.loss, max(run.start_alpha, run.end_alpha), self.wv.vectors, outputs.syn1neg, outputs.syn1)

        run.done, run.tokens = run.done + 1, tally.read
        epoch = Epoch(
            tally.loss / max(tally.predictions, 1), run.alpha_after(run.done), tally.read, time.perf_counter() - started
        )
        self.history.append(epoch)
        self.total_train_time += epoch.seconds
        self.running_training_loss += tally.loss if self.compute_loss else 0
        logger.info(
            "epoch %d/%d: loss %.4f, %d words in %.1f s", run.done, run.epochs, epoch.loss, epoch.words, epoch.seconds
        )
        return tally
