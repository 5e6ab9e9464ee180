"""Code that runs between epochs, when the model can be queried and saved."""

import math
from collections.abc import Callable
from typing import Any

from w2v.formats.attributes import Ignore, ignored_names
from w2v.formats.files import PathLike, require_writable
from w2v.settings import real_number, whole_number


class Callback:
    """Override any of these and pass an instance in `callbacks=`. Set `model.stop_training = True` to end the run."""

    def on_train_begin(self, model: Any) -> None:
        """Called once, before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Called before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Called after each epoch, whose record is `model.history[-1]`."""

    def on_train_end(self, model: Any) -> None:
        """Called once, after the last epoch."""


CallbackAny2Vec = Callback


class Checkpoint(Callback):
    """Saves the model to `path` after every `every` epochs. `Word2Vec.load(path).resume(corpus)` goes on from there."""

    def __init__(self, path: PathLike, every: int = 1, ignore: Ignore = ()) -> None:
        self.path, self.every, self.ignore = path, whole_number("every", every, 1), ignored_names(ignore)

    def on_train_begin(self, model: Any) -> None:
        require_writable(self.path)
        model._document(self.ignore)  # raises now what the first save would raise

    def on_epoch_end(self, model: Any) -> None:
        if len(model.history) % self.every == 0:
            # A subclass's `save` may take nothing but the path.
            model.save(self.path, **{"ignore": self.ignore} if self.ignore else {})


class EarlyStopping(Callback):
    """Ends the run once `patience` epochs in a row fail to beat the best by more than `min_delta`.

    It watches the loss, or `score(model)`, for which higher is better. `best` is the best value seen.
    """

    def __init__(self, score: Callable[[Any], float] | None = None, patience: int = 2, min_delta: float = 0) -> None:
        self.score = score
        self.patience = whole_number("patience", patience, 0)
        self.min_delta = real_number("min_delta", min_delta)
        self.on_train_begin(None)

    def on_train_begin(self, model: Any) -> None:
        self.best = -math.inf if self.score else math.inf
        self._misses = 0

    def on_epoch_end(self, model: Any) -> None:
        value = self.score(model) if self.score else model.history[-1].loss
        if (value - self.best if self.score else self.best - value) > self.min_delta:
            self.best, self._misses = value, 0
        else:
            self._misses += 1
            model.stop_training |= self._misses >= self.patience
