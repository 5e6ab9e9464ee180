"""A model's public attributes, and how they lead to the values that it holds."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import is_
from typing import Any, ClassVar

from w2v.arrays import Floats
from w2v.compat.gensim_idioms import Lifecycle
from w2v.corpus.fit import FitCheck
from w2v.corpus.inputs import Opener
from w2v.models.state import State
from w2v.phrases.frozen import FrozenPhrases, PhrasesArgument, as_frozen
from w2v.settings import DEFAULT_ALPHA, Column, Settings, Tokenizer
from w2v.training.run import Epoch, Journal
from w2v.training.spec import Spec
from w2v.vectors.keyed_vectors import KeyedVectors
from w2v.vocab import TrimRule
from w2v.weights.matrices import Weights

CORPUS_COUNTERS = ("corpus_count", "corpus_total_words", "effective_min_count")
"""The attributes that describe the corpus which was counted last."""


def matrix(name: str, needs: str, doc: str) -> Any:
    """Return a property with the docstring `doc` for the matrix `name`, which exists only with what it `needs`."""

    def get(self: Attributes) -> Floats:
        found = self._state.view(self.wv, self._settings()).weights.matrices.get(name) if len(self.wv) else None
        if found is None:
            raise AttributeError(f"{name} exists only with {needs}, once the vocabulary is built")
        return found

    def set_to(self: Attributes, weights: Floats | None) -> None:
        self._state.commit(self.wv, self._settings(), {name: weights})

    return property(get, set_to, doc=doc)


def _in_journal(name: str, doc: str) -> Any:
    """The property for one field of the journal's standing."""
    return property(
        lambda self: getattr(self._state.journal.standing, name),
        lambda self, value: self._state.journal.update(**{name: value}),
        doc=doc,
    )


class Attributes(Lifecycle):
    """The part of a model that holds things. As in gensim, each setting is a plain attribute that users may assign.

    A model class names its own kinds of value in `_SETTINGS`, `_SPEC` and `_VECTORS`.
    """

    _SETTINGS: ClassVar[type[Settings]] = Settings
    _SPEC: ClassVar[type[Spec]] = Spec
    _VECTORS: ClassVar[type[KeyedVectors]] = KeyedVectors
    _OPENER: ClassVar[type[Opener]] = Opener
    _FIT_CHECK: ClassVar[type[FitCheck]] = FitCheck

    # `Settings` declares these. They are named here only so that editors and type checkers know them.
    vector_size: int
    window: int | tuple[int, int]
    min_count: int
    max_vocab_size: int | None
    sample: float
    seed: int
    workers: int
    min_alpha: float
    sg: int
    hs: int
    negative: int
    ns_exponent: float
    cbow_mean: int
    epochs: int
    null_word: int
    sorted_vocab: int
    compute_loss: bool
    comment: str | None
    max_final_vocab: int | None
    shrink_windows: bool
    full_softmax: bool
    shuffle: bool
    deterministic: bool
    tokenizer: Tokenizer | None
    encoding: str
    unicode_errors: str
    column: Column | None

    train_count: int = _in_journal("train_count", "How many training runs have ended.")
    total_train_time: float = _in_journal("total_train_time", "The seconds that all epochs so far have taken.")
    running_training_loss: float = _in_journal("running_training_loss", "What `get_latest_training_loss` returns.")
    syn1neg: Floats = matrix(
        "syn1neg",
        "negative > 0 or full_softmax=True",
        "The output weights of negative sampling or of the full softmax, with a row for each word.",
    )
    syn1: Floats = matrix("syn1", "hs=1", "The weights of hierarchical softmax, with a row for each node of the tree.")

    def _start(self, settings: Settings) -> None:
        """Make this an empty model. Loading calls this too, because a subclass's constructor may need arguments."""
        self._adopt_settings(settings)
        self.wv = self._empty_vectors(settings)
        self._state = State(self._SPEC, Weights(self._SPEC.LAYOUT), Journal())
        self.corpus_count = self.corpus_total_words = self.effective_min_count = 0
        self.raw_vocab: dict[Any, int] = {}
        self.hashfxn: Any = hash
        self.batch_words = 10_000
        self.progress: bool | None = None
        self.stop_training = False
        self.callbacks: Sequence[Any] = ()
        self.trim_rule: TrimRule | None = None
        self._corpora = self._OPENER()
        self._busy = threading.Lock()

    def _empty_vectors(self, settings: Settings) -> KeyedVectors:
        return self._VECTORS(settings.vector_size)

    @classmethod
    def _own_attributes(cls) -> set[str]:
        """The attributes that the class manages itself. Any other is the user's."""
        blank = object.__new__(cls)
        blank._start(cls._SETTINGS(workers=1))
        return set(vars(blank))

    @property
    def alpha(self) -> float:
        """The learning rate at the start of a run. It reads 0.025 while it is unset, and assigning None unsets it."""
        alpha = vars(self)["alpha"]
        return DEFAULT_ALPHA if alpha is None else alpha

    @alpha.setter
    def alpha(self, alpha: float | None) -> None:
        vars(self)["alpha"] = alpha

    @property
    def phrases(self) -> FrozenPhrases | None:
        """The phrases that are joined in every corpus and by `tokenize`. What is assigned here is frozen as a copy."""
        return vars(self)["phrases"]

    @phrases.setter
    def phrases(self, phrases: PhrasesArgument | None) -> None:
        vars(self)["phrases"] = as_frozen(phrases)

    @property
    def history(self) -> list[Epoch]:
        """An entry for each finished epoch, over all runs, with its `loss`, `alpha`, `words` and `seconds`."""
        return self._state.journal.history

    @history.setter
    def history(self, history: list[Epoch]) -> None:
        self._state.journal.history = history

    def _assigned(self) -> dict[str, Any]:
        """The settings as users have left them, unchecked."""
        return {name: getattr(self, name) for name in self._SETTINGS.declarations()} | {"alpha": vars(self)["alpha"]}

    def _settings(self) -> Settings:
        """The settings as they are now. Raises a ValueError if one has been given a bad value."""
        assigned, checked = self._assigned(), self._checked
        return (
            checked
            if all(map(is_, assigned.values(), vars(checked).values(), strict=False))
            else self._SETTINGS(**assigned)
        )

    def _adopt_settings(self, settings: Settings) -> Settings:
        vars(self).update(vars(settings))
        self._checked = settings
        return settings

    @contextmanager
    def _exclusively(self, changes: Mapping[str, Any] | None = None) -> Iterator[Settings]:
        """Hold the model for one call that builds or trains it, and provide its settings after the call's `changes`.

        A change to None is no change. If the call fails before it has finished an epoch, the settings, the counters
        and the saved run are put back. Ctrl-C is not a failure of this kind: it leaves the new run for `resume`.
        """
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("this model is being trained or built: a callback or another thread cannot do so too")
        try:
            before, journal = vars(self).copy(), self._state.journal
            standing, epochs = journal.standing, len(journal.history)
            try:
                vars(self).update({name: value for name, value in (changes or {}).items() if value is not None})
                yield self._adopt_settings(self._settings())
            except Exception:
                if self._state.journal is journal and len(journal.history) == epochs:
                    names = (*self._SETTINGS.declarations(), *CORPUS_COUNTERS, "stop_training")
                    vars(self).update({name: before[name] for name in names if name in before})
                    journal.standing = standing
                raise
        finally:
            self._busy.release()
