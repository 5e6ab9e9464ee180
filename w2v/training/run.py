"""A training run, the learning rate of each of its epochs, and the record of what they did."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from w2v.weights.matrices import Matrices


@dataclass(frozen=True)
class Epoch:
    """An entry of `Word2Vec.history`.

    Attributes:
        loss: The mean cross-entropy of a prediction, in nats.
        alpha: The learning rate at the end of the epoch.
        words: The tokens read, before subsampling.
        seconds: How long the epoch took.
    """

    loss: float
    alpha: float
    words: int
    seconds: float


class Schedule(NamedTuple):
    """One pass as the kernel takes it: at token p, the learning rate is alpha - decay * min(p, last_position)."""

    seed: int
    alpha: float
    decay: float
    last_position: int

    def alpha_at(self, position: int) -> float:
        """Return the learning rate at the token with this `position` in the pass."""
        return self.alpha - self.decay * min(position, self.last_position)


class Stage(NamedTuple):
    """One epoch's place in a run and in a model's life. All of its random numbers and learning rates follow from this.

    Attributes:
        model_seed: The model's `seed`.
        earlier_epochs: How many epochs the model has been trained for, over all its runs.
        start_alpha: The learning rate at the first token.
        end_alpha: The learning rate after the last token.
        share: Which share of the corpus is meant, where several machines each train on one.
    """

    model_seed: int
    earlier_epochs: int
    start_alpha: float
    end_alpha: float
    share: int = 0

    @property
    def seed(self) -> int:
        """The seed of this epoch and share. Each has its own, so a checkpoint needs no state of a generator."""
        text = f"{self.model_seed} {self.earlier_epochs}".encode()
        return int.from_bytes(hashlib.blake2b(text, digest_size=8, salt=self.share.to_bytes(8)).digest(), "little")

    def schedule(self, tokens: int) -> Schedule:
        """Return the schedule that spreads this epoch's fall of the learning rate over a pass of `tokens`."""
        return Schedule(self.seed, self.start_alpha, (self.start_alpha - self.end_alpha) / max(tokens, 1), tokens)


@dataclass(frozen=True)
class Run:
    """One `train` call. A checkpoint holds it, and `resume` goes on with it.

    Attributes:
        epochs: How many epochs it has in all.
        start_alpha: The learning rate at its start.
        end_alpha: The learning rate at its end.
        tokens: The tokens in one pass over its corpus.
        done: How many of its epochs are finished.
        words: The size of the vocabulary at its start, or 0 if that is not known.
        rates: For some matrices, a factor on each row's learning rate. A finished run has None.
    """

    epochs: int
    start_alpha: float
    end_alpha: float
    tokens: int
    done: int = 0
    words: int = 0
    rates: Matrices | None = field(default=None, compare=False, repr=False)

    def after_epoch(self, tokens: int) -> Run:
        """Return this run with one more epoch finished, in which so many `tokens` were read."""
        done = self.done + 1
        return replace(self, done=done, tokens=tokens, rates=self.rates if done < self.epochs else None)

    def _alpha_after(self, epochs: int) -> float:
        return self.start_alpha + (self.end_alpha - self.start_alpha) * epochs / self.epochs

    def next_stage(self, seed: int, earlier_epochs: int) -> Stage:
        """Return the first unfinished epoch, for a model with this `seed` that has had `earlier_epochs` in its life."""
        return Stage(seed, earlier_epochs, self._alpha_after(self.done), self._alpha_after(self.done + 1))

    def require_same_corpus(self, tokens: int) -> None:
        """Raise a ValueError unless a corpus of this many `tokens` can be the one that the run started on."""
        if tokens != self.tokens:
            raise ValueError(
                f"the run was over a corpus of {self.tokens} tokens, but this one has {tokens}: "
                "resume with the same corpus, or use train for a new one"
            )


@dataclass
class Tally:
    """What an epoch, or a part of one, has done.

    Attributes:
        trained: The tokens trained on, which are the known words that subsampling kept.
        predictions: The predictions made.
        loss: Their total cross-entropy, in nats.
        read: The tokens read.
    """

    trained: int = 0
    predictions: int = 0
    loss: float = 0
    read: int = 0

    def add(self, trained: int, predictions: int, loss: float, read: int = 0) -> None:
        """Add another part's `trained`, `predictions`, `loss` and `read` to these."""
        self.read += read
        self.trained += trained
        self.predictions += predictions
        self.loss += loss


class Standing(NamedTuple):
    """How far a model's training has come. It is replaced whole, so its parts always agree with each other.

    Attributes:
        run: The latest run, finished or not.
        train_count: How many runs have ended.
        total_train_time: The seconds that all epochs took.
        running_training_loss: The latest run's total loss, if `compute_loss` is set.
        epochs_counted: While an epoch is being recorded, the length that the history had before it. Otherwise None.
    """

    run: Run | None = None
    train_count: int = 0
    total_train_time: float = 0.0
    running_training_loss: float = 0.0
    epochs_counted: int | None = None


@dataclass
class Journal:
    """The record of a model's training, which a signal handler or another thread may read at any moment.

    Attributes:
        standing: How far training has come.
        history: An entry for each finished epoch, over all runs.
    """

    standing: Standing = field(default_factory=Standing)
    history: list[Epoch] = field(default_factory=list)

    def update(self, **changes: Run | float | None) -> None:
        """Make these `changes` to the standing, in one step."""
        self.standing = self.standing._replace(**changes)  # type: ignore[arg-type]

    def record(self, run: Run, epoch: Epoch, loss: float) -> None:
        """Add a finished `epoch` and its total `loss`. `run` is the run with that epoch done."""
        # The history and the standing cannot change in one step, so the new entry is hidden until both have.
        before = self.standing
        self.update(epochs_counted=len(self.history))
        self.history.append(epoch)
        seconds, loss = before.total_train_time + epoch.seconds, before.running_training_loss + loss
        self.standing = Standing(run, before.train_count, seconds, loss)

    def snapshot(self) -> Journal:
        """Return a copy whose standing and history count the same epochs."""
        while True:
            standing = self.standing
            history = self.history[: standing.epochs_counted]
            if standing is self.standing:  # otherwise an epoch ended in another thread meanwhile
                return Journal(standing._replace(epochs_counted=None), history)
