"""A map over processes, for Python functions that hold the GIL.

The processes are loky's: fresh interpreters that do not run the main script. A fork would inherit the locks of the
parent's thread pools without their threads, and hang. loky's executor is not used, because it restarts workers that
grow, and needs psutil or pgrep to stop a busy one.
"""

import logging
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain
from queue import SimpleQueue
from typing import Any

from w2v.parallel import ordered_map

logger = logging.getLogger(__name__)

_SECONDS_ALONE = 0.3  # about what starting a process takes, so shorter jobs start none
_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"
_PR_SET_PDEATHSIG = 1


def process_map[T, R](function: Callable[[T], R], items: Iterable[T], workers: int) -> Generator[R]:
    """Like `map`, but a job that turns out to be long moves to other processes.

    The work begins in the calling thread. It stays there if `function` cannot be pickled, or if a process gives
    another result for a trial item, as when `function` reads a global that the program has set in another module.
    The processes end with the generator, and with this process.

    Args:
        function: What to call on each item. It may be a lambda or a closure, and it must not return None.
        items: The arguments. They are read in the calling thread.
        workers: The number of processes. With 1, none is started.

    Returns:
        A generator of the results, in the order of `items`.

    Raises:
        ChildProcessError: A process died while it worked on an item.
    """
    items, seconds = iter(items), 0.0
    for item in items:
        if workers > 1 and seconds >= _SECONDS_ALONE:
            yield from _map_with_help(function, item, items, workers)
            return
        started = time.perf_counter()
        result = function(item)
        seconds += time.perf_counter() - started
        yield result


def _map_with_help[T, R](function: Callable[[T], R], trial: T, items: Iterator[T], workers: int) -> Iterator[R]:
    """Map `trial` and then `items`. This thread goes on working while the processes start."""
    import joblib

    result = function(trial)
    expected = joblib.hash(result)
    yield result
    if (pickled := _pickled(function)) is not None:
        with ThreadPoolExecutor(workers, thread_name_prefix="w2v") as threads, ExitStack() as stack:
            helpers = [stack.enter_context(_Helper()) for _ in range(workers)]
            trials = [threads.submit(helper.try_out, pickled, trial) for helper in helpers]
            for item in items:
                if all(each.done() for each in trials):
                    items = chain([item], items)
                    break
                yield function(item)
            else:
                return
            if all(joblib.hash(each.result()) == expected for each in trials):
                yield from _map_on(helpers, function, items)
                return
        logger.warning("the tokenizer does not give the same tokens in another process, so it runs on one core")
    yield from map(function, items)


def _pickled[T, R](function: Callable[[T], R]) -> bytes | None:
    """`function` as another process can load it, or None if it has to stay in this one."""
    import multiprocessing

    import cloudpickle

    # A daemon may have no children, and a frozen program's executable is not a Python interpreter.
    if multiprocessing.current_process().daemon or getattr(sys, "frozen", False):
        return None
    try:
        return cloudpickle.dumps(function)
    except Exception as error:  # an object's own __reduce__ may raise anything
        logger.warning("the tokenizer cannot be pickled (%s), so it runs on one core", error)
        return None


def _map_on[T, R](helpers: list[_Helper], function: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    """Each of as many threads as there are helpers sends an item to an idle one, and waits for the answer."""
    idle: SimpleQueue[_Helper] = SimpleQueue()
    for helper in helpers:
        idle.put(helper)

    def ask(item: T) -> tuple[T, R | None]:
        helper = idle.get()
        try:
            return item, helper.call(item)
        finally:
            idle.put(helper)

    def stop() -> None:
        for helper in helpers:
            helper.stop()

    # ordered_map waits for its threads, so the processes that they wait for must be stopped first.
    for item, result in ordered_map(ask, items, len(helpers), queued=len(helpers), on_exit=stop):
        # Repeating a failed item here raises its error with the right type and traceback.
        yield function(item) if result is None else result


class _Helper:
    """A process that calls one function on each item that it is sent."""

    def __init__(self) -> None:
        from multiprocessing import Pipe

        from joblib.externals.loky.backend import get_context

        self._pipe, their_end = Pipe()
        their_lifeline, self._lifeline = Pipe(duplex=False)
        limits = {name: "1" for name in _THREAD_LIMITS if name not in os.environ}  # each process has one core's share
        self._process = get_context("loky").Process(
            target=_serve, args=(their_end, their_lifeline), daemon=True, env=limits
        )
        with their_end, their_lifeline:
            self._process.start()

    def __enter__(self) -> _Helper:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._process.join()

    def stop(self) -> None:
        """End the process at once, whatever it is doing."""
        self._lifeline.close()
        self._process.terminate()

    def try_out(self, function: bytes, item: Any) -> Any:
        """Send the pickled `function`. Returns its result for `item`, or None if it does not work there."""
        from multiprocessing.connection import wait

        try:
            # On Windows, the pipe would never break if the process ended before it had taken over its end.
            if self._pipe not in wait([self._pipe, self._process.sentinel]):
                return None
            self._pipe.recv_bytes()
            self._pipe.send_bytes(function)
            return self.call(item)
        except EOFError, OSError:
            return None

    def call(self, item: Any) -> Any:
        """The function's result for `item`, or None if it failed."""
        try:
            message = pickle.dumps(item)
        except Exception:
            return None
        try:
            self._pipe.send_bytes(message)
            return self._pipe.recv()
        except EOFError, OSError:
            raise ChildProcessError(
                "a process that ran the tokenizer has died: it crashed or ran out of memory. workers=1 starts none"
            ) from None


def _serve(pipe: Any, lifeline: Any) -> None:
    """What a helper process runs. It prints no errors: the parent repeats what fails here."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _die_with_parent(lifeline)
    with suppress(Exception):
        pipe.send_bytes(b"started")
        function = pickle.loads(pipe.recv_bytes())
        while True:
            message, result = pipe.recv_bytes(), None
            with suppress(Exception):
                result = function(pickle.loads(message))
            if sys.stdout:  # a Windows program without a console has none
                sys.stdout.flush()  # what the function printed would be lost when this process is stopped
            pipe.send(result)


def _die_with_parent(lifeline: Any) -> None:
    """`lifeline` is a pipe that the parent never writes to, so reading it ends only when the parent does."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":  # the kernel's signal works even while compiled code holds the GIL
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
