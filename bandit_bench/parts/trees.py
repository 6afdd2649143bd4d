"""Gradient-boosted trees, with uncertainty from their leaves (Nilsson et al. 2024)."""

from collections.abc import Sequence
from time import perf_counter
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from bandit_bench import engine, machine
from bandit_bench.interface import Array, Problem
from bandit_bench.part import Count, Fraction, Positive
from bandit_bench.parts.cached import Cached
from bandit_bench.parts.estimate import Estimate
from bandit_bench.parts.scale import reward_scale
from bandit_bench.parts.schedules import Epochs

_GROWTH = 0.13  # of a head's rounds, after which its trees are grown again: e^(1/8) − 1


class Trees(Cached):
    """An arm's mean is the sum of its leaves' outputs, and its variance the sum of their variances
    over their counts. Leaves learn from every round, and the trees are grown again now and then.

    Each arm has its own trees, unless each has its own context or item.
    """

    trees: Count = 30
    leaves: Annotated[int, Ge(2), Le(255)] = 16
    smallest: Count = 3  # rounds in a leaf
    eta: Fraction = 0.25  # the learning rate
    lam: Positive = 1.0
    sampled: Annotated[float, Gt(0), Le(1)] = 0.4  # the share of the inputs that a split may use
    inputs: Literal["columns", "all"] = "columns"  # the table's own, or the derived features too
    window: Count | None = None

    small: ClassVar[dict[str, Any]] = {"trees": 2}
    _saved = "_history _forests _sums _new _grown_on"

    def seconds(self, problem: Problem, asked: int) -> float:
        features = len(problem.columns or range(problem.arm_features))
        return problem.rounds * self.trees * 1e-7 * (problem.arms + 40 + features)

    def measures(self) -> dict[str, float]:
        return {"train_seconds": self._seconds}

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng)
        every = np.arange(problem.arm_features)
        self._columns = problem.own_columns() if self.inputs == "columns" else every
        heads = 1 if problem.shared else problem.arms
        machine.require_memory(
            24 * heads * self.trees * self.leaves, "the leaves", "Lower algo.trees."
        )
        self._forests = [engine.leaves.Forest(self.trees) for _ in range(heads)]
        self._sums = np.zeros((heads, self.trees, self.leaves, 3))
        self._new, self._grown_on = np.zeros((2, heads))  # rounds since the last growing, and in it
        self._epochs, self._seconds = Epochs(window=self.window), 0.0
        backend, rounds = engine.backend.Backend("float32"), self._epochs.kept(problem.rounds)
        self._history = engine.history.History(rounds, self._columns.shape, 0, backend)
        self.features.centre, self.features.rounds_left = 0.5, self._epochs.length(0)

    def work(self, contexts: Array) -> Sequence[Array]:
        problem = self.problem
        x = (problem.of_arms(contexts) if problem.shared else contexts[:, None])[..., self._columns]
        x = np.ascontiguousarray(x, np.float32)
        leaves = [forest(x.reshape(-1, x.shape[-1])) for forest in self._forests]
        return x, np.stack(leaves, axis=1).reshape(len(x), problem.arms, -1)

    def estimate(self, context: Array) -> Estimate:
        moments = engine.leaves.moments(self._sums, self.worked(context)[1], self.eta, self.lam)
        return Estimate(moments[0], moments[1])

    def update(self, context: Array, arm: int, reward: float) -> None:
        (x, leaves), features = self.worked(context, arm), self.features
        head, target = min(arm, len(self._forests) - 1), (reward - features.centre) / features.unit
        engine.leaves.update(self._sums[head], leaves[arm], target, self.eta, self.lam)
        self._history.add(x[min(arm, len(x) - 1)], head, reward)
        self._new[head] += 1
        features.rounds_left -= 1
        if not features.rounds_left:
            self._grow()

    def _grow(self) -> None:
        history, features, began = self._history, self.features, perf_counter()
        history.keep_last(count := self._epochs.kept(history.count))
        heads, rewards = history.arms[:count], history.rewards[:count]
        counts = np.bincount(heads, minlength=len(self._forests))
        changed = 2 * self._new + self._grown_on - counts  # those that came, and those that left
        due = (changed > 0) & (changed >= _GROWTH * self._grown_on)
        centre, unit = reward_scale(rewards)
        if max(abs(centre - features.centre), abs(unit - features.unit)) > _GROWTH * unit:
            features.centre, features.unit, due[:] = centre, unit, True

        options = {
            "num_leaves": self.leaves, "min_data_in_leaf": self.smallest, "min_data_in_bin": 1,
            "learning_rate": self.eta, "lambda_l2": self.lam, "seed": int(self.rng.integers(2**31)),
            "feature_fraction_bynode": self.sampled,
        }  # fmt: skip
        for head in np.flatnonzero(due):
            x, forest = history.inputs[:count][heads == head], engine.leaves.Forest(self.trees)
            targets = (rewards[heads == head] - features.centre) / features.unit
            if len(x) >= 2 * self.smallest and np.ptp(targets):
                forest.grow(x, targets, options)
            engine.leaves.fill(self._sums[head], forest(x), targets, self.eta, self.lam)
            self._forests[head], self._new[head], self._grown_on[head] = forest, 0, len(x)
        features.rounds_left = self._epochs.length(count)
        self._seconds += perf_counter() - began
        self.forget()
