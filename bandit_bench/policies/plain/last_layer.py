"""Neural-LinUCB (Algorithm 1) and Neural-Linear."""

import math
from time import perf_counter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bandit_bench.models.spec import NetworkSpec, Warmup
from bandit_bench.policies.plain.base import PlainPolicy
from bandit_bench.policies.plain.network import PlainNetwork
from bandit_bench.policies.plain.ridge import PlainRidge
from bandit_bench.problem import Array, Problem


class NeuralLinUCB(PlainPolicy):
    network: PlainNetwork

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        *,
        lam: float,
        alpha: Any,
        warmup: Warmup,
        readout: str = "learned",
        rebuild: bool = True,
        nu: float = 1.0,
        delta: float = 0.1,
        M: float = 1.0,
        **network: Any,
    ) -> None:
        super().__init__(problem, rng, warmup)
        self.lam, self.alpha, self.rebuild, self.theorem = lam, alpha, rebuild, (nu, delta, M)
        self.network = PlainNetwork(problem, NetworkSpec(**network), rng, readout == "learned")
        self.d = self.network.thetas.shape[1]
        self.ridge = self.empty_ridge()
        self.theta_0 = torch.from_numpy(rng.normal(0, self.d**-0.5, self.d))

    def empty_ridge(self) -> PlainRidge:
        return PlainRidge(self.problem.arms, self.d, self.lam, shared=not self.network.heads)

    def scores(self, phi: Tensor) -> Tensor:
        alpha = self.alpha
        if alpha == "theorem":
            (nu, delta, M), t, d = self.theorem, self.t + 1, self.ridge.b.numel()
            HK = self.network.spec.epoch_length(t) * self.problem.arms
            inside = d * math.log(1 + t * math.log(HK) / self.lam) + math.log(1 / delta)
            alpha = nu * math.sqrt(2 * inside) + math.sqrt(self.lam) * M
        means = self.ridge.means(phi) if self.t else phi @ self.theta_0
        return torch.as_tensor(means + alpha * self.ridge.widths(phi))

    @torch.no_grad()
    def select(self, context: Array) -> int:
        self.x = self.network.inputs(context)
        self.phi = self.network.phi(self.x).cpu().double()
        began = perf_counter()
        self.ridge.solve()  # the paper counts the inverse as part of arm selection
        self.add_time("inverse", perf_counter() - began)
        forced = self.forced()
        return self.argmax(self.scores(self.phi)) if forced is None else forced

    def update(self, context: Array, arm: int, reward: float) -> None:
        network, ridge = self.network, self.ridge
        self.t += 1
        target = self.phi.new_tensor([(reward - network.centre) / network.unit])
        theta = None
        if not network.output:  # θₜ, from the inverse at hand, so that none is taken twice
            head, phi = ridge.head(arm), self.phi[arm]
            gain = ridge.inverse[head] @ phi
            theta = ridge.theta[head] + gain * (target - ridge.theta[head] @ phi) / (1 + gain @ phi)
        ridge.add(arm, self.phi[[arm]], target)
        if network.record(self.x[arm], arm, reward, theta) and self.rebuild:
            self.ridge = self.empty_ridge()
            with torch.no_grad():
                past = network.phi(network.x[: self.t]).cpu().double()
            targets = torch.from_numpy((network.rewards[: self.t] - network.centre) / network.unit)
            for each in range(self.problem.arms):
                rows = torch.from_numpy(network.arms[: self.t] == each)
                self.ridge.add(each, past[rows], targets[rows])


class NeuralLinear(NeuralLinUCB):
    def __init__(
        self, problem: Problem, rng: np.random.Generator, *, a0: float, b0: float, **params: Any
    ) -> None:
        super().__init__(problem, rng, **params)
        self.a0, self.b0 = a0, b0

    def empty_ridge(self) -> PlainRidge:
        return PlainRidge(self.problem.arms, self.d, self.lam, shared=self.problem.per_arm)

    def scores(self, phi: Tensor) -> Tensor:
        ridge = self.ridge
        a = self.a0 + ridge.n / 2
        b = self.b0 + (ridge.squares - (ridge.theta * ridge.b).sum(dim=1).numpy()) / 2
        sigma = torch.from_numpy(np.sqrt(b / self.rng.standard_gamma(a)))
        return ridge.sample(phi, self.alpha * sigma, self.rng)
