"""A training run's schedule, and the record of each epoch."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Epoch:
    """An entry of `Word2Vec.history`."""

    loss: float
    """The mean cross-entropy of a prediction, in nats."""
    alpha: float
    """The learning rate at the end of the epoch."""
    words: int
    """Tokens read, before subsampling."""
    seconds: float


class Schedule(NamedTuple):
    """One epoch, as the kernel takes it: at token p the learning rate is alpha - decay * min(p, last_position)."""

    seed: int
    alpha: float
    decay: float
    last_position: int

    def alpha_at(self, position: int) -> float:
        return self.alpha - self.decay * min(position, self.last_position)


@dataclass
class Tally:
    """What an epoch, or a part of one, has done."""

    trained: int = 0
    predictions: int = 0
    loss: float = 0
    read: int = 0

    def add(self, trained: int, predictions: int, loss: float, read: int = 0) -> None:
        self.read += read
        self.trained += trained
        self.predictions += predictions
        self.loss += loss


Advance = Callable[[int], object]
"""Is told each number of tokens done."""


@dataclass
class Run:
    """One `train` call. A checkpoint holds it, and `resume` goes on with it."""

    epochs: int
    start_alpha: float
    end_alpha: float
    tokens: int  # in a pass
    done: int = 0

    def alpha_after(self, epochs: int) -> float:
        return self.start_alpha + (self.end_alpha - self.start_alpha) * epochs / self.epochs

    def schedule(self, seed: int, earlier_epochs: int, tokens: int, share: int = 0) -> Schedule:
        """The next epoch's. Every epoch in a model's life, and each share of a corpus, has its own random numbers."""
        digest = hashlib.blake2b(f"{seed} {earlier_epochs}".encode(), digest_size=8, salt=share.to_bytes(8)).digest()
        start, end = self.alpha_after(self.done), self.alpha_after(self.done + 1)
        return Schedule(int.from_bytes(digest, "little"), start, (start - end) / max(tokens, 1), tokens)
