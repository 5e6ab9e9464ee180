"""A model's settings, each declared once with its default, its check and its meaning.

The constructor's checks, the fields of a saved model, the flags of `w2v train` and scikit-learn's parameters all
derive from `Settings`. A model class with further settings declares them in a subclass of it.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache, partial
from numbers import Integral, Real
from typing import Any, NamedTuple

from w2v.machine import usable_cores

type Tokenizer = str | Callable[[str], Iterable[Any]]
type Column = str | int
"""The name of a table's column, or its position from 0. As a setting, False says that no file is a table."""
type Check = Callable[[str, Any], Any]
"""Takes a setting's name and value, and returns the value in its plain Python type or raises a ValueError."""

MOST = {"vector_size": 65_536, "negative": 65_536, "window": 2**31 - 2, "workers": 4096, "num_workers": 1024}
"""The largest value of each whole number that has a limit."""
MOST_SOFTMAX_WORDS = 50_000
DEFAULT_ALPHA = 0.025
"""The learning rate that a run starts from when `alpha` is unset."""
UNICODE_ERRORS = ("strict", "ignore", "replace")
"""What can be done about bytes that cannot be decoded: raise an error, drop them, or put U+FFFD in their place."""
_LARGEST_FLOAT32 = 3.4e38


def whole_number(name: str, value: Any, least: int) -> int:
    """Return `value` as an int from `least` to its limit in `MOST`, or raise a ValueError that calls it `name`."""
    most = MOST.get(name, math.inf)
    if not isinstance(value, Real) or not least <= float(value) <= most or not float(value).is_integer():
        allowed = f"from {least} to {most:,}" if name in MOST else f"of at least {least}"
        raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}")
    return int(value)  # type: ignore[call-overload]


def real_number(name: str, value: Any, least: float = 0) -> float:
    """Return `value` as a float of at least `least` that fits a float32, or raise a ValueError that calls it `name`."""
    if not isinstance(value, Real) or not least <= float(value) <= _LARGEST_FLOAT32:
        raise ValueError(f"{name} must be a number from {least:g} to {_LARGEST_FLOAT32:g}, not {value!r}")
    return float(value)


def worker_count(workers: Any) -> int:
    """Return the number of threads that `workers` asks for. None and -1 mean one for each usable core."""
    return usable_cores() if workers is None or workers == -1 else whole_number("workers", workers, 1)


def _window(name: str, window: Any) -> int | tuple[int, int]:
    if not isinstance(window, tuple | list):
        return whole_number(name, window, 1)
    if len(window) != 2 or not any(window):
        raise ValueError(f"{name} must be a number or (words to the left, words to the right), not {window!r}")
    return whole_number(name, window[0], 0), whole_number(name, window[1], 0)


def _optional(check: Check) -> Check:
    return lambda name, value: None if value is None else check(name, value)


_positive, _from_zero = partial(whole_number, least=1), partial(whole_number, least=0)
_any_real = partial(real_number, least=-_LARGEST_FLOAT32)


def _zero_or_one(name: str, value: Any) -> int:
    return int(bool(int(value)))


def _true_or_false(name: str, value: Any) -> bool:
    return bool(value)


def checked_column(name: str, value: Any) -> Column | None:
    """Return `value` if it is None, False, a name or a position. Otherwise raise a ValueError that calls it `name`."""
    if value is None or value is False or isinstance(value, str):
        return value
    if value is True or not isinstance(value, Integral) or int(value) < 0:
        raise ValueError(f"{name} must be the name of one column, or its position from 0, not {value!r}")
    return int(value)


def checked_unicode_errors(name: str, value: Any) -> str:
    """Return `value` if it is one of `UNICODE_ERRORS`. Otherwise raise a ValueError that calls it `name`."""
    if value not in UNICODE_ERRORS:
        raise ValueError(f"{name} must be one of {', '.join(UNICODE_ERRORS)}, not {value!r}")
    return str(value)


def _unchecked(name: str, value: Any) -> Any:
    return value


class Declaration(NamedTuple):
    """All that is known about one setting.

    Attributes:
        default: Its value when none is given.
        check: What tests a value, and converts it.
        flag: The type of its flag in `w2v train`, or None if it has no flag. `tuple` is one number or a pair.
        meaning: A phrase for the command's help.
    """

    default: Any
    check: Check
    flag: type | None
    meaning: str


def setting(default: Any, check: Check, flag: type | None = None, meaning: str = "") -> Any:
    """Return a field of `Settings`. `default`, `check`, `flag` and `meaning` are those of its `Declaration`."""
    return field(default=default, metadata={"declaration": Declaration(default, check, flag, meaning)})


@dataclass(frozen=True, eq=False)
class Settings:
    """The checked values of a model's settings, in the order of `Word2Vec`'s constructor, which describes them.

    `alpha` is None while it is unset, which leaves the choice of the learning rate to w2v.

    Raises:
        ValueError: A value is out of range, or two values contradict each other. The message names the setting.
    """

    vector_size: int = setting(100, _positive, int, "numbers in a vector")
    alpha: float | None = setting(
        None,
        _optional(real_number),
        float,
        f"one learning rate at first for all words (unset: {DEFAULT_ALPHA}, and more for rare words)",
    )
    window: int | tuple[int, int] = setting(
        5, _window, tuple, "how far the context reaches; LEFT,RIGHT for one of each"
    )
    min_count: int = setting(5, lambda name, value: math.ceil(_any_real(name, value)), int, "rarer words are left out")
    max_vocab_size: int | None = setting(
        None,
        lambda name, value: _positive(name, value) if value else None,
        int,
        "the most distinct words to hold while counting",
    )
    sample: float = setting(
        1e-3,
        lambda name, value: real_number(name, value or 0),
        float,
        "the frequency above which words are thinned out",
    )
    seed: int = setting(1, _from_zero, int, "the seed of the random numbers")
    workers: int = setting(None, lambda _, value: worker_count(value), int, "threads; by default, one for each core")
    min_alpha: float = setting(0.0001, real_number, float, "the learning rate at the end")
    sg: int = setting(0, _zero_or_one, bool, "1 for skip-gram, 0 for CBOW")
    hs: int = setting(0, _zero_or_one, bool, "1 for hierarchical softmax")
    negative: int = setting(5, _from_zero, int, "noise words for each prediction")
    ns_exponent: float = setting(0.75, _any_real, float, "noise words are drawn by count to this power")
    cbow_mean: int = setting(1, _zero_or_one, bool, "1 to average the context, 0 to sum it")
    epochs: int = setting(5, _positive, int, "passes over the corpus")
    null_word: int = setting(0, _zero_or_one)
    sorted_vocab: int = setting(1, _zero_or_one, bool, "1 to order words by falling count")
    compute_loss: bool = setting(False, _true_or_false)
    comment: str | None = setting(None, _unchecked)
    max_final_vocab: int | None = setting(None, _optional(_positive), int, "the most words to keep")
    shrink_windows: bool = setting(True, _true_or_false, bool, "1 to draw each window's reach at random")
    full_softmax: bool = setting(False, _true_or_false, bool, "1 for the exact softmax, on a small vocabulary")
    shuffle: bool = setting(True, _true_or_false, bool, "1 to take the sentences in a new order in each epoch")
    deterministic: bool = setting(
        False, _true_or_false, bool, "1 for the same bits on every run with this seed and these workers"
    )
    tokenizer: Tokenizer | None = setting(None, _unchecked, str, "split raw text: simple or jieba")  # noqa: RUF009
    encoding: str = setting("utf-8", _unchecked, str, "the encoding of the corpus")
    unicode_errors: str = setting(
        "strict", checked_unicode_errors, str, "for bytes that cannot be decoded: strict, ignore or replace"
    )
    column: Column | None = setting(  # noqa: RUF009
        None, checked_column, str, "a table's column of text or tokens: its name, or its position from 0"
    )
    # This is a `FrozenPhrases`, which is of a layer above this one.
    phrases: Any = setting(None, _unchecked)  # noqa: RUF009

    def __post_init__(self) -> None:
        values = vars(self)
        for name, declaration in self.declarations().items():
            values[name] = declaration.check(name, values[name])
        if self.full_softmax and self.hs:
            raise ValueError("full_softmax and hs are different objectives: choose one")
        if not (self.hs or self.negative or self.full_softmax):
            raise ValueError("negative=0 and hs=0 leave nothing to train: set negative above 0, or hs=1")

    @classmethod
    @cache
    def declarations(cls) -> dict[str, Declaration]:
        """Return the declaration of each setting, by name."""
        return {each.name: each.metadata["declaration"] for each in fields(cls)}

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Settings:
        """Return the settings that `values` holds, with defaults for the rest. Its other entries are passed over."""
        return cls(**{name: values[name] for name in cls.declarations() if name in values})

    @property
    def window_sides(self) -> tuple[int, int]:
        """How many words the context reaches to the left, and how many to the right."""
        return self.window if isinstance(self.window, tuple) else (self.window, self.window)
