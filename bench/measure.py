"""Timing a job for each library, one after the other, and printing the ratio."""

import platform
import re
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
