"""A model's parameters, and the values that each may take."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, TypeAlias

from w2v.machine import usable_cores

Tokenizer: TypeAlias = str | Callable[[str], Iterable[Any]]

MOST = {"vector_size": 65_536, "negative": 65_536, "window": 2**31 - 2, "workers": 4096, "num_workers": 1024}
MOST_SOFTMAX_WORDS = 50_000
_LARGEST_FLOAT32 = 3.4e38


def whole_number(name: str, value: Any, least: int) -> int:
    most = MOST.get(name, math.inf)
    if not isinstance(value, Real) or not least <= float(value) <= most or not float(value).is_integer():
        allowed = f"from {least} to {most:,}" if name in MOST else f"of at least {least}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}")
    return int(value)  # type: ignore[call-overload]


def real_number(name: str, value: Any, least: float = 0) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= _LARGEST_FLOAT32:
        raise ValueError(f"{name} must be a number from {least:g} to {_LARGEST_FLOAT32:g}, not {value!r}")
    return float(value)


def worker_count(workers: Any) -> int:
    return usable_cores() if workers is None or workers == -1 else whole_number("workers", workers, 1)


@dataclass(eq=False, repr=False)
class Settings:
    """`Word2Vec` documents these. They are plain attributes, so they are checked again before each use."""

    vector_size: int
    alpha: float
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
    tokenizer: Tokenizer | None
    encoding: str
    deterministic: bool = False

    def _check_settings(self) -> None:
        """Raise a ValueError that names the first bad parameter, and give the rest their plain Python types."""
        self.vector_size = whole_number("vector_size", self.vector_size, 1)
        self.negative = whole_number("negative", self.negative, 0)
        self.epochs = whole_number("epochs", self.epochs, 1)
        self.seed = whole_number("seed", self.seed, 0)
        self.min_count = math.ceil(real_number("min_count", self.min_count, -_LARGEST_FLOAT32))
        self.workers = worker_count(self.workers)
        self.alpha = real_number("alpha", self.alpha)
        self.min_alpha = real_number("min_alpha", self.min_alpha)
        self.sample = real_number("sample", self.sample or 0)
        self.ns_exponent = real_number("ns_exponent", self.ns_exponent, -_LARGEST_FLOAT32)
        self.max_vocab_size = whole_number("max_vocab_size", self.max_vocab_size, 1) if self.max_vocab_size else None
        if self.max_final_vocab is not None:
            self.max_final_vocab = whole_number("max_final_vocab", self.max_final_vocab, 1)
        for flag in ("sg", "hs", "cbow_mean", "null_word", "sorted_vocab"):
            setattr(self, flag, int(bool(int(getattr(self, flag)))))
        for flag in ("compute_loss", "shrink_windows", "full_softmax", "deterministic"):
            setattr(self, flag, bool(getattr(self, flag)))
        self.window = _checked_window(self.window)
        if self.full_softmax and self.hs:
            raise ValueError("full_softmax and hs are different objectives: choose one")
        if not (self.hs or self.negative or self.full_softmax):
            raise ValueError("negative=0 and hs=0 leave nothing to train: set negative above 0, or hs=1")

    def _settings(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Settings)}


def _checked_window(window: Any) -> int | tuple[int, int]:
    if not isinstance(window, tuple | list):
        return whole_number("window", window, 1)
    if len(window) != 2 or not any(window):
        raise ValueError(f"window must be a number or (words to the left, words to the right), not {window!r}")
    return whole_number("window", window[0], 0), whole_number("window", window[1], 0)


def window_sides(window: Any) -> tuple[int, int]:
    checked = _checked_window(window)
    return checked if isinstance(checked, tuple) else (checked, checked)
