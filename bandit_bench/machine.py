"""What this machine offers: a cache folder, cores and memory."""

import contextlib
import gc
import os
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

import platformdirs
import psutil

from bandit_bench.errors import BenchError

_workers: ContextVar[int] = ContextVar("workers", default=1)


class CrowdedError(Exception):
    """A run would fit in memory beside fewer workers. The argument is how many."""


def cache_folder() -> Path:
    return platformdirs.user_cache_path("bandit-bench")


def cores() -> int:
    """The CPUs that this process may use: its affinity, its cgroup and its Slurm allocation."""
    import loky

    usable: int = loky.cpu_count()
    return min(usable, int(os.environ.get("SLURM_CPUS_PER_TASK", usable)))


@contextlib.contextmanager
def shared_by(workers: int) -> Iterator[None]:
    token = _workers.set(workers)
    try:
        yield
    finally:
        _workers.reset(token)


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """Pauses the garbage collector: imports make many objects and little garbage."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def require_memory(size: float, what: str, advice: str) -> None:
    """Refuses an allocation of over half the machine's memory, before it is made."""
    limit = psutil.virtual_memory().total / 2
    if size > limit:
        raise BenchError(
            f"{what} would take {size / 2**30:,.1f} GiB, and the limit on this machine is "
            f"{limit / 2**30:,.1f} GiB (half its memory). {advice}"
        )
    if size * _workers.get() > limit:
        raise CrowdedError(int(limit // size))
