"""Equation 2.4 and Algorithm 2, as one would first write them."""

import copy
import itertools
from time import perf_counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bandit_bench.algorithms.plain.base import PlainPolicy
from bandit_bench.interface import Array


class ReluNetwork(nn.Module):
    def __init__(self, sizes: list[int], spec: Any, rng: np.random.Generator) -> None:
        super().__init__()
        bias, dtype = spec.init == "he", getattr(torch, spec.dtype)
        self.depth, self.gain = spec.L, 1.0 if bias else spec.m**0.5
        self.layers = nn.ModuleList()

        def normal(rows: int, columns: int, variance: float) -> Tensor:
            return torch.from_numpy(
                rng.standard_normal((rows, columns), np.float32) * variance**0.5
            )

        for depth, (rows, columns) in enumerate(itertools.pairwise(sizes), start=1):
            if bias or depth > spec.L:
                W = normal(rows, columns, (0.5 if bias else 1) / rows)
            elif spec.init == "paper":
                W = normal(rows, columns, 2 / spec.m)
            elif depth < spec.L:
                W = torch.kron(torch.eye(2), normal(rows // 2, columns // 2, 4 / spec.m))
            else:
                W = torch.kron(torch.tensor([[1], [-1]]), normal(rows // 2, columns, 2 / spec.m))
            self.layers.append(layer := nn.Linear(rows, columns, bias=bias, dtype=dtype))
            layer.weight.data.copy_(W.T)
            if bias:
                nn.init.zeros_(layer.bias)

    def phi(self, x: Tensor) -> Tensor:
        for index in range(self.depth):
            x = torch.relu(self.layers[index](x))
        return self.gain * x

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.layers[-1](self.phi(x))
        return output


class PlainNetwork:
    def __init__(self, policy: PlainPolicy, output: bool = True) -> None:
        self.problem, self.spec = problem, spec = policy.problem, policy.settings
        self.rng, self.totals, self.output = policy.rng, policy.totals, output
        self.totals.update(train_seconds=0.0, train_steps=0)
        self.heads = spec.layout == "heads" and not problem.per_arm
        self.blocks = spec.layout == "blocks" and not problem.per_arm
        self.onehot = spec.layout == "onehot" and not problem.per_arm
        self.dtype, self.device = getattr(torch, spec.dtype), spec.device
        inputs = (
            problem.features * (problem.arms if self.blocks else 1) + problem.arms * self.onehot
        )
        inputs *= 2 if spec.init == "symmetric" else 1
        outputs = [problem.arms if self.heads else 1] * output
        self.sizes = [inputs, *[spec.m] * (spec.L - 1), spec.k, *outputs]
        self.net = ReluNetwork(self.sizes, spec, self.rng).to(spec.device)
        self.start = copy.deepcopy(self.net)  # w⁰
        self.acting = copy.deepcopy(self.net) if spec.optimiser == "adamw" else self.net
        self.optimiser = self._optimiser()

        self.x = torch.zeros(problem.rounds, inputs, dtype=self.dtype, device=spec.device)
        self.thetas = self.x.new_zeros(problem.rounds, spec.k + (spec.init == "he"))
        self.arms, self.rewards = np.zeros(problem.rounds, np.int64), np.zeros(problem.rounds)
        self.t = self.epoch_began = 0
        self.centre, self.unit = (0.5, 1.0) if spec.rescale else (0.0, 1.0)

    def inputs(self, context: Array) -> Tensor:
        """The K feature vectors of line 4."""
        x = torch.tensor(context, dtype=self.dtype, device=self.device)
        if self.blocks:
            x = torch.block_diag(*[x] * self.problem.arms)
        else:
            x = x.expand(self.problem.arms, -1)
        if self.onehot:
            x = torch.cat([x, torch.eye(len(x)).to(x)], dim=1)
        return torch.cat([x, x], dim=1) / 2**0.5 if self.spec.init == "symmetric" else x

    def phi(self, x: Tensor, net: ReluNetwork | None = None) -> Tensor:
        phi = (net or self.acting).phi(x)
        return nn.functional.pad(phi, (0, 1), value=1.0) if self.spec.init == "he" else phi

    def f(self, x: Tensor, arms: Array, net: ReluNetwork | None = None) -> Tensor:
        outputs: Tensor = (net or self.acting)(x)
        return outputs[np.arange(len(x)), arms] if self.heads else outputs[:, 0]

    def targets(self) -> Tensor:
        return self.x.new_tensor((self.rewards[: self.t] - self.centre) / self.unit)

    def epoch_length(self, t: int) -> int:
        return max(10, int(t / 25)) if self.spec.H == "auto" else int(self.spec.H)

    def record(self, x: Tensor, arm: int, reward: float, theta: Tensor | None = None) -> bool:
        """Stores a round and, at the end of an epoch, trains. Returns whether it did."""
        self.x[self.t], self.arms[self.t], self.rewards[self.t] = x, arm, reward
        if theta is not None:
            self.thetas[self.t] = theta
        self.t += 1
        length = self.t - self.epoch_began
        if length < self.epoch_length(self.epoch_began) or self.t == self.problem.rounds:
            return False
        self.epoch_began = self.t
        steps = max(14, int(length / 5)) if self.spec.steps == "auto" else self.spec.steps
        if self.t < self.spec.start or not steps:
            return False
        began = perf_counter()
        self._train(length, steps)
        self.totals["train_seconds"] += perf_counter() - began
        return True

    def _batches(self, epoch_length: int, steps: int) -> Array:
        spec, t = self.spec, self.t
        size = self.epoch_length(0) if spec.batch == "H" else spec.batch
        if spec.replay == "sample":
            return np.asarray(self.rng.integers(t, size=(steps, size)))
        if spec.replay == "shuffle":
            passes = [self.rng.permutation(t) for _ in range(steps * size // t)]
            rest = self.rng.choice(t, steps * size % t, replace=False)
            return np.concatenate([*passes, rest]).reshape(steps, size)
        return np.arange(t)[None, -epoch_length if spec.replay == "epoch" else 0 :]

    def _rescale(self) -> None:
        rewards = self.rewards[: self.t]
        high, low = rewards[rewards > rewards.mean()], rewards[rewards <= rewards.mean()]
        top, bottom = (high.mean(), low.mean()) if len(high) and len(low) else (0.0, 0.0)
        if top == bottom:  # they are all the same
            bottom = 0.0 if rewards[0] == 1 else rewards[0]
            top = bottom + 1
        self.centre, self.unit = (top + bottom) / 2, top - bottom

    def _optimiser(self) -> torch.optim.Optimizer:
        spec = self.spec
        if spec.optimiser == "descent":
            return torch.optim.SGD(self.net.parameters(), lr=spec.eta)
        return torch.optim.Adam(self.net.parameters(), spec.eta, betas=(0.5, 0.99))

    def _rates(self) -> list[Tensor]:
        """For each parameter, a factor for Adam's step."""
        rates = [
            torch.full_like(parameter, min(1.0, 100 / width))
            for layer, width in zip(self.net.layers, [1, *self.sizes[1:]], strict=False)
            for parameter in layer.parameters()
        ]
        if self.spec.relevance:
            sizes = next(self.acting.parameters()).data.norm(dim=0)  # one for each input
            rates[0][:] = (sizes / sizes.square().mean().sqrt()).clamp(0.1, 4)
        return rates

    def _adamw_step(self, rates: list[Tensor]) -> None:
        spec, weights = self.spec, [w.data for w in self.net.parameters()]
        before = [w.clone() for w in weights]
        self.optimiser.step()
        youth, decay = min(1, 4000 / self.t), spec.weight_decay
        decay = youth * (0.5 + 4 / self.problem.arms) if decay == "auto" else decay
        for w, old, rate, mean in zip(
            weights, before, rates, self.acting.parameters(), strict=True
        ):
            w.copy_((1 - spec.eta * decay) * old + rate * (w - old))
            mean.data.lerp_(w, 0.03 * youth if spec.average == "auto" else 1 - spec.average)

    def _train(self, epoch_length: int, steps: int) -> None:
        spec = self.spec
        if spec.restart:
            for w, start in zip(self.net.parameters(), self.start.parameters(), strict=True):
                w.data.lerp_(start.data, spec.restart)
        if spec.rescale:
            self._rescale()
        batches = self._batches(epoch_length, steps)
        targets, previous = self.targets(), float("inf")
        rates = self._rates() if spec.optimiser == "adamw" else []
        for step in range(steps):
            if step < len(batches):
                rows = batches[step]
                x, arms, wanted = self.x[rows], self.arms[rows], targets[rows]
            if self.output:
                predictions = self.f(x, arms, self.net)
            else:
                predictions = (self.thetas[rows] * self.phi(x, self.net)).sum(dim=1)
            loss = ((predictions - wanted) ** 2).sum()  # equation 3.3
            loss = loss / len(wanted) if spec.loss == "mean" else loss
            if abs(loss.item() - previous) < spec.tolerance:
                break
            previous = loss.item()
            self.optimiser.zero_grad()
            loss.backward()
            if spec.optimiser == "adamw":
                self._adamw_step(rates)
            else:
                self.optimiser.step()
            self.totals["train_steps"] += 1
