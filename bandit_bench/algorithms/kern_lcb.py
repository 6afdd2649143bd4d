"""KernLCB: lower confidence bounds from kernel ridge regression on the first records of the log."""

from typing import Any

import numpy as np

from bandit_bench import engine, machine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.part import Count, Positive
from bandit_bench.parts import Pessimist, RewardModel
from bandit_bench.parts.scale import RewardRange


class Kernel(RewardModel):
    """An RBF model for each arm, or one for all where each arm has its own context or item."""

    lam: Positive = 0.1
    bandwidth: Positive = 0.5  # σ, in median distances between logged contexts
    records: Count = 1000

    _saved = "_kept _models"

    def seconds(self, problem: Problem, asked: int) -> float:
        copies = problem.arms if problem.shared else 1 / problem.arms
        # It stops changing, and so being asked, after the first checkpoints.
        return asked / 3 * copies * min(self.records, problem.rounds) ** 2 / machine.flops("cpu")

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng)
        size = 40 * min(self.records, problem.rounds) ** 2
        machine.require_memory(size, "the kernel", "Lower algo.records.")
        self.capacity = self.records
        self._kept: list[tuple[Array, Array, Array]] = []
        self._ridge = engine.kernels.KernelRidge  # imported now, so that a saved one can be loaded
        self._models: dict[int, engine.kernels.KernelRidge] = {}

    def fit(self, records: Records) -> None:
        contexts, arms = records.contexts, records.arms
        if self.problem.shared:
            contexts, arms = self.problem.of_arms(contexts, arms[:, None])[:, 0], 0 * arms
        self._kept.append((contexts.copy(), arms.copy(), records.rewards.copy()))
        x, owners, rewards = map(np.concatenate, zip(*self._kept, strict=True))
        seen = RewardRange(rewards.min(), rewards.max())
        self.features.centre, self.features.unit = seen.origin, seen.unit
        rewards = (rewards - seen.origin) / seen.unit
        median = float(np.median(engine.kernels.squared_distances(x[:300], x[:300]))) ** 0.5
        sigma = self.bandwidth * (median or 1.0)
        self._models = {
            arm: self._ridge(x[owners == arm], rewards[owners == arm], self.lam, sigma)
            for arm in np.unique(owners).tolist()
        }

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        shape = len(contexts), self.problem.arms
        if self.problem.shared and self._models:
            points = self.problem.of_arms(contexts).reshape(-1, self.problem.arm_features)
            means, variances = self._models[0].assess(points)
            return means.reshape(shape), variances.reshape(shape)
        means, variances = np.zeros(shape), np.ones(shape)  # the prior, for an arm never logged
        for arm, model in self._models.items():
            means[:, arm], variances[:, arm] = model.assess(contexts)
        return means, variances


class KernLCB(Pessimist):
    model = Kernel()
