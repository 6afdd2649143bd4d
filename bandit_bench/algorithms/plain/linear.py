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
        self.low, self.high, self.unit = 0.0, 1.0, 1.0

    def scores(self, x: Tensor) -> Tensor:
        return self.ridge.means(x) + float(self.settings.alpha * self.unit) * self.ridge.widths(x)

    def select(self, context: Array) -> int:
        x = torch.tensor(context, dtype=torch.float64).expand(self.problem.arms, -1)
        self.x = torch.nn.functional.pad(x, (0, int(self.settings.intercept)), value=1.0)
        self.ridge.solve()
        forced = self.forced()
        return self.argmax(self.scores(self.x)) if forced is None else forced

    def update(self, context: Array, arm: int, reward: float) -> None:
        self.count(arm, reward)
        self.ridge.add(arm, self.x[[arm]], self.x.new_tensor([reward]))
        if self.settings.rescale and self.rewards.keys() != {1}:
            low = min(self.low, reward) if len(self.rewards) > 2 else min(self.rewards)
            if self.settings.intercept and low != self.low:
                self.ridge.move_prior(low - self.low)
            high = max(self.high, reward) if len(self.rewards) > 2 else max(self.rewards)
            self.low, self.high, self.unit = low, high, high - low or 1.0


class LinTS(LinUCB):
    def scores(self, x: Tensor) -> Tensor:
        return self.ridge.sample(x, self.settings.alpha * self.unit, self.rng)
