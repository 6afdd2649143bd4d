"""KernLCB: lower confidence bounds from kernel ridge regression on the first records of the log."""

from typing import Any

import numpy as np

from bandit_bench.machine import require_memory
from bandit_bench.models.kernels import KernelRidge, squared_distances
from bandit_bench.policies.offline.base import Pessimist
from bandit_bench.problem import Array, Log, Problem


class KernLCB(Pessimist):
    """A model for each arm, or one for all where each arm has its own context."""

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float,
        beta: Any,
        bandwidth: float,
        records: int,
    ) -> None:
        """σ is `bandwidth` times the median distance between logged contexts."""
        super().__init__(problem, rng, beta)
        require_memory(40 * min(records, problem.rounds) ** 2, "the kernel", "Lower algo.records.")
        self.lam, self.bandwidth, self.capacity = lam, bandwidth, records
        self._kept: list[tuple[Array, Array, Array]] = []
        self._models: dict[int, KernelRidge] = {}

    def fit(self, records: Log) -> None:
        contexts, arms = records.contexts, records.arms
        if self.problem.per_arm:
            contexts, arms = contexts[np.arange(len(arms)), arms], np.zeros_like(arms)
        self._kept.append((contexts, arms, records.rewards))
        points, owners, rewards = map(np.concatenate, zip(*self._kept, strict=True))
        median = float(np.median(squared_distances(points[:300], points[:300]))) ** 0.5
        sigma = self.bandwidth * (median or 1.0)
        self._models = {
            arm: KernelRidge(points[owners == arm], rewards[owners == arm], self.lam, sigma)
            for arm in np.unique(owners).tolist()
        }

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        shape = len(contexts), self.problem.arms
        if self.problem.per_arm:
            means, variances = self._models[0].assess(contexts.reshape(-1, contexts.shape[-1]))
            return means.reshape(shape), variances.reshape(shape)
        means, variances = np.zeros(shape), np.ones(shape)  # the prior, for an arm never logged
        for arm, model in self._models.items():
            means[:, arm], variances[:, arm] = model.assess(contexts)
        return means, variances
