"""Runs across worker processes. A run that fails, or kills its worker, harms no other."""

import contextlib
import importlib
import multiprocessing
import os
import threading
import time
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from multiprocessing import forkserver
from pathlib import Path
from typing import Any

import loky
import numpy as np
import psutil

from bandit_bench.errors import BenchError
from bandit_bench.interface import Outcome, Progress

Work = Callable[[Progress], Outcome | Exception]

_PRELOAD = "bandit_bench.execution.preload"
_IDLE_SECONDS = 30  # after which a spare worker ends
# By process, because a fork cannot use its parent's workers.
_spare: defaultdict[int, list[Any]] = defaultdict(list)


class Pool:
    """Each worker is an executor of its own, because one death breaks a whole executor."""

    def __init__(self, reusable: bool = False, forking: bool = False) -> None:
        """`reusable` workers wait a while for the next pool, so they must run no user's code,
        which may be edited in between. `forking` ones share one server's imports, but they run
        the main module again, so they are for the command line and not for a user's script."""
        self._forking = forking
        self._spare = _spare[os.getpid()] if reusable and not forking else None
        self._executors: list[Any] = []
        self._context: Any = None

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._spare is not None and not error:
            self._spare += self._executors
            return
        # A lone worker stands in for this process, so it ends as one: it flushes a user's files.
        gently = len(self._executors) == 1 and not error
        for executor in self._executors:
            executor.shutdown(wait=gently, kill_workers=not gently)

    def start(self, workers: int) -> None:
        """Starts workers early, so that they import while the caller loads the data."""
        if self._forking and "forkserver" in multiprocessing.get_all_start_methods():
            with contextlib.suppress(OSError):  # as when TMPDIR is too long a path for a socket
                forkserver.set_forkserver_preload([_PRELOAD])
                # The server imports from its working folder first, so that must not be the user's.
                with contextlib.chdir(Path(__file__).parents[2]):
                    forkserver.ensure_running()
                self._context = multiprocessing.get_context("forkserver")
                return
        self._hire(workers)

    def run(
        self, works: dict[int, Work], workers: int, counters: Path, tick: Callable[[], None]
    ) -> Iterator[tuple[int, Outcome | Exception]]:
        """Yields outcomes as they come. Work i writes its rounds to slot i of `counters`."""
        self._hire(workers)
        for slot, executor in enumerate(self._executors if self._spare is not None else []):
            try:  # only an answer shows that a spare worker did not die a moment ago
                executor.submit(int).result()
            except BrokenExecutor:
                self._executors[slot] = self._executor()
        waiting, idle = deque(works), list(range(workers))
        running: dict[Future[Any], tuple[int, int]] = {}
        done: list[tuple[int, Outcome | Exception]] = []
        while waiting or running or done:
            while waiting and idle:
                index, slot = waiting.popleft(), idle.pop()
                running[self._executors[slot].submit(_work, works[index], counters, index)] = (
                    index,
                    slot,
                )
            yield from done  # only now, so that no worker waits while the caller writes
            done = []
            for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                index, slot = running.pop(future)
                idle.append(slot)
                try:
                    outcome = future.result()
                except BrokenExecutor:
                    self._executors[slot] = self._executor()
                    outcome = BenchError(
                        "its worker died: it exited, crashed, or ran out of memory"
                    )
                except Exception as error:
                    outcome = BenchError(f"it cannot be sent to a worker (use jobs=1): {error}")
                done.append((index, outcome))
            tick()

    def _hire(self, workers: int) -> None:
        self._executors += [self._executor() for _ in range(len(self._executors), workers)]

    def _executor(self) -> Any:
        # Loky replaces a worker whose memory has grown, as on importing torch. No work is lost.
        warnings.filterwarnings("ignore", "A worker .* while some jobs", module="loky")
        while self._spare:
            with contextlib.suppress(BrokenExecutor, IndexError):  # it died, or a thread took it
                executor = self._spare.pop()
                executor.submit(int)  # starts it again if it has ended
                return executor
        executor = loky.ProcessPoolExecutor(
            1,
            context=self._context,
            timeout=None if self._spare is None else _IDLE_SECONDS,
            initializer=_begin,
            initargs=(os.getpid(),),
        )
        executor.submit(int)  # the process starts with its first call
        return executor


def _begin(parent: int) -> None:
    def follow_parent() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    importlib.import_module(_PRELOAD)


def _work(work: Work, counters: Path, index: int) -> Outcome | Exception:
    played = np.asarray(np.memmap(counters, np.int64, "r+"))
    return work(lambda rounds: played.__setitem__(index, rounds))
