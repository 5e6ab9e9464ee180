"""What this machine offers: instruction sets, cores and memory."""

import math
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from w2v import _core


def simd() -> str:
    """The instruction set that training uses: 'avx512', 'avx2', 'neon' or 'portable'.

    It is the fastest this processor has, unless the environment variable W2V_SIMD names another.
    """
    name = os.environ.get("W2V_SIMD", "").lower() or _core.INSTRUCTION_SETS[0]
    if name not in _core.INSTRUCTION_SETS:
        raise ValueError(f"W2V_SIMD is {name!r}, but this processor runs only {', '.join(_core.INSTRUCTION_SETS)}")
    return name


@cache
def _container_limit(name: str) -> float:
    """A Linux cgroup's limit, which is written as a number or as a quota and its period."""
    with suppress(OSError, ValueError):
        quota, *period = map(int, Path("/sys/fs/cgroup", name).read_text().split())
        return quota / math.prod(period)
    return math.inf


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return math.ceil(min(cores, _container_limit("cpu.max")))


def require_memory(needed: int, purpose: str) -> None:
    """Refuse at once what could only end in swapping or in the process being killed."""
    if sys.platform == "win32":  # it does not overcommit, so the allocation itself fails
        return
    import resource

    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    limit = min(installed, _container_limit("memory.max"), address_space if address_space > 0 else math.inf)
    if needed > limit:
        raise MemoryError(
            f"{purpose} would take {needed / 1e9:,.1f} GB, and this process can have {limit / 1e9:,.1f} GB"
        )
