"""NeuraLCB (Nguyen-Tang, Gupta, Nguyen and Venkatesh, ICLR 2022).

An arm's score is f − β·‖∇f‖_{Λ⁻¹}/√m.

    f, ∇f   features      Λ   uncertainty      λ   lam      ι   eta
"""

import math
from collections import deque
from collections.abc import Iterator
from time import perf_counter
from typing import Any, Literal

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.part import NonNegative, Positive
from bandit_bench.parts import LCB, Gradients, Layers, Pessimist

# The slides assume rewards in [0, 1], and far larger ones make SGD diverge. Where the first
# records' root mean square is above this, the rewards are scaled down to it.
_LARGEST_REWARDS = 5.0


class SlidesNetwork(Layers):
    """One SGD step a record, with ηₜ = ι/√t, on ½(f − r)² + (mλ/2)‖w − w⁰‖²."""

    layout, init = "blocks", "paper"
    eta: Positive = 0.01
    lam: Positive = 1e-5

    _saved = "_descent _t _paid"

    def seconds(self, problem: Problem, asked: int) -> float:
        step = 1e-4 + 100 * self.pass_seconds(problem)
        return super().seconds(problem, asked) + problem.rounds * step

    def measures(self) -> dict[str, float]:
        return {"train_seconds": self._seconds, "train_steps": self._t}

    def begin(self, problem: Problem, rng: np.random.Generator, output: bool = True) -> None:
        super().begin(problem, rng)
        self._descent = engine.anchored.AnchoredDescent(self.mlp)
        self._seconds, self._t, self._paid = 0.0, 0, False

    def fit(self, records: Records) -> bool:
        deque(self.steps(records), maxlen=0)
        return True

    def steps(self, records: Records) -> Iterator[int]:
        """Yields each record's arm before its step, with ∇f in that arm's spans of the gradient."""
        mlp, began = self.mlp, perf_counter()
        if not self._paid:  # until a record pays, the unit is unknown and makes no difference
            size = float(np.sqrt(np.mean(records.rewards**2)))
            self.unit, self._paid = max(1.0, size / _LARGEST_REWARDS), size > 0
        rewards = records.rewards / self.unit
        limit = 1e4 * (1 + np.abs(rewards).max())
        with np.errstate(all="ignore"):
            for x, arm, reward in zip(
                records.contexts, records.arms.tolist(), rewards, strict=True
            ):
                self._t += 1
                self._descent.catch_up(arm)
                f = mlp.differentiate(self.arm_inputs(x, arm), arm, arm if self.heads else 0)
                if not abs(f) < limit:
                    raise engine.trainer.diverged(self.eta, self._t)
                yield arm
                self._descent.step(
                    arm, self.eta / math.sqrt(self._t), f - reward, self.m * self.lam
                )
            for arm in range(self.blocks):
                self._descent.catch_up(arm)
        self._seconds += perf_counter() - began


class SlidesGradients(Gradients):
    features: SlidesNetwork = SlidesNetwork().fixed(trunk=None)
    lam = 1e-5

    def fit(self, records: Records) -> None:
        mlp = self.features.mlp
        for arm in self.features.steps(records):  # Λ += ggᵀ/m
            self.uncertainty.add(mlp.backend.get(mlp.gradient), mlp.shape.spans_of(arm))


class SlidesLCB(LCB):
    beta: NonNegative | Literal["auto", "theorem"] = "auto"  # type: ignore[assignment]
    S: NonNegative = 1.0

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        if self.beta != "theorem":
            yield "S", "unless algo.beta=theorem"

    def after_learning(self, records: Records, t: int) -> None:
        super().after_learning(records, t)
        if self.beta == "theorem":  # βₜ, with C₃ = 1; the slides' L counts the output layer
            net = self.model.features
            assert isinstance(net, SlidesNetwork)
            radius = (math.sqrt(2) * self.S + math.sqrt(t / net.lam)) / math.sqrt(net.m)
            self.betas[0] = radius * math.sqrt(net.lam + t * (net.L + 1))


class SlidesNeuraLCB(Pessimist):
    """The slides to the letter."""

    model = SlidesGradients()
    rule = SlidesLCB().fixed(linear=False)
    mixture = True


class TwoWidths(Gradients):
    """A diagonal Λ sees how large a gradient is, and hardly whether the log has one like it. So
    the choice of β also weighs a second width: from Λ's block for the output layer, in full."""

    lam = 1.0
    _output_block = None

    _saved = "_output_block"

    def keep_output_block(self) -> None:
        net = self.features
        self._output_block = engine.ridge.Regression(
            self.problem, net.width + net.bias, self.lam, not net.heads, "Lower algo.k."
        )

    def fit(self, records: Records) -> None:
        super().fit(records)
        if self._output_block:
            self._output_block.rebuild(self.features.past())

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        means, variances = super().assess(contexts)
        if self._output_block:
            narrow = self._output_block.assess(self.features(contexts))[1]
            variances = np.stack([variances, narrow], axis=-1)
        return means, variances


class EitherLCB(LCB):
    def begin(self, model: Any) -> None:
        super().begin(model)
        if self.beta == "auto":  # a number always means the width in all the weights
            model.keep_output_block()

    def measures(self) -> dict[str, float]:
        return super().measures() | {"output_layer_width": bool(self.betas.argmax())}


class NeuraLCB(Pessimist):
    """Trained as the tuned online networks are. The output is the last policy."""

    model = TwoWidths()
    rule = EitherLCB(linear=True)
