"""Equation 2.4 and Algorithm 2, as one would first write them."""

import copy
from time import perf_counter

import numpy as np
import torch
from torch import Tensor, nn

from bandit_bench.models.history import draw_batches, reward_scale
from bandit_bench.models.initial import initial_weights
from bandit_bench.models.optimisers import AdamW
from bandit_bench.models.spec import NetworkSpec
from bandit_bench.problem import Array, Problem


class ReluNetwork(nn.Module):
    def __init__(self, matrices: list[Array], spec: NetworkSpec) -> None:
        super().__init__()
        bias, dtype = spec.init == "he", getattr(torch, spec.dtype)
        self.depth, self.gain = spec.L, 1.0 if bias else spec.m**0.5
        self.layers = nn.ModuleList()
        for matrix in matrices:
            layer = nn.Linear(len(matrix), matrix.shape[1], bias=bias, dtype=dtype)
            layer.weight.data.copy_(torch.from_numpy(matrix.T))
            if bias:
                nn.init.zeros_(layer.bias)
            self.layers.append(layer)

    def phi(self, x: Tensor) -> Tensor:
        for index in range(self.depth):
            x = torch.relu(self.layers[index](x))
        return self.gain * x

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.layers[-1](self.phi(x))
        return output


class PlainNetwork:
    def __init__(
        self, problem: Problem, spec: NetworkSpec, rng: np.random.Generator, output: bool = True
    ) -> None:
        self.problem, self.spec, self.output = problem, spec, output
        self.heads = spec.layout == "heads" and not problem.per_arm
        self.blocks = not self.heads and not problem.per_arm
        self.dtype, self.device = getattr(torch, spec.dtype), spec.device
        inputs = problem.features * (problem.arms if self.blocks else 1)
        inputs *= 2 if spec.init == "symmetric" else 1
        outputs = (problem.arms if self.heads else 1) * output
        self.net = ReluNetwork(initial_weights(spec, inputs, outputs, rng), spec).to(spec.device)
        self.start = copy.deepcopy(self.net)  # w⁰
        self.acting = copy.deepcopy(self.net) if spec.optimiser == "adamw" else self.net
        self.optimiser = self._optimiser()
        self.rng = rng

        self.x = torch.zeros(problem.rounds, inputs, dtype=self.dtype, device=spec.device)
        self.thetas = self.x.new_zeros(problem.rounds, spec.k + (spec.init == "he"))
        self.arms, self.rewards = np.zeros(problem.rounds, np.int64), np.zeros(problem.rounds)
        self.t = self.epoch_began = 0
        self.centre, self.unit = (0.5, 1.0) if spec.rescale else (0.0, 1.0)
        self.train_seconds, self.train_steps = 0.0, 0

    def inputs(self, context: Array) -> Tensor:
        """The K feature vectors of line 4."""
        x = torch.tensor(context, dtype=self.dtype, device=self.device)
        if self.blocks:
            x = torch.block_diag(*[x] * self.problem.arms)
        elif self.heads:
            x = x.expand(self.problem.arms, -1)
        return torch.cat([x, x], dim=1) / 2**0.5 if self.spec.init == "symmetric" else x

    def phi(self, x: Tensor, net: ReluNetwork | None = None) -> Tensor:
        phi = (net or self.acting).phi(x)
        return nn.functional.pad(phi, (0, 1), value=1.0) if self.spec.init == "he" else phi

    def f(self, x: Tensor, arms: Array, net: ReluNetwork | None = None) -> Tensor:
        outputs: Tensor = (net or self.acting)(x)
        return outputs[np.arange(len(x)), arms] if self.heads else outputs[:, 0]

    def targets(self) -> Tensor:
        return self.x.new_tensor((self.rewards[: self.t] - self.centre) / self.unit)

    def record(self, x: Tensor, arm: int, reward: float, theta: Tensor | None = None) -> bool:
        """Stores a round and, at the end of an epoch, trains. Returns whether it did."""
        self.x[self.t], self.arms[self.t], self.rewards[self.t] = x, arm, reward
        if theta is not None:
            self.thetas[self.t] = theta
        self.t += 1
        length = self.t - self.epoch_began
        if length < self.spec.epoch_length(self.epoch_began) or self.t == self.problem.rounds:
            return False
        self.epoch_began = self.t
        if steps := self.spec.steps_after(self.t, length):
            began = perf_counter()
            self._train(length, steps)
            self.train_seconds += perf_counter() - began
        return steps > 0

    def _optimiser(self) -> torch.optim.Optimizer:
        spec = self.spec
        if spec.optimiser == "descent":
            return torch.optim.SGD(self.net.parameters(), lr=spec.eta)
        return torch.optim.Adam(self.net.parameters(), spec.eta, betas=AdamW.MEMORY)

    def _paces(self) -> list[Tensor]:
        """For each parameter, a factor for Adam's step."""
        paces = [
            torch.full_like(parameter, min(1.0, 100 / width))
            for layer, width in zip(self.net.layers, [1, *self.spec.widths], strict=False)
            for parameter in layer.parameters()
        ]
        if self.spec.relevance:
            sizes = next(self.acting.parameters()).data.norm(dim=0)  # one for each input
            paces[0][:] = (sizes / sizes.square().mean().sqrt()).clamp(0.1, 4)
        return paces

    def _adamw_step(self, paces: list[Tensor]) -> None:
        spec, weights = self.spec, [w.data for w in self.net.parameters()]
        before = [w.clone() for w in weights]
        self.optimiser.step()
        kept = 1 - spec.eta * spec.decay(self.problem.arms)
        for w, old, pace, mean in zip(
            weights, before, paces, self.acting.parameters(), strict=True
        ):
            w.copy_(kept * old + pace * (w - old))
            mean.data.lerp_(w, 1 - spec.average)

    def _train(self, epoch_length: int, steps: int) -> None:
        spec = self.spec
        if spec.restart:
            for w, start in zip(self.net.parameters(), self.start.parameters(), strict=True):
                w.data.lerp_(start.data, spec.restart)
        if spec.rescale:
            self.centre, self.unit = reward_scale(self.rewards[: self.t])
        batches = draw_batches(spec, self.t, epoch_length, steps, self.rng)
        targets, previous = self.targets(), float("inf")
        paces = self._paces() if spec.optimiser == "adamw" else []
        for step in range(steps):
            if step < len(batches):
                rows = batches[step]
                x, arms, wanted = self.x[rows], self.arms[rows], targets[rows]
            if self.output:
                predictions = self.f(x, arms, self.net)
            else:
                predictions = (self.thetas[rows] * self.phi(x, self.net)).sum(dim=1)
            loss = ((predictions - wanted) ** 2).sum()  # equation 3.3
            if abs(loss.item() - previous) < spec.tolerance:
                break
            previous = loss.item()
            self.optimiser.zero_grad()
            loss.backward()
            if spec.optimiser == "adamw":
                self._adamw_step(paces)
            else:
                self.optimiser.step()
            self.train_steps += 1
