"""The run loop: it has a back end train each remaining epoch of a run, and records the epoch."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from w2v import _core
from w2v.corpus.source import PIECE_TOKENS
from w2v.training.backend import Advance, Backend
from w2v.training.divergence import require_steady
from w2v.training.progress import progress_bar
from w2v.training.run import Epoch, Journal, Run, Tally
from w2v.training.spec import Spec
from w2v.weights.matrices import Matrices

logger = logging.getLogger(__name__)


class Hooks(NamedTuple):
    """How the loop reaches whoever owns the weights, whose callbacks may change anything between two epochs.

    Attributes:
        notify: Calls the callbacks' method of the given name, such as 'on_epoch_end'.
        stopped: Tells whether a callback has asked to end the run.
        lend: Provides the spec and the writable matrices for the length of one epoch.
    """

    notify: Callable[[str], object]
    stopped: Callable[[], bool]
    lend: Callable[[], AbstractContextManager[tuple[Spec, Matrices]]]


def finish_run(run: Run, backend: Backend, journal: Journal, hooks: Hooks, progress: bool | None) -> tuple[int, int]:
    """Train the epochs that a run has left.

    Args:
        run: The run, new or resumed.
        backend: What holds the corpus and does the arithmetic.
        journal: Where to record each epoch.
        hooks: The way to the weights and the callbacks.
        progress: Whether to show a progress bar. None shows one on a terminal or in a notebook.

    Returns:
        The tokens trained on, and the tokens read.

    Raises:
        FloatingPointError: Training diverged.
    """
    if run.tokens > PIECE_TOKENS:  # reading it took tens of megabytes, which the output weights are about to need
        _core.return_free_memory()
    trained = read = 0
    hooks.notify("on_train_begin")
    while run.done < run.epochs and not hooks.stopped():
        hooks.notify("on_epoch_begin")
        label = f"epoch {run.done + 1}/{run.epochs}"
        with progress_bar(progress, label, run.done * run.tokens, run.epochs * run.tokens) as advance:
            run, tally = _train_epoch(run, backend, journal, hooks, advance)
        trained, read = trained + tally.trained, read + tally.read
        hooks.notify("on_epoch_end")
    journal.update(train_count=journal.standing.train_count + 1)
    hooks.notify("on_train_end")
    return trained, read


def _train_epoch(run: Run, backend: Backend, journal: Journal, hooks: Hooks, advance: Advance) -> tuple[Run, Tally]:
    started = time.perf_counter()
    with hooks.lend() as (spec, matrices):
        stage = run.next_stage(spec.settings.seed, len(journal.history))
        tally = backend.train_epoch(spec, matrices, stage, advance)
    require_steady(tally.loss, max(run.start_alpha, run.end_alpha), matrices, spec.LAYOUT)

    run = run.after_epoch(tally.read)
    epoch = Epoch(tally.loss / max(tally.predictions, 1), stage.end_alpha, tally.read, time.perf_counter() - started)
    journal.record(run, epoch, tally.loss if spec.settings.compute_loss else 0)
    logger.info(
        "epoch %d/%d: loss %.4f, %d words in %.1f s", run.done, run.epochs, epoch.loss, epoch.words, epoch.seconds
    )
    return run, tally
