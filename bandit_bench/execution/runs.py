"""One run: one seed of one job, as a worker performs it."""

import contextlib
import gc
import importlib
import os
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from bandit_bench import machine, user_code
from bandit_bench.config.settings import Settings
from bandit_bench.errors import BenchError
from bandit_bench.evaluation import guards, offline, online
from bandit_bench.evaluation.behaviour import Behaviour
from bandit_bench.evaluation.feedback import Feedback
from bandit_bench.evaluation.splits import split
from bandit_bench.execution.jobs import require_offers
from bandit_bench.interface import Outcome, Problem, Progress
from bandit_bench.worlds import SimulatedBandit

_exit = os._exit


def streams(seed: int) -> tuple[np.random.Generator, np.random.Generator]:
    """The world's random numbers, which are the same for every algorithm, and the policy's."""
    return np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])


def perform(settings: Settings, seed: int, progress: Progress = int) -> tuple[Any, Outcome]:
    """The policy as the run leaves it, and the run's outcome."""
    algo, world, (draws, own) = settings.algo, settings.world, streams(seed)
    problem = world.problem(settings.rounds)
    # A library's threads can be limited only once it is loaded.
    importlib.import_module("scipy.linalg")
    user_code.locate(algo.transcription or algo.target, "algo._target_")
    if settings.device != "cpu" or any(part.code() for part in algo.parts):
        importlib.import_module("torch")
    seeded = user_code.seeded_globals(seed) if settings.user_code() else contextlib.nullcontext()
    with machine.one_thread(), seeded:
        if algo.recipe and not algo.transcription:
            _rehearse(settings, problem)
        policy = algo.make(problem, own)
        if not (algo.built_in and algo.recipe):
            require_offers(settings, type(policy))
            policy = guards.Guarded(policy, problem)
        if settings.mode == "online":
            bandit = world.bandit(settings.rounds, draws)
            outcome = online.play(policy, bandit, settings.lookahead, progress, settings.feedback)
            return policy, outcome
        rows = split(world, settings.behaviour, settings.rounds, draws)
        measures, steps = offline.stream(policy, rows, progress)
        return policy, (measures | offline.diagnostics(policy, rows, problem), steps)


def attempt(
    settings: Settings, shared: Path | None, seed: int, workers: int, progress: Progress
) -> Outcome | Exception:
    """The outcome, or an error whose message is the cause. The world may be in a `shared` file."""
    try:
        if shared:  # mapped for this run alone, so that the file can then be removed
            settings = replace(settings, world=joblib.load(shared, mmap_mode="r"))
        with machine.shared_by(workers):
            return perform(settings, seed, progress)[1]
    except (BenchError, machine.CrowdedError) as error:
        return error.with_traceback(None)
    except MemoryError:
        return BenchError("out of memory: lower jobs or rounds")
    except (Exception, SystemExit) as error:
        return BenchError(user_code.their_traceback(error))
    finally:
        if not settings.algo.built_in:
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


def _rehearse(settings: Settings, real: Problem) -> None:
    """Plays a toy problem, so that loading compiled code and waking a GPU are not timed."""
    algo, rng = settings.algo, np.random.default_rng(0)
    problem = Problem(2, 3, 80, real.per_arm, None if real.items is None else rng.random((2, 2)))
    small = {k: v for part in algo.parts for k, v in part.small.items() if k in algo.arguments}
    small |= {"window": 20} if algo.arguments.get("window") else {}
    rewards, late = rng.random((80, 2)), settings.feedback.changed()
    bandit = SimulatedBandit(rng.random((80, *problem.context_shape), np.float32), rewards, rewards)
    with contextlib.suppress(Exception):  # the run itself will say what is wrong
        policy = algo.make(problem, rng, **small)
        if settings.mode == "online":
            online.play(policy, bandit, feedback=Feedback(delay=3 * bool(late)))
        else:
            policy.learn(Behaviour(epsilon=1).log(bandit, 80, rng)[0])
            policy.act(bandit.contexts)
