"""One seed of one job, as a worker performs it."""

import contextlib
import copy
import functools
import gc
import importlib
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import joblib
import numpy as np
import threadpoolctl

from bandit_bench import machine
from bandit_bench.config.settings import Settings
from bandit_bench.envs.bandits import SyntheticBandit, TableBandit
from bandit_bench.envs.source import Source, streams
from bandit_bench.errors import BenchError
from bandit_bench.models import rules
from bandit_bench.problem import Problem
from bandit_bench.runner import guards, offline, online, user_code
from bandit_bench.runner.task import Failure, Outcome, Progress, Task

_exit = os._exit


def attempt(task: Task, workers: int, progress: Progress) -> Outcome | Failure:
    try:
        with machine.shared_by(workers):
            return perform(task, progress)[1]
    except machine.CrowdedError as error:
        return Failure("out of memory", error.args[0])
    except BenchError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("out of memory: lower jobs or rounds")
    except (Exception, SystemExit) as error:
        return Failure(user_code.their_traceback(error))
    finally:
        if not task.settings.algo.built_in:
            gc.collect()  # closes what a user's policy left open; a process's exit may not


@contextlib.contextmanager
def exit_as_error() -> Iterator[None]:
    """A run in the caller's own process must not end it. The run's own children may still exit."""
    runner = os.getpid(), threading.get_ident()

    def refuse(status: int) -> Any:
        if (os.getpid(), threading.get_ident()) == runner:
            raise SystemExit(f"it called os._exit({status})")
        _exit(status)

    os._exit = refuse
    try:
        yield
    finally:
        os._exit = _exit


def maker(settings: Settings) -> Any:
    """Makes the job's policy or learner, given the problem and the random numbers."""
    algo, params = settings.algo, copy.deepcopy(settings.algo.params)
    if settings.has_network:
        params["device"] = settings.device
    if algo.built_in and params.get("trunk") is not None:
        params["trunk"] = user_code.trunk_of(params["trunk"])
    return functools.partial(user_code.locate(algo.target, "algo._target_"), **params)


def perform(task: Task, progress: Progress = lambda _: None) -> tuple[Any, Outcome]:
    """The policy or learner as the run leaves it, and the run's outcome."""
    settings = task.settings
    source = task.source
    if isinstance(source, Path):  # mapped for this run alone, so that the file can then be removed
        source = cast(Source, joblib.load(source, mmap_mode="r"))
    problem, make = source.problem(settings.rounds), maker(settings)
    world, own = streams(task.seed)
    with contextlib.ExitStack() as stack:
        if settings.algo.built_in and settings.implementation == "fast":
            _rehearse(settings, make, problem.per_arm)
        else:
            stack.enter_context(guards.seeded_globals(task.seed))
        stack.enter_context(_one_thread(settings.device))
        policy = make(problem, own)
        if not settings.algo.built_in:
            guard = guards.Guarded if settings.mode == "online" else guards.GuardedLearner
            policy = guard(policy, problem)
        if settings.mode == "offline":
            return policy, offline.perform(policy, source, settings, world, progress)
        bandit = source.bandit(settings.rounds, world)
        return policy, online.play(policy, bandit, settings.lookahead, progress)


@contextlib.contextmanager
def _one_thread(device: str) -> Iterator[None]:
    """So that workers do not fight, and the arms do not depend on their number."""
    torch = sys.modules.get("torch") if device == "cpu" else importlib.import_module("torch")
    with contextlib.ExitStack() as stack:
        if torch:
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(_threads(len(sys.modules)).limit(limits=1))
        yield


@functools.lru_cache(maxsize=1)
def _threads(modules_loaded: int) -> Any:
    """Finding the thread pools takes milliseconds, so it is redone only after an import."""
    return threadpoolctl.ThreadpoolController()


def warm_up() -> None:
    """Numba's first call takes a quarter of a second, which an idle worker can spend early."""
    rules.greedy(np.arange(2.0), np.random.default_rng(0))


def _rehearse(settings: Settings, make: Any, per_arm: bool) -> None:
    """Plays a toy problem, so that loading compiled code and waking a GPU are not timed."""
    small = {"m": 4, "k": 4, "H": 8, "start": 0, "steps": 2, "warmup": 0, "trunk": None}
    params = {key: value for key, value in small.items() if key in settings.algo.params}
    rng, rounds = np.random.default_rng(0), 80
    toy = SyntheticBandit("cosine", rounds, 2, 3, 0.1, rng)
    bandit = toy if per_arm else TableBandit(toy.contexts[:][:, 0].copy(), toy.best, 2)
    with contextlib.suppress(BenchError):  # the run itself will say what is wrong
        policy = make(Problem(2, 3, rounds, per_arm), rng, **params)
        if settings.mode == "online":
            online.play(policy, bandit)
        else:
            offline.rehearse(policy, bandit, rng)
