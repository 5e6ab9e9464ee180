"""Timing a job for each library, one after the other, and printing the ratio."""

import os
import platform
import re
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import w2v
from w2v.machine import usable_cores


def print_header(*columns: str) -> None:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    name, family = (re.search(rf"{field}\s*: (.*)", text) for field in ("model name", "cpu family"))
    processor = f"{name[1]} (family {family[1]})" if name and family else platform.processor()
    print(f"{processor}, {usable_cores()} cores, {w2v.simd()}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def seconds(job: Callable[[], Any], patience: float = 2) -> float:
    """The best of as many runs as start within `patience` seconds."""
    times: list[float] = []
    while sum(times) <= patience and len(times) < 20:
        started = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - started)
        del result
    return min(times)


def compare(label: str, theirs: Callable[[], Any], ours: Callable[[], Any], note: object = "") -> None:
    print_ratio(label, seconds(theirs), seconds(ours), note)


def print_ratio(label: str, theirs: float, ours: float, *more: object) -> None:
    print_row(label, f"{theirs:.3g} s", f"{ours:.3g} s", f"{theirs / ours:.1f}×", *more)


def peak_megabytes() -> int:
    """This process's peak resident memory, mapped pages included (Linux)."""
    match = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(match[1]) * 1024 // 10**6 if match else 0


def in_fresh_process(function: Callable[..., Any], *args: Any) -> Any:
    import multiprocessing

    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, args)


def _when_continued(job: Callable[[], Any], results: Any) -> None:
    os.kill(os.getpid(), signal.SIGSTOP)
    results.send(job())


def in_turns(*jobs: Callable[[], Any], turn: float = 0.2) -> list[tuple[float, Any]]:
    """Run each job in a process of its own, and return its seconds and its result (POSIX).

    Only one runs at a time, for a `turn` of so many seconds. So a machine whose speed drifts slows them all alike.
    """
    import multiprocessing

    waiting, seconds, results = {}, [0.0] * len(jobs), [None] * len(jobs)
    for number, job in enumerate(jobs):
        ours, theirs = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.get_context("spawn").Process(target=_when_continued, args=(job, theirs))
        process.start()
        theirs.close()
        os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        waiting[number] = process, ours
    while waiting:
        for number, (process, pipe) in list(waiting.items()):
            started = time.perf_counter()
            os.kill(process.pid, signal.SIGCONT)
            has_ended = pipe.poll(turn)
            seconds[number] += time.perf_counter() - started
            if has_ended:
                results[number] = pipe.recv()
                waiting.pop(number)[0].join()
            else:
                os.kill(process.pid, signal.SIGSTOP)
    return list(zip(seconds, results, strict=True))
