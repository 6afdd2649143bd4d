"""Forced first pulls, random ties and the timings that every transcription reports."""

import numpy as np
from torch import Tensor

from bandit_bench.models import rules
from bandit_bench.models.spec import Warmup, forced_rounds
from bandit_bench.policies.plain.network import PlainNetwork
from bandit_bench.problem import Array, Problem


class PlainPolicy:
    network: PlainNetwork | None = None

    def __init__(self, problem: Problem, rng: np.random.Generator, warmup: Warmup) -> None:
        self.problem, self.rng = problem, rng
        self._forced = forced_rounds(problem, warmup)
        self.t = 0
        self.timings: dict[str, float] = {}

    def forced(self) -> int | None:
        return self.t % self.problem.arms if self.t < self._forced else None

    def argmax(self, scores: Tensor | Array) -> int:
        return rules.greedy(np.array(scores.tolist()), self.rng)

    def add_time(self, part: str, seconds: float) -> None:
        self.timings[f"{part}_seconds"] = self.timings.get(f"{part}_seconds", 0.0) + seconds

    def measures(self) -> dict[str, float]:
        if self.network is None:
            return self.timings
        network = self.network
        return self.timings | {
            "train_seconds": network.train_seconds,
            "train_steps": network.train_steps,
        }
