"""Keeps a user's policy from harming the data, and its mistakes from passing as results."""

import copy
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts import Policy

_ANSWERS = 200  # from which a policy's chances are sampled


class Guarded:
    """Hands a user's policy copies of what it sees, and checks the arms that it returns."""

    def __init__(self, policy: Any, problem: Problem) -> None:
        self.guarded, self._arms, self._round = policy, problem.arms, 0
        self._name = type(policy).__name__
        if isinstance(policy, Policy):  # it looks ahead as ours do, at copies that it makes itself
            self.preview, self.measures = policy.preview, policy.measures

    def select(self, context: Array, offered: Array | None = None) -> int:
        self._round += 1
        arm = self.guarded.select(self._copy(context), *_copies(offered))
        if type(arm) is not int and getattr(arm, "ndim", None) == 0:
            arm = arm.item()
        if isinstance(arm, bool) or not (isinstance(arm, int) and 0 <= arm < self._arms):
            raise BenchError(
                f"in round {self._round}, {self._name}.select returned {arm!r}; "
                f"an arm is an integer from 0 to {self._arms - 1}"
            )
        if offered is not None and not offered[arm]:
            raise BenchError(
                f"in round {self._round}, {self._name}.select returned {arm}, which is not on offer"
            )
        return int(arm)

    def update(self, context: Array, arm: int, reward: float) -> None:
        self.guarded.update(self._copy(context), arm, reward)

    def learn(self, records: Records) -> None:
        if hasattr(self.guarded, "learn"):
            self.guarded.learn(copy.deepcopy(records))
            return
        for record in zip(
            records.contexts, records.arms.tolist(), records.rewards.tolist(), strict=True
        ):
            self.update(*record)

    def act(self, contexts: Array, offered: Array | None = None) -> Array:
        if not hasattr(self.guarded, "act"):  # an online policy that has started from a log
            offers = [None] * len(contexts) if offered is None else offered
            return np.array([*map(self.select, contexts, offers, strict=True)])
        arms = np.array(self.guarded.act(*_copies(contexts, offered)))
        whole = arms.shape == (len(contexts),) and arms.dtype.kind in "iu"
        if not whole or arms.min() < 0 or arms.max() >= self._arms:
            raise BenchError(
                f"{self._name}.act returned {arms!r}; it must return an integer "
                f"from 0 to {self._arms - 1} for each of the {len(contexts):,} contexts"
            )
        if offered is not None and not offered[np.arange(len(arms)), arms].all():
            raise BenchError(f"{self._name}.act returned an arm that is not on offer")
        return arms

    def probabilities(self, contexts: Array, offered: Array | None = None) -> Array:
        """The policy's own, or else the shares of a copy's answers."""
        if hasattr(self.guarded, "probabilities"):
            return np.asarray(self.guarded.probabilities(*_copies(contexts, offered)))
        twin, counts = copy.deepcopy(self), np.zeros((len(contexts), self._arms))
        for _ in range(_ANSWERS):
            counts[np.arange(len(contexts)), twin.act(contexts, offered)] += 1
        return counts / _ANSWERS

    def scores(self, contexts: Array) -> Array:
        return np.asarray(getattr(self.guarded, "scores", self.probabilities)(contexts.copy()))

    def _copy(self, context: Array) -> Array:
        previewed = not context.flags.writeable and hasattr(self, "preview")
        return context if previewed else context.astype(np.float64)


def _copies(*arrays: Array | None) -> list[Array]:
    return [each.copy() for each in arrays if each is not None]
