"""What this machine offers: a cache folder, cores, speed and memory.

Libraries are imported where they are used, since checking a command's settings needs none of them.
"""

import contextlib
import functools
import gc
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path, PurePosixPath
from timeit import repeat
from typing import Any

from bandit_bench.errors import BenchError

# BLAS reads these as it loads. macOS's can be told in no other way.
ONE_THREAD = {
    f"{name}_THREADS": "1" for name in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}
_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_workers: ContextVar[int] = ContextVar("workers", default=1)


class CrowdedError(Exception):
    """A run would fit in memory beside fewer workers. The argument is how many."""


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("bandit-bench")


def cores() -> int:
    """The CPUs that this process may use: its affinity, its cgroup and its Slurm allocation."""
    import loky

    usable: int = loky.cpu_count()
    return min(usable, int(os.environ.get("SLURM_CPUS_PER_TASK", usable)))


@functools.cache
def flops(device: str) -> float:
    """Roughly the operations that a second holds, for forecasts."""
    import numpy as np

    if device != "cpu":
        return 2e13
    matrix = np.ones((384, 384), np.float32)
    with one_thread():
        return 0.7 * 2 * 384**3 / min(repeat(lambda: matrix @ matrix, number=1, repeat=3))


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """For the libraries loaded so far. Workers then do not fight, and round alike."""
    with contextlib.ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(_thread_pools(len(sys.modules)).limit(limits=1))
        yield


@functools.lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding them takes milliseconds, so it is redone only after an import."""
    import threadpoolctl

    return threadpoolctl.ThreadpoolController()


def memory() -> int:
    """The bytes that this process may use: the least of the host's, its cgroups' and its job's."""
    import psutil

    cpus = int(os.environ.get("SLURM_CPUS_ON_NODE", 1))
    job = int(os.environ.get("SLURM_MEM_PER_NODE", cpus * int(os.getenv("SLURM_MEM_PER_CPU", 0))))
    limits: list[int] = [psutil.virtual_memory().total, job * 2**20, *_cgroup_limits()]
    return min(filter(None, limits))  # to Slurm, 0 means all of it


def _cgroup_limits() -> Iterator[int]:
    """A parent's limit binds too. A container may see its own group as the root."""
    files = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # version 2, and version 1
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, path = line.split(":", 2)
        group = PurePosixPath(path.lstrip("/"))
        for folder in (group, *group.parents) if controller in files else ():
            with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
                yield int((_CGROUPS / controller / folder / files[controller]).read_text())


@contextlib.contextmanager
def shared_by(workers: int) -> Iterator[None]:
    token = _workers.set(workers)
    try:
        yield
    finally:
        _workers.reset(token)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Speeds up imports, which make many objects and little garbage."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def require_memory(size: float, what: str, advice: str) -> None:
    """Refuses an allocation of over half the memory, before it is made."""
    if size < 2**20:  # finding the limit takes longer than a small job does
        return
    limit = memory() / 2
    if size > limit:
        raise BenchError(
            f"{what} would take {size / 2**30:,.1f} GiB, and the limit on this machine is "
            f"{limit / 2**30:,.1f} GiB (half the memory that this process may use). {advice}"
        )
    if size * _workers.get() > limit:
        raise CrowdedError(int(limit // size))
