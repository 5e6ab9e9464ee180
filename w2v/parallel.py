"""A bounded, ordered map over threads or forked processes."""

import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_inherited: Callable[[Any], Any]  # in a forked process, the function it maps


def _inherit(function: Callable[[Any], Any]) -> None:
    import signal

    global _inherited
    _inherited = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle


def _call_inherited(item: Any) -> Any:
    return _inherited(item)


def _pool(function: Callable[[T], R], workers: int, fork: bool) -> tuple[Executor, Callable[[T], R]]:
    if fork and workers > 1 and sys.platform == "linux":
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        if not multiprocessing.current_process().daemon:
            context = multiprocessing.get_context("fork")  # so that the function need not pickle
            return ProcessPoolExecutor(workers, context, _inherit, (function,)), _call_inherited
    return ThreadPoolExecutor(workers, thread_name_prefix="w2v"), function


def ordered_map(
    function: Callable[[T], R],
    items: Iterable[T],
    workers: int,
    *,
    queued: int = 1,
    fork: bool = False,
    on_exit: Callable[[], object] = lambda: None,
) -> Generator[R, None, None]:
    """`map` on `workers` threads, or on processes where `fork` is asked for and possible.

    `items` is read in the calling thread, at most `queued` beyond those being worked on. However
    the generator ends, `on_exit` is called and then every worker is waited for.
    """
    items = iter(items)
    first = deque(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    pool, task = _pool(function, workers, fork)
    pending: deque[Future[R]] = deque()
    try:
        for item in chain((first.popleft() for _ in range(2)), items):
            pending.append(pool.submit(task, item))
            if len(pending) >= workers + queued:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        on_exit()
        pool.shutdown(cancel_futures=True)
