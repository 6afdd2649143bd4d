"""LinUCB and linear Thompson sampling."""

import numpy as np
import torch
from torch import Tensor

from bandit_bench.models.spec import Warmup
from bandit_bench.policies.plain.base import PlainPolicy
from bandit_bench.policies.plain.ridge import PlainRidge
from bandit_bench.problem import Array, Problem


class LinUCB(PlainPolicy):
    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float,
        alpha: float,
        intercept: bool,
        warmup: Warmup,
    ) -> None:
        super().__init__(problem, rng, warmup)
        self.alpha, self.intercept = alpha, intercept
        self.ridge = PlainRidge(problem.arms, problem.features + intercept, lam, problem.per_arm)

    def scores(self, x: Tensor) -> Tensor:
        return self.ridge.means(x) + self.alpha * self.ridge.widths(x)

    def select(self, context: Array) -> int:
        x = torch.tensor(context, dtype=torch.float64).expand(self.problem.arms, -1)
        self.x = torch.nn.functional.pad(x, (0, int(self.intercept)), value=1.0)
        self.ridge.solve()
        forced = self.forced()
        return self.argmax(self.scores(self.x)) if forced is None else forced

    def update(self, context: Array, arm: int, reward: float) -> None:
        self.t += 1
        self.ridge.add(arm, self.x[[arm]], self.x.new_tensor([reward]))


class LinTS(LinUCB):
    def scores(self, x: Tensor) -> Tensor:
        return self.ridge.sample(x, self.alpha, self.rng)
