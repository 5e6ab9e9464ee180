"""Threads that do one step of work together, and all finish it before the next step starts."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

from w2v.machine import usable_cores


class Gang(AbstractContextManager["Gang"]):
    """The calling thread and some others. Leaving the `with` block, by an error or Ctrl-C too, stops them all.

    Args:
        most: The most threads. There are no more than cores, because a step would wait for one that has no core.

    Attributes:
        size: The number of threads.
        stop: It is set when the threads must give up their work.
    """

    def __init__(self, most: int) -> None:
        self.size, self.stop = min(most, usable_cores()), threading.Event()
        self._pool = ThreadPoolExecutor(self.size, thread_name_prefix="w2v")

    def __exit__(self, *_: object) -> None:
        self.stop.set()
        self._pool.shutdown()

    def for_each(self, count: int, step: Callable[[int], object]) -> None:
        """Call `step` with each number below `count`, in whichever thread is free, and wait for all the calls."""
        numbers = iter(range(count))

        def work() -> None:
            for number in numbers:
                if not self.stop.is_set():
                    step(number)

        others = [self._pool.submit(work) for _ in range(min(self.size, count) - 1)]
        work()
        for other in others:
            other.result()
