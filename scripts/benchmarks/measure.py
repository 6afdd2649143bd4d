"""Ways to time bandit-bench: one run's loop, and a whole command."""

import functools
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from bandit_bench.config.library import Library
from bandit_bench.config.overrides import expand, parse
from bandit_bench.config.resolve import resolve
from bandit_bench.config.settings import Mode
from bandit_bench.runner.jobs import Job, Planner
from bandit_bench.runner.perform import perform
from bandit_bench.runner.task import Outcome, Task

Row = dict[str, Any]
_planner, _library = Planner({}), functools.cache(Library)


def job(words: str, mode: Mode = "online") -> Job:
    (choices,) = expand(parse(shlex.split(words), multirun=False))
    return _planner.job(resolve(_library(), mode, choices))


def outcome(words: str, mode: Mode = "online", repeats: int = 1) -> Outcome:
    """Seed 0 on one core. Of several repeats, the median in time."""
    planned = job(words, mode)
    outcomes = [perform(Task(planned.settings, 0, planned.source))[1] for _ in range(repeats)]
    return sorted(outcomes, key=lambda each: each[0]["seconds"])[repeats // 2]


def loop(words: str, mode: Mode = "online", repeats: int = 1) -> dict[str, Any]:
    return outcome(words, mode, repeats)[0]


def command(words: str, stores: bool = True, succeeds: bool = True) -> tuple[float, float]:
    """The wall-clock seconds, and the most memory that any one of its processes held, in GiB."""
    program = str(Path(sys.executable).with_name("bandit-bench"))
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as errors:
        began, peak = time.perf_counter(), 0
        arguments = [program, *shlex.split(words), *[f"out={out}"] * stores]
        process = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=errors)
        while True:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, *(member.memory_info().rss for member in family))
                process.wait(0.1)
                break
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
        seconds = time.perf_counter() - began
        errors.seek(0)
        if succeeds and process.wait():
            raise RuntimeError(f"bandit-bench {words}: {errors.read()}")
    return seconds, peak / 2**30


def times(slow: float, fast: float) -> str:
    return f"{slow / fast:,.1f}×" if slow < 100 * fast else f"{slow / fast:,.0f}×"
