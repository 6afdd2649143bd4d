"""LinUCB and linear Thompson sampling."""

import torch
from torch import Tensor

from bandit_bench.algorithms.plain.base import PlainPolicy
from bandit_bench.algorithms.plain.ridge import PlainRidge
from bandit_bench.interface import Array


class LinUCB(PlainPolicy):
    def begin(self) -> None:
        problem, s = self.problem, self.settings
        self.ridge = PlainRidge(
            problem.arms, problem.features + s.intercept, s.lam, problem.per_arm
        )

    def scores(self, x: Tensor) -> Tensor:
        return self.ridge.means(x) + float(self.settings.alpha) * self.ridge.widths(x)

    def select(self, context: Array) -> int:
        x = torch.tensor(context, dtype=torch.float64).expand(self.problem.arms, -1)
        self.x = torch.nn.functional.pad(x, (0, int(self.settings.intercept)), value=1.0)
        self.ridge.solve()
        forced = self.forced()
        return self.argmax(self.scores(self.x)) if forced is None else forced

    def update(self, context: Array, arm: int, reward: float) -> None:
        self.t += 1
        self.ridge.add(arm, self.x[[arm]], self.x.new_tensor([reward]))


class LinTS(LinUCB):
    def scores(self, x: Tensor) -> Tensor:
        return self.ridge.sample(x, self.settings.alpha, self.rng)
