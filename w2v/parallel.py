"""A map over threads that keeps the order of its items and reads only a few of them ahead."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice


def ordered_map[T, R](
    function: Callable[[T], R],
    items: Iterable[T],
    workers: int,
    *,
    queued: int = 1,
    on_exit: Callable[[], object] = lambda: None,
) -> Generator[R]:
    """Like `map`, on several threads. A single item is handled in the calling thread, and starts none.

    Args:
        function: What to call on each item. It gains from threads only where it releases the GIL.
        items: The arguments. They are read in the calling thread.
        workers: The number of threads.
        queued: How many items may wait, beyond those being worked on. At least one.
        on_exit: Called however the generator ends, before the threads are waited for, so that it can stop them.

    Returns:
        A generator of the results, in the order of `items`.
    """
    items = iter(items)
    first = deque(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    pool = ThreadPoolExecutor(workers, thread_name_prefix="w2v")
    try:
        # Popping the first two items, and not iterating over them, lets their memory go once they are done.
        items = chain((first.popleft() for _ in range(2)), items)
        # While it waits for a result, `map` has submitted one item more than its buffer holds.
        yield from pool.map(function, items, buffersize=workers + queued - 1)
    finally:
        on_exit()
        pool.shutdown(cancel_futures=True)
