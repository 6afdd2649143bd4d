"""NeuralUCB, NeuralTS, ε-greedy and SquareCB."""

from time import perf_counter

import numpy as np
import torch
from torch import Tensor

from bandit_bench.algorithms.plain.base import PlainPolicy
from bandit_bench.algorithms.plain.network import PlainNetwork
from bandit_bench.interface import Array


class _OnNetwork(PlainPolicy):
    def begin(self) -> None:
        self.network = PlainNetwork(self)

    def choose(self, f: Array) -> int:
        raise NotImplementedError

    def predict(self) -> Array:
        with torch.no_grad():
            return np.array(self.network.f(self.x, np.arange(self.problem.arms)).tolist())

    def select(self, context: Array) -> int:
        self.x = self.network.inputs(context)
        f, forced = self.predict(), self.forced()
        return self.choose(f) if forced is None else forced

    def update(self, context: Array, arm: int, reward: float) -> None:
        self.count(arm, reward)
        self.network.record(self.x[arm], arm, reward)


class NeuralGreedy(_OnNetwork):
    def choose(self, f: Array) -> int:
        explores = self.settings.epsilon > 0 and self.rng.random() < self.settings.epsilon
        return int(self.rng.integers(len(f))) if explores else self.argmax(f)


class SquareCB(_OnNetwork):
    def choose(self, f: Array) -> int:
        best = self.argmax(f)
        chances = 1 / (
            len(f) + self.settings.gamma * np.sqrt(len(f) * (self.t + 1)) * (f[best] - f)
        )
        chances[best] = 0
        arm = int(np.searchsorted(np.cumsum(chances), self.rng.random(), side="right"))
        return arm if arm < len(f) else best


def gradient(network: PlainNetwork, x: Tensor, arm: int) -> tuple[Tensor, Tensor]:
    """f and g/√m for one arm."""
    f = network.f(x[None], np.array([arm]))[0]
    parts = torch.autograd.grad(f, list(network.acting.parameters()))
    return f.detach(), torch.cat([part.flatten() for part in parts]) / network.acting.gain


class NeuralUCB(_OnNetwork):
    def begin(self) -> None:
        super().begin()
        self.full = self.settings.covariance == "full"
        weights = torch.nn.utils.parameters_to_vector(self.network.net.parameters()).detach()
        self.Z = torch.full_like(weights, self.settings.lam)
        self.Z = torch.diag(self.Z.double()) if self.full else self.Z

    def predict(self) -> Array:
        began = perf_counter()
        f, self.g = zip(*(gradient(self.network, x, a) for a, x in enumerate(self.x)), strict=True)
        self.totals["gradient_seconds"] += perf_counter() - began
        began = perf_counter()
        if self.full:
            inverse = torch.linalg.inv(self.Z)
            variances = [g.double() @ inverse @ g.double() for g in self.g]
        else:
            variances = [(g * g / self.Z).sum() for g in self.g]
        self.widths = np.sqrt(torch.stack(variances).tolist())
        self.totals["inverse_seconds"] += perf_counter() - began
        return np.array(torch.stack(f).tolist())

    def choose(self, f: Array) -> int:
        return self.argmax(f + self.settings.alpha * self.widths)

    def update(self, context: Array, arm: int, reward: float) -> None:
        g = self.g[arm]
        self.Z += torch.outer(g, g) if self.full else g * g
        super().update(context, arm, reward)


class NeuralTS(NeuralUCB):
    def choose(self, f: Array) -> int:
        return self.argmax(f + self.settings.alpha * self.widths * self.rng.standard_normal(len(f)))
