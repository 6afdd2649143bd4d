"""Neural-LinUCB (Algorithm 1) and Neural-Linear."""

import math
from time import perf_counter

import numpy as np
import torch
from torch import Tensor

from bandit_bench.algorithms.plain.base import PlainPolicy
from bandit_bench.algorithms.plain.blend import PlainBlend
from bandit_bench.algorithms.plain.network import PlainNetwork
from bandit_bench.algorithms.plain.ridge import PlainRidge
from bandit_bench.interface import Array


class NeuralLinUCB(PlainPolicy):
    samples_noise = False

    def begin(self) -> None:
        self.network = PlainNetwork(self, output=self.settings.readout == "learned")
        self.d = self.network.thetas.shape[1]
        self.ridge = self.empty_ridge()
        self.theta_0 = torch.from_numpy(self.rng.normal(0, self.d**-0.5, self.d))
        self.blend = PlainBlend(self, not self.samples_noise) if self.settings.linear else None

    def blended(self, means: Tensor, widths: Tensor) -> tuple[Tensor, ...]:
        if self.blend is None:
            return means, widths
        both = self.blend.blended(self.context, means.numpy(), widths.numpy())
        return tuple(map(torch.from_numpy, both))

    def empty_ridge(self) -> PlainRidge:
        return PlainRidge(self.problem.arms, self.d, self.settings.lam, not self.network.heads)

    def scores(self, phi: Tensor) -> Tensor:
        s, t, alpha = self.settings, self.t + 1, self.settings.alpha
        if alpha == "theorem":
            d, HK = self.ridge.b.numel(), self.network.epoch_length(t) * self.problem.arms
            inside = d * math.log(1 + t * math.log(HK) / s.lam) + math.log(1 / s.delta)
            alpha = s.nu * math.sqrt(2 * inside) + math.sqrt(s.lam) * s.M
        means = self.ridge.means(phi) if self.t else phi @ self.theta_0
        means, widths = self.blended(means, self.ridge.widths(phi))
        return torch.as_tensor(means + alpha * widths)

    @torch.no_grad()
    def select(self, context: Array) -> int:
        self.context, self.x = context, self.network.inputs(context)
        self.phi = self.network.phi(self.x).cpu().double()
        began = perf_counter()
        self.ridge.solve()  # the paper counts the inverse as part of arm selection
        self.totals["inverse_seconds"] += perf_counter() - began
        forced = self.forced()
        return self.argmax(self.scores(self.phi)) if forced is None else forced

    def update(self, context: Array, arm: int, reward: float) -> None:
        network, ridge = self.network, self.ridge
        self.count(arm, reward)
        target = self.phi.new_tensor([(reward - network.centre) / network.unit])
        theta, error = None, network.unit * float(target - ridge.means(self.phi)[arm])
        if not network.output:  # θₜ, from the inverse at hand, so that none is taken twice
            head, phi = ridge.head(arm), self.phi[arm]
            gain = ridge.inverse[head] @ phi
            theta = ridge.theta[head] + gain * (target - ridge.theta[head] @ phi) / (1 + gain @ phi)
        ridge.add(arm, self.phi[[arm]], target)
        if network.record(self.x[arm], arm, reward, theta) and self.settings.rebuild:
            self.ridge = self.empty_ridge()
            with torch.no_grad():
                past = network.phi(network.x[: self.t]).cpu().double()
            targets = torch.from_numpy((network.rewards[: self.t] - network.centre) / network.unit)
            for each in range(self.problem.arms):
                rows = torch.from_numpy(network.arms[: self.t] == each)
                self.ridge.add(each, past[rows], targets[rows])
        if self.blend:
            self.blend.update(context, arm, reward, error)


class NeuralLinear(NeuralLinUCB):
    samples_noise = True

    def begin(self) -> None:
        self.settings.readout, self.settings.rebuild = "learned", True
        super().begin()

    def empty_ridge(self) -> PlainRidge:
        return PlainRidge(self.problem.arms, self.d, self.settings.lam, self.problem.per_arm)

    def scores(self, phi: Tensor) -> Tensor:
        ridge = self.ridge
        a = self.settings.a0 + ridge.n / 2
        b = self.settings.b0 + (ridge.squares - (ridge.theta * ridge.b).sum(dim=1).numpy()) / 2
        sigma = torch.from_numpy(np.sqrt(b / self.rng.standard_gamma(a)))
        means, widths = self.blended(ridge.means(phi), ridge.widths(phi))
        noise = ridge.sample(phi, self.settings.alpha * sigma, self.rng) - ridge.means(phi)
        return means + noise * widths / ridge.widths(phi).clamp(min=1e-300)
