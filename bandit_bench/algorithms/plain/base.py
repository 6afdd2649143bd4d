"""Forced first pulls, random ties and the timings that every transcription reports."""

from collections import Counter
from types import SimpleNamespace
from typing import Any

import numpy as np
from torch import Tensor

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem


class PlainPolicy:
    def __init__(self, problem: Problem, rng: np.random.Generator, **settings: Any) -> None:
        self.problem, self.rng, self.settings = problem, rng, SimpleNamespace(**settings)
        self.t = 0
        self.pulls, self.rewards = np.zeros(problem.arms), Counter[float]()
        self.totals: Any = Counter()  # of seconds and steps
        self.begin()

    def begin(self) -> None:
        raise NotImplementedError

    def count(self, arm: int, reward: float) -> None:
        self.t += 1
        self.pulls[arm] += 1
        self.rewards[reward] += 1

    def forced(self) -> int | None:
        K, d, pulls = self.problem.arms, self.problem.features, self.settings.warmup
        if pulls == "auto":
            rounds = max(K, min(400, 4 * d)) if self.problem.per_arm else K
        else:
            rounds = pulls * K
        if self.t < rounds:
            return self.t % K
        if pulls != "auto" or self.problem.per_arm or (values := self.rewards.keys()) <= {0, 1}:
            return None
        two_valued = len(values) <= 2 and self.rewards[min(values)] >= 10
        behind = not two_valued and self.pulls.min() < int(30 * self.t**0.3 / K)
        return int(self.pulls.argmin()) if behind else None

    def argmax(self, scores: Tensor | Array) -> int:
        values = np.array(scores.tolist())
        if not np.isfinite(values).all():
            raise BenchError("an arm's score is not a finite number: lower algo.eta")
        best = np.flatnonzero(values >= values.max() - 1e-12 * abs(values.max()))
        return int(best[int(self.rng.random() * len(best)) if len(best) > 1 else 0])

    def measures(self) -> dict[str, float]:
        return dict(self.totals)
