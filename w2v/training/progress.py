"""The progress bar."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_FEWEST_WORDS = 100_000


@contextmanager
def progress_bar(shown: bool | None, label: str, done: int, total: int) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with each number of words done. `None` shows all but tiny jobs on a terminal."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    if not (shown or (shown is None and on_terminal and not 0 < total < _FEWEST_WORDS)):
        yield lambda words: None
        return
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # no thread that outlives the bar

    with Bar(desc=label, initial=done, total=total or None, unit=" words", unit_scale=True, leave=False) as bar:
        yield bar.update
