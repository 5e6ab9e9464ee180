"""Searching for the settings that score best on the user's own measure, with Optuna. It needs the `tune` extra."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

from w2v.arrays import Counts
from w2v.callbacks import Callback
from w2v.corpus.encoded import read_once
from w2v.extras import import_extra
from w2v.models import Word2Vec
from w2v.settings import Settings, real_number, whole_number
from w2v.training.progress import is_watched
from w2v.training.tables import keep_chances

logger = logging.getLogger(__name__)
type Space = Mapping[str, list[Any] | tuple[float, float]]

_SPACE: Space = {
    "sg": [0, 1],
    "window": (2, 30),
    "negative": (2, 40),
    "ns_exponent": (-0.5, 1.0),
    "sample": (1e-5, 1e-1),
    "epochs": (1, 40),
}
"""`min_count` is left alone, because scores on different vocabularies do not compare."""
_LONGEST_SHARE = 1 / 4
"""No trial after the first is given more of the time than this, so that there are several."""
_MOST_REFUSED = 20
"""The search ends after this many proposals in a row that would not fit in the time."""


class Tuned(NamedTuple):
    """The result of `tune`.

    Attributes:
        model: The model that scored best.
        trials: A dict for each trial, the best first: its number as 'trial', 'score', 'seconds' and the settings that
            were searched. A trial that diverged or ran out of time scores NaN. `pandas.DataFrame` takes this list.
    """

    model: Word2Vec
    trials: list[dict[str, Any]]


@dataclass
class _Clock(Callback):
    """Knows how long trials take, and stops one that would end after the `deadline`.

    Attributes:
        counts: How often each word of the corpus occurs.
        paces: For CBOW and skip-gram, the seconds that a unit of `_work` takes.
        overhead: The seconds that a trial spends outside its epochs, on counting and on being scored.
    """

    deadline: float
    counts: Counts
    paces: dict[int, float] = field(default_factory=dict)
    overhead: float = 0

    def left(self) -> float:
        """Return the seconds until the deadline."""
        return self.deadline - time.perf_counter()

    def _work(self, settings: Settings) -> float:
        """A rough measure of an epoch's cost: every token is read, and those that are kept each touch some rows."""
        context, outputs = sum(settings.window_sides) / 2, 1 + settings.negative + 10 * settings.hs
        rows = context * outputs / 2 + outputs if settings.sg else context + outputs
        kept = self.counts @ keep_chances(self.counts, settings.sample)
        return float(self.counts.sum() + kept * rows * (1 + settings.vector_size / 100))

    def epochs_within(self, seconds: float, settings: Settings) -> float:
        """Return how many epochs with these `settings` a trial of so many `seconds` can have."""
        pace = self.paces.get(settings.sg) or max(self.paces.values(), default=0)
        return (seconds - self.overhead) / (pace * self._work(settings)) if pace else math.inf

    def record(self, model: Word2Vec, settings: Settings, seconds: float) -> None:
        """Learn from a trial that took so many `seconds` to make and score `model` with these `settings`."""
        # An estimate rises at once, and falls only halfway, because ending late is worse than ending early.
        pace = model.total_train_time / len(model.history) / self._work(settings)
        self.paces[settings.sg] = max(pace, (pace + self.paces.get(settings.sg, 0)) / 2)
        self.overhead = max(seconds - model.total_train_time, (seconds - model.total_train_time + self.overhead) / 2)

    def on_epoch_end(self, model: Word2Vec) -> None:
        model.stop_training |= model.history[-1].seconds + self.overhead > self.left()


def _distributions(optuna: Any, space: Space) -> dict[str, Any]:
    kinds, found = optuna.distributions, {}
    for name, values in space.items():
        if isinstance(values, list) and values:  # Optuna chooses a place in the list, so the values can be of any type
            found[name] = kinds.CategoricalDistribution(range(len(values)))
        elif isinstance(values, tuple) and len(values) == 2 and all(isinstance(end, Real) for end in values):
            whole = all(isinstance(end, int) for end in values)
            found[name] = (kinds.IntDistribution if whole else kinds.FloatDistribution)(*values, log=values[0] > 0)
        else:
            raise ValueError(f"space[{name!r}] must be a list of choices or a tuple (low, high), not {values!r:.60}")
    return found


@contextmanager
def _quietly(optuna: Any) -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)


class _Search:
    """Proposes settings within `space`, beside the `fixed` ones, and learns from their scores."""

    def __init__(self, optuna: Any, space: Space, fixed: Mapping[str, Any]) -> None:
        self._optuna, self._space, self._fixed = optuna, space, fixed
        self._distributions, defaults = _distributions(optuna, space), Settings.among(fixed)
        sampler = optuna.samplers.TPESampler(seed=defaults.seed % 2**32, n_startup_trials=6)
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        first = {}  # the first trial has the defaults, as far as the space allows them
        for name, values in space.items():
            if (value := getattr(defaults, name, None)) in values and isinstance(values, list):
                first[name] = values.index(value)
            elif isinstance(values, tuple) and value is not None and values[0] <= value <= values[1]:
                first[name] = value
        self._study.enqueue_trial(first)

    def propose(self, clock: _Clock, seconds: float) -> tuple[Any, dict[str, Any]] | None:
        """Return a trial and its settings, which `clock` expects to take at most `seconds`, or else None."""
        ranged = isinstance(self._space.get("epochs"), tuple)
        for _ in range(_MOST_REFUSED):
            trial = self._study.ask({name: each for name, each in self._distributions.items() if name != "epochs"})
            chosen = {name: self._value(name, value) for name, value in trial.params.items()}
            most = clock.epochs_within(seconds, Settings.among({**self._fixed, **chosen}))
            if ranged and most >= (epochs := self._distributions["epochs"]).low:
                return trial, chosen | {"epochs": trial.suggest_int("epochs", epochs.low, int(min(epochs.high, most)))}
            if "epochs" in self._space and not ranged:
                chosen["epochs"] = self._value("epochs", trial.suggest_int("epochs", 0, len(self._space["epochs"]) - 1))
            if not ranged and most >= Settings.among({**self._fixed, **chosen}).epochs:
                return trial, chosen
            self.tell(trial, math.nan)
        return None

    def _value(self, name: str, drawn: Any) -> Any:
        return values[drawn] if isinstance(values := self._space[name], list) else drawn

    def tell(self, trial: Any, score: float) -> None:
        """Record the `score` of a `trial`. With NaN, the search learns to keep away from its settings."""
        if math.isnan(score):
            self._study.tell(trial, state=self._optuna.trial.TrialState.PRUNED)
        else:
            self._study.tell(trial, score)


def tune(
    corpus: Any,
    score: Callable[[Word2Vec], float],
    seconds: float = 60,
    *,
    trials: int | None = None,
    space: Space | None = None,
    model_class: type[Word2Vec] = Word2Vec,
    progress: bool | None = None,
    **fixed: Any,
) -> Tuned:
    """Train models with many settings, and keep the one that scores best. This needs the `tune` extra.

    The corpus is read once. The first trial has the default settings, and Optuna chooses the rest from the scores so
    far. A trial starts only if it is expected to end in time, but the first always has at least one epoch.

    Args:
        corpus: Sentences in any form that `Word2Vec` takes, or a path.
        score: A function that rates a model; higher is better. Judge the result on other data than it uses.
        seconds: How long the whole call may take.
        trials: The most trials to run.
        space: The settings to search, each with a list of choices or a tuple (low, high). A range of positive numbers
            has a logarithmic scale. By default they are sg, window, negative, ns_exponent, sample and epochs.
        model_class: `Word2Vec`, `FastText` or a subclass of yours.
        progress: Whether to show a progress bar with the best score; by default, on a terminal or in a notebook.
        fixed: Arguments that every model gets, such as `min_count` or `tokenizer`. These are not searched.

    Returns:
        The best model, and the table of trials.

    Raises:
        ModuleNotFoundError: Optuna is not installed.
        TypeError: `score` does not give a number, or the model has no such setting.
        ValueError: A setting is out of range, or is both fixed and in `space`.
        RuntimeError: Every trial diverged or scored NaN.
    """
    deadline = time.perf_counter() + real_number("seconds", seconds)
    from tqdm import tqdm  # `import w2v` need not wait for it

    optuna = import_extra("optuna", "tune")
    most = math.inf if trials is None else whole_number("trials", trials, 1)
    if space is None:
        idle = {"negative", "ns_exponent"} if fixed.get("negative") == 0 or fixed.get("full_softmax") else set()
        space = {name: values for name, values in _SPACE.items() if name not in fixed.keys() | idle}
    for name in space.keys() & fixed.keys():
        raise ValueError(f"{name} is both fixed and in space: leave it out of one")
    if not callable(score):
        raise TypeError(f"score must be a function that takes a model, not {score!r:.60}")
    callbacks = fixed.pop("callbacks", ())
    blank = model_class(**fixed)  # this checks the arguments, before any time is spent on reading
    fixed |= {"tokenizer": blank.tokenizer, "seed": blank.seed}

    best, rows, hidden = None, list[dict[str, Any]](), not (is_watched() if progress is None else progress)
    with _quietly(optuna), tqdm(total=seconds, disable=hidden, bar_format="{l_bar}{bar}| {elapsed}{postfix}") as bar:
        search = _Search(optuna, space, fixed)
        encoded, census = read_once(corpus, fixed)
        clock, longest = _Clock(deadline, census.words.counts()), seconds * _LONGEST_SHARE
        while len(rows) < most and (clock.left() > 0 or not rows):
            if not (proposal := search.propose(clock, min(clock.left(), longest))):
                break
            (trial, chosen), started, result = proposal, time.perf_counter(), math.nan
            try:
                model = model_class(encoded, progress=False, callbacks=[*callbacks, clock], **fixed, **chosen)
            except FloatingPointError:
                logger.info("training diverged with %s", chosen)
            else:
                model.callbacks = callbacks
                if best is None or clock.left() > 0:
                    result = _checked(score(model))
                clock.record(model, Settings.among(fixed | chosen), time.perf_counter() - started)
                chosen |= {"epochs": len(model.history)} if "epochs" in chosen else {}
                if not math.isnan(result) and (best is None or result > best[0]):
                    best = result, model
                del model
            search.tell(trial, result)
            rows.append({"trial": len(rows), "score": result, "seconds": time.perf_counter() - started, **chosen})
            longest = max(longest, rows[0]["seconds"])
            logger.info("%s", rows[-1])
            bar.set_postfix(trials=len(rows), best=best and best[0], refresh=False)
            bar.update(seconds - max(clock.left(), 0) - bar.n)
    if best is None:
        raise RuntimeError(f"none of the {len(rows)} trials has a score: each diverged, or score gave NaN")
    return Tuned(best[1], sorted(rows, key=lambda row: math.inf if math.isnan(row["score"]) else -row["score"]))


def _checked(score: Any) -> float:
    if not isinstance(score, Real):
        raise TypeError(f"score must return one number, not {score!r:.60}")
    return float(score)
