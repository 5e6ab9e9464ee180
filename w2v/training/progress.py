"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FEWEST_WORDS = 100_000


def is_watched() -> bool:
    """Return whether someone would see a progress bar: on a terminal, or in a notebook, which is not a terminal."""
    return sys.stderr is not None and (sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel"))


@contextmanager
def progress_bar(shown: bool | None, label: str, done: int, total: int) -> Iterator[Callable[[int], object]]:
    """Show a bar for the length of a `with` block.

    Args:
        shown: Whether to show it. None shows it on a terminal or in a notebook, unless the job is tiny.
        label: The text in front of the bar.
        done: The words that were done before the block.
        total: The words in the whole job, or 0 if that is not known.

    Yields:
        A function to call with each further number of words done.
    """
    if not (shown or (shown is None and is_watched() and not 0 < total < _FEWEST_WORDS)):
        yield lambda words: None
        return
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # no thread that outlives the bar

    with Bar(desc=label, initial=done, total=total or None, unit=" words", unit_scale=True, leave=False) as bar:
        yield bar.update
