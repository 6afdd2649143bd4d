"""The steps of one training."""

from collections.abc import Callable
from functools import cached_property

from bandit_bench.engine.backend import Step, Tensor
from bandit_bench.engine.copying import Copyable
from bandit_bench.engine.losses import Loss
from bandit_bench.engine.optimisers import AdamW, Descent
from bandit_bench.interface import Array

Batch = tuple[Tensor, Tensor, Tensor, Array | None]  # inputs, readouts, targets, arms' bounds


class Stepper(Copyable):
    """Forward, backward, update. A step does not wait for the device."""

    def __init__(self, optimiser: AdamW | Descent, loss: Loss) -> None:
        self._network, self._optimiser, self._loss = optimiser.network, optimiser, loss
        self._last = self._network.backend.zeros(1)  # a replayed step can return nothing

    def run(self, batch: Callable[[int], Batch], steps: int) -> tuple[int, float]:
        """Returns the steps taken and the largest loss on the way."""
        losses = self._network.backend.zeros(steps)
        for index, coefficients in enumerate(self._optimiser.begin(steps)):
            inputs, readouts, targets, bounds = batch(index)
            if self._network.capturable:
                self._replay(inputs, readouts, targets, coefficients)
            else:
                self._step(inputs, readouts, targets, coefficients, bounds)
            losses[index] = self._last[0]
            if self._optimiser.stopped(index + 1):
                break
        return self._optimiser.end(), float(losses.max())

    @cached_property
    def _replay(self) -> Step:
        return self._network.backend.repeated(self._step)

    def _step(
        self,
        x: Tensor,
        readouts: Tensor,
        targets: Tensor,
        rates: Tensor,
        bounds: Array | None = None,
    ) -> None:
        network, xp = self._network, self._network.backend.xp
        value, delta = self._loss(xp, network.forward(x, bounds), readouts, targets)
        self._optimiser.step(value, delta, rates)
        self._last[0] = value
