"""Ways to time bandit-bench: one run's loop, and a whole command."""

import contextlib
import functools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from bandit_bench.config.library import Library
from bandit_bench.config.overrides import expand, parse
from bandit_bench.config.resolve import resolve
from bandit_bench.config.settings import Mode
from bandit_bench.execution.jobs import Job, JobMaker
from bandit_bench.execution.runs import perform
from bandit_bench.interface import Outcome
from bandit_bench.machine import ONE_THREAD

Row = dict[str, Any]
_maker, _library = JobMaker({}), functools.cache(Library)


def job(words: str, mode: Mode = "online") -> Job:
    (choices,) = expand(parse(shlex.split(words), multirun=False))
    return _maker.job(resolve(_library(), mode, choices))


def outcome(words: str, mode: Mode = "online", repeats: int = 1) -> Outcome:
    """Seed 0 on one core. Of several repeats, the median in time."""
    planned = job(words, mode)
    outcomes = [perform(planned.settings, 0)[1] for _ in range(repeats)]
    return sorted(outcomes, key=lambda each: each[0]["seconds"])[repeats // 2]


def loop(words: str, mode: Mode = "online", repeats: int = 1) -> dict[str, Any]:
    return outcome(words, mode, repeats)[0]


def command(words: str, stores: bool = True, succeeds: bool = True) -> float:
    """The wall-clock seconds."""
    with _started(words, stores, succeeds) as process:
        began = time.perf_counter()
        process.wait()
        return time.perf_counter() - began


def peak_memory(words: str) -> float:
    """The most that any one of a command's processes held, in GiB. Watching slows it down."""
    peak = 0
    with _started(words, True, True) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, *(member.memory_info().rss for member in family))
            time.sleep(0.1)
    return peak / 2**30


@contextlib.contextmanager
def _started(words: str, stores: bool, succeeds: bool) -> Iterator[subprocess.Popen[bytes]]:
    program = str(Path(sys.executable).with_name("bandit-bench"))
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as errors:
        arguments = [program, *shlex.split(words), *[f"out={out}"] * stores]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=errors) as process:
            yield process
        errors.seek(0)
        if succeeds and process.returncode:
            raise RuntimeError(f"bandit-bench {words}: {errors.read()}")


def peer(script: str, name: str, **arrays: Any) -> Row:
    """What a script beside this one reports of another library, from that library's environment."""
    python = Path(os.environ["BANDIT_BENCH_PEERS"], "bin", "python")
    with tempfile.TemporaryDirectory() as folder:
        inputs, result = Path(folder, "inputs.npz"), Path(folder, "result.json")
        np.savez(inputs, **arrays)
        arguments = [python, Path(__file__).with_name(script), name, inputs, result]
        quiet = ONE_THREAD | {"TQDM_DISABLE": "1"}
        subprocess.run(arguments, env=os.environ | quiet, cwd=folder, check=True)
        return json.loads(result.read_text())


def times(slow: float, fast: float) -> str:
    return f"{slow / fast:,.1f}×" if slow < 100 * fast else f"{slow / fast:,.0f}×"
