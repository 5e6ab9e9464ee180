"""What this machine offers: instruction sets, cores and memory."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from w2v import _core

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The files that hold each limit in cgroup v2 and in v1. Two numbers are a quota and the period that it is for.
_LIMIT_FILES = {
    "cpu": (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]),
    "memory": (["memory.max"], ["memory.limit_in_bytes"]),
}


def simd() -> str:
    """The instruction set that training uses.

    It is the fastest that this processor has, unless the environment variable W2V_SIMD names another.

    Returns:
        'avx512', 'avx2', 'neon' or 'portable'.

    Raises:
        ValueError: W2V_SIMD names a set that this processor does not run.

    Example:
        >>> simd() in ("avx512", "avx2", "neon", "portable")
        True
    """
    name = os.environ.get("W2V_SIMD", "").lower() or _core.INSTRUCTION_SETS[0]
    if name not in _core.INSTRUCTION_SETS:
        raise ValueError(f"W2V_SIMD is {name!r}, but this processor runs only {', '.join(_core.INSTRUCTION_SETS)}")
    return name


def _limit_files(resource: str) -> Iterator[list[Path]]:
    """The files that may limit `resource`, for this process's control group and for each group above it.

    A container often sees its own group as the root, and its full name nowhere. Going up to the root covers that too.
    """
    lines = []
    with suppress(OSError):
        lines = _MEMBERSHIP.read_text(errors="surrogateescape").splitlines()
    for line in lines:
        _, controllers, name = line.split(":", 2)  # v2 lists no controllers
        if not controllers or resource in controllers.split(","):
            root, group = _CGROUPS / resource if controllers else _CGROUPS, PurePosixPath(name.lstrip("/"))
            for folder in (group, *group.parents):
                yield [root / folder / file for file in _LIMIT_FILES[resource][bool(controllers)]]


@cache
def _container_limit(resource: str) -> float:
    """The tightest limit that Linux's control groups put on 'cpu', in cores, or on 'memory', in bytes.

    `joblib.cpu_count` would not do: it reads only the root group, and knows nothing of memory.
    """
    limit = math.inf
    for files in _limit_files(resource):
        with suppress(OSError, ValueError):  # no limit is a missing file, "max" or -1
            quota, *period = (int(number) for file in files for number in file.read_text().split())
            limit = min(limit, quota / math.prod(period)) if quota > 0 else limit
    return limit


def usable_cores() -> int:
    """The number of cores that this process may keep busy, given its affinity and its container's quota."""
    return math.ceil(min(os.process_cpu_count() or 1, _container_limit("cpu")))


def _memory_limit() -> float:
    """The most bytes that this process can have without swapping."""
    if sys.platform == "win32":
        import ctypes

        status = (ctypes.c_uint64 * 8)(64)  # a MEMORYSTATUSEX: first its own size, and then the physical memory
        return status[1] if ctypes.windll.kernel32.GlobalMemoryStatusEx(status) else math.inf
    import resource

    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
    return min(installed, _container_limit("memory"), address_space if address_space > 0 else math.inf)


def require_memory(needed: int, purpose: str) -> None:
    """Refuse at once what could only end in swapping or in the process being killed.

    Args:
        needed: The bytes that are about to be allocated.
        purpose: What they are for, as the subject of the error's sentence.

    Raises:
        MemoryError: That is more than the machine, the container or the address space allows.
    """
    if needed > (limit := _memory_limit()):
        raise MemoryError(
            f"{purpose} would take {needed / 1e9:,.1f} GB, and this process can have {limit / 1e9:,.1f} GB"
        )
