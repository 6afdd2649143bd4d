"""The steps of one training."""

from collections.abc import Callable, Sequence

from bandit_bench.models.backend import Tensor
from bandit_bench.models.losses import Loss
from bandit_bench.models.optimisers import AdamW, Descent, Trainable

Batch = tuple[Tensor, Tensor, Tensor, Sequence[int]]  # inputs, readouts, targets, arms' bounds


class Stepper:
    """Forward, backward, update. Nothing in the loop waits for the device."""

    def __init__(self, network: Trainable, optimiser: AdamW | Descent, loss: Loss) -> None:
        backend = network.backend
        worst = backend.zeros(1)

        def step(
            inputs: Tensor,
            readouts: Tensor,
            targets: Tensor,
            coefficients: Tensor,
            bounds: Sequence[int] = (),
        ) -> None:
            value, delta = loss(backend.xp, network.forward(inputs, bounds), readouts, targets)
            network.backward(delta)
            optimiser.step(value, coefficients)
            backend.xp.maximum(worst, value, out=worst)

        self._optimiser, self._worst, self._step = optimiser, worst, step
        self._replay = backend.repeated(step) if network.capturable else None

    def run(self, batch: Callable[[int], Batch], steps: int) -> tuple[int, float]:
        """Returns the steps taken and the largest loss on the way."""
        self._worst[...] = 0
        for index, coefficients in enumerate(self._optimiser.begin(steps)):
            inputs, readouts, targets, bounds = batch(index)
            if self._replay:
                self._replay(inputs, readouts, targets, coefficients)
            else:
                self._step(inputs, readouts, targets, coefficients, bounds)
            if self._optimiser.stopped():
                break
        return self._optimiser.end(), float(self._worst[0])
