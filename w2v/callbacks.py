"""Code that runs between epochs, when the model can be queried and saved."""

from __future__ import annotations  # `help` must not evaluate the names that only the type checker imports

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from w2v.formats.attributes import Ignore, ignored_names
from w2v.formats.files import File, PathLike, require_writable
from w2v.formats.overlap import require_separate
from w2v.settings import real_number, whole_number

if TYPE_CHECKING:
    from w2v.models import Word2Vec


class Callback:
    """The base class of callbacks. Override any of its methods, and pass an instance in `callbacks=`.

    A callback can end the run by setting `model.stop_training = True`.

    Example:
        >>> from w2v import Word2Vec
        >>> class Report(Callback):
        ...     def on_epoch_end(self, model):
        ...         print("finished epoch", len(model.history))
        >>> model = Word2Vec([["red", "fox"]] * 10, epochs=2, callbacks=[Report()])
        finished epoch 1
        finished epoch 2
    """

    def on_train_begin(self, model: Word2Vec) -> None:
        """Called once, before the first epoch.

        Args:
            model: The model being trained.
        """

    def on_epoch_begin(self, model: Word2Vec) -> None:
        """Called before each epoch.

        Args:
            model: The model being trained.
        """

    def on_epoch_end(self, model: Word2Vec) -> None:
        """Called after each epoch, whose record is `model.history[-1]`.

        Args:
            model: The model being trained.
        """

    def on_train_end(self, model: Word2Vec) -> None:
        """Called once, after the last epoch.

        Args:
            model: The model being trained.
        """


CallbackAny2Vec = Callback


class Checkpoint(Callback):
    """Saves the model between epochs, so that `Word2Vec.load(path).resume(corpus)` can finish a run that was stopped.

    Args:
        path: The file, which each save replaces.
        every: How many epochs lie between saves.
        ignore: Names of attributes to leave out, as for `Word2Vec.save`.

    Raises:
        ValueError: `every` is not a whole number of at least 1.

    Example:
        >>> import tempfile
        >>> from w2v import Word2Vec
        >>> sentences = [["red", "fox"]] * 10
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = Word2Vec(sentences, epochs=3, callbacks=[Checkpoint(f"{folder}/run.w2v", every=2)])
        ...     model = Word2Vec.load(f"{folder}/run.w2v")
        >>> len(model.history)
        2
        >>> _ = model.resume(sentences)
        >>> len(model.history)
        3
    """

    def __init__(self, path: PathLike, every: int = 1, ignore: Ignore = ()) -> None:
        self.path, self.every, self.ignore = path, whole_number("every", every, 1), ignored_names(ignore)

    def check_corpus_files(self, files: Iterable[File]) -> None:
        """Check that saving will not destroy the corpus. The model calls this before a run begins.

        Args:
            files: The files that the run reads.

        Raises:
            ValueError: `path` is one of them, by whatever name.
        """
        require_separate([self.path], files)

    def on_train_begin(self, model: Word2Vec) -> None:
        """Check that the model can be saved, before any time is spent on training it.

        Args:
            model: The model being trained.

        Raises:
            OSError: The file cannot be written.
            TypeError: The model has an attribute that is not plain data, and is not in `ignore`.
        """
        require_writable(self.path)
        model._document(self.ignore)  # raises now what the first save would raise

    def on_epoch_end(self, model: Word2Vec) -> None:
        """Save the model, if the number of epochs in its history is a multiple of `every`.

        Args:
            model: The model being trained.
        """
        if len(model.history) % self.every == 0:
            if self.ignore:
                model.save(self.path, ignore=self.ignore)
            else:
                model.save(self.path)  # a subclass's `save` may take nothing but the path


class EarlyStopping(Callback):
    """Ends the run when the loss, or a score of your own, stops improving. The model keeps its latest weights.

    Args:
        score: A function that rates the model after each epoch; higher is better. By default the loss is watched.
        patience: The run ends after this many epochs in a row without an improvement.
        min_delta: An epoch is an improvement only if it beats the best so far by more than this.

    Attributes:
        best: The best loss or score of the latest run.

    Raises:
        ValueError: `patience` or `min_delta` is negative.

    Example:
        >>> from w2v import Word2Vec
        >>> stop = EarlyStopping(score=lambda model: 0.5, patience=2)
        >>> len(Word2Vec([["red", "fox"]] * 10, epochs=50, callbacks=[stop]).history)
        3
    """

    def __init__(
        self, score: Callable[[Word2Vec], float] | None = None, patience: int = 2, min_delta: float = 0
    ) -> None:
        self.score = score
        self.patience = whole_number("patience", patience, 0)
        self.min_delta = real_number("min_delta", min_delta)
        self._start_afresh()

    def on_train_begin(self, model: Word2Vec) -> None:
        """Forget any earlier run.

        Args:
            model: The model being trained.
        """
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.best = -math.inf if self.score else math.inf
        self._misses = 0

    def on_epoch_end(self, model: Word2Vec) -> None:
        """Compare this epoch with the best so far, and end the run if patience has run out.

        Args:
            model: The model being trained.
        """
        value = self.score(model) if self.score else model.history[-1].loss
        if (value - self.best if self.score else self.best - value) > self.min_delta:
            self.best, self._misses = value, 0
        else:
            self._misses += 1
            model.stop_training |= self._misses >= self.patience
