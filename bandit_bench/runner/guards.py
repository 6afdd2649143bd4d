"""Keeps a user's policy from harming the data, and its mistakes from passing as results."""

import contextlib
import copy
import numbers
import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.problem import Array, Log, Problem


@contextlib.contextmanager
def seeded_globals(seed: int) -> Iterator[None]:
    """Makes a policy that draws from `random`, `np.random` or torch repeatable all the same."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


class Guarded:
    """Hands a user's policy copies of the contexts, and checks the arms that it returns."""

    def __init__(self, policy: Any, problem: Problem) -> None:
        self._policy, self._arms, self._round = policy, problem.arms, 0

    def select(self, context: Array) -> int:
        self._round += 1
        arm = self._policy.select(context.astype(np.float64))
        if getattr(arm, "ndim", None) == 0:
            arm = arm.item()
        if isinstance(arm, bool) or not (
            isinstance(arm, numbers.Integral) and 0 <= int(arm) < self._arms
        ):
            raise BenchError(
                f"in round {self._round}, {type(self._policy).__name__}.select returned {arm!r}; "
                f"an arm is an integer from 0 to {self._arms - 1}"
            )
        return int(arm)

    def update(self, context: Array, arm: int, reward: float) -> None:
        self._policy.update(context.astype(np.float64), arm, reward)


class GuardedLearner:
    """The same for a user's offline learner."""

    def __init__(self, learner: Any, problem: Problem) -> None:
        self._learner, self._arms = learner, problem.arms

    def learn(self, records: Log) -> None:
        self._learner.learn(copy.deepcopy(records))

    def act(self, contexts: Array) -> Array:
        arms = np.array(self._learner.act(contexts.copy()))
        whole = arms.shape == (len(contexts),) and arms.dtype.kind in "iu"
        if not whole or arms.min() < 0 or arms.max() >= self._arms:
            raise BenchError(
                f"{type(self._learner).__name__}.act returned {arms!r}; it must return an integer "
                f"from 0 to {self._arms - 1} for each of the {len(contexts):,} contexts"
            )
        return arms
