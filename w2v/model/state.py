"""What a model holds, and keeping its parts in step."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from w2v import _core
from w2v.arrays import Counts, Floats
from w2v.corpus.inputs import open_source
from w2v.corpus.source import Reading, Source
from w2v.corpus.spool import Recorded
from w2v.settings import Settings
from w2v.training.network import Tables, network
from w2v.training.outputs import Outputs, trainable
from w2v.training.run import Epoch, Run
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vocab import TrimRule

COUNTERS = {
    "corpus_count": 0,
    "corpus_total_words": 0,
    "effective_min_count": 0,
    "train_count": 0,
    "total_train_time": 0.0,
    "running_training_loss": 0.0,
}
"""The attributes that are saved beside the settings, as they are at first."""


class State(Settings):
    corpus_count: int
    corpus_total_words: int
    effective_min_count: int
    train_count: int
    total_train_time: float
    running_training_loss: float

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._check_settings()
        vars(self).update(COUNTERS)
        self.wv = KeyedVectors(self.vector_size)
        self.history: list[Epoch] = []
        self.raw_vocab: dict[Any, int] = {}
        self.progress: bool | None = None
        self.stop_training = False
        self._outputs = Outputs()
        self._run: Run | None = None
        self._start_transients()

    def _start_transients(self) -> None:
        """What neither a file nor a pickle holds."""
        self.callbacks: Sequence[Any] = ()
        self.trim_rule: TrimRule | None = None
        self._busy = threading.Lock()
        self._spent: tuple[Any, Recorded] | None = None  # a one-shot corpus, and its recording
        self._followed: tuple[Any, ...] = ()
        self._word_counts: Counts | None = None
        self._tables: Tables | None = None

    def __getstate__(self) -> dict[str, Any]:
        blank = State.__new__(State)
        blank._start_transients()
        return {name: value for name, value in vars(self).items() if name not in vars(blank)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_transients()

    @contextmanager
    def _exclusively(self) -> Iterator[None]:
        """Hold the model for one call that builds or trains it."""
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("this model is being trained or built: a callback or another thread cannot do so too")
        try:
            with self._undoing_refusal():
                self._check_settings()
                yield
        finally:
            self._busy.release()

    @contextmanager
    def _undoing_refusal(self) -> Iterator[None]:
        """If a call fails before it has finished an epoch, put back the settings, the counters and the saved run.

        Ctrl-C is not a failure of this kind: it leaves the new run in place for `resume`.
        """
        before, history, epochs = vars(self).copy(), self.history, len(self.history)
        try:
            yield
        except Exception:
            if self.history is history and len(history) == epochs:
                names = {*self._settings(), *COUNTERS, "_run", "stop_training"}
                vars(self).update({name: value for name, value in before.items() if name in names})
            raise

    def _release_recording(self) -> None:
        """Close the temporary file of a recorded corpus. One that is small enough to be in memory serves again."""
        if self._spent and self._spent[1].on_disk:
            self._spent = None

    def _open(self, sentences: Any, corpus_file: Any, again: bool, shared: bool = True) -> Source:
        """The source of a corpus. If it will be read `again` and cannot be, it is recorded.

        `shared` is False where this one pass serves both counting and training.
        """
        corpus = corpus_file if sentences is None else sentences
        if self._spent and self._spent[0] is corpus:
            return self._spent[1]
        source = open_source(sentences, corpus_file, Reading(self.workers, self.tokenizer, self.encoding, shared))
        if source.one_shot and (again or source.changes):
            self._spent = corpus, Recorded(source)
            return self._spent[1]
        return source

    def _counts(self) -> Counts:
        """The words' counts. If `wv` has changed, the output weights follow it first."""
        wv = self.wv
        if not isinstance(wv, KeyedVectors):
            raise TypeError(f"wv must be w2v's KeyedVectors, not {type(wv).__module__}'s: use Word2Vec.from_vectors")
        parts = wv, wv.index_to_key, wv.expandos.get("count"), (wv._revision, len(wv))
        same = self._followed and all(a is b for a, b in zip(parts[:3], self._followed, strict=False))
        if self._word_counts is None or not same or parts[3] != self._followed[3]:
            self._word_counts = wv._counts()
            self._outputs.follow(wv.index_to_key, wv.key_to_index, self._word_counts)
            self._followed = parts
        return self._word_counts

    def _current_outputs(self) -> Outputs:
        self._outputs.provide(self, self._counts())
        return self._outputs

    def _network(self, **changes: Any) -> _core.Network:
        """The model as the kernel sees it. Arrays that it cannot change in place are replaced by copies."""
        outputs, counts = self._current_outputs(), self._counts()
        if self._tables is None or not self._tables.fit(counts, self, outputs.tree):
            self._tables = Tables(counts, self.sample, self.ns_exponent, outputs.tree)
        self.wv.vectors = trainable("wv.vectors", self.wv.vectors, (len(self.wv), self.vector_size))
        return network(self, self.wv.vectors, self.wv.vectors_lockf, outputs, self._tables, **changes)

    def _output_weights(self, name: str, objective: str) -> Floats:
        weights: Floats | None = getattr(self._current_outputs(), name) if len(self.wv) else None
        if weights is None:
            raise AttributeError(f"{name} exists only with {objective}, once the vocabulary is built")
        return weights

    @property
    def syn1neg(self) -> Floats:
        """The output weights of negative sampling or full softmax, a row for each word."""
        return self._output_weights("syn1neg", "negative > 0 or full_softmax=True")

    @syn1neg.setter
    def syn1neg(self, weights: Floats) -> None:
        self._current_outputs().syn1neg = weights

    @property
    def syn1(self) -> Floats:
        """The weights of hierarchical softmax, a row for each inner node of the tree."""
        return self._output_weights("syn1", "hs=1")

    @syn1.setter
    def syn1(self, weights: Floats) -> None:
        self._current_outputs().syn1 = weights
