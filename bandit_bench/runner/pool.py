"""Tasks across worker processes. A task that fails, or kills its worker, harms no other."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

import loky

if TYPE_CHECKING:
    from bandit_bench.runner.online import Outcome
    from bandit_bench.runner.task import Failure, Task

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Pool:
    """Each worker is an executor of its own, because one death breaks a whole executor."""

    def __init__(self) -> None:
        self._executors: list[Any] = []

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        for executor in self._executors:
            executor.shutdown(wait=False, kill_workers=True)

    def start(self, workers: int) -> None:
        """Starts workers early, so that they import while the caller loads the data."""
        while len(self._executors) < workers:
            self._executors.append(_executor())

    def run(
        self, tasks: dict[int, "Task"], workers: int, counters: Path, tick: Callable[[], None]
    ) -> Iterator[tuple[int, "Outcome | Failure"]]:
        """Yields outcomes as they come. Task i writes its rounds to slot i of `counters`."""
        from bandit_bench.runner.task import Failure

        self.start(workers)
        waiting, idle = deque(tasks), list(range(workers))
        running: dict[Future[Any], tuple[int, int]] = {}
        done: list[tuple[int, Outcome | Failure]] = []
        while waiting or running or done:
            while waiting and idle:
                index, slot = waiting.popleft(), idle.pop()
                work = self._executors[slot].submit(_work, tasks[index], workers, counters, index)
                running[work] = index, slot
            yield from done  # only now, so that no worker waits while the caller writes
            done = []
            for work in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                index, slot = running.pop(work)
                idle.append(slot)
                try:
                    done.append((index, work.result()))
                except BrokenExecutor:
                    self._executors[slot] = _executor()
                    done.append(
                        (index, Failure("its worker died: it crashed, or ran out of memory"))
                    )
                except Exception as error:
                    done.append(
                        (index, Failure(f"it cannot be sent to a worker (use jobs=1): {error}"))
                    )
            tick()


def _executor() -> Any:
    executor = loky.ProcessPoolExecutor(1, env=_ONE_THREAD)
    executor.submit(_begin, os.getpid())
    return executor


def _begin(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    import bandit_bench.runner.task  # noqa: F401


def _work(task: "Task", workers: int, counters: Path, index: int) -> "Outcome | Failure":
    import numpy as np

    from bandit_bench.runner.task import attempt

    played = np.asarray(np.memmap(counters, np.int64, "r+"))
    return attempt(task, workers, lambda rounds: played.__setitem__(index, rounds))
