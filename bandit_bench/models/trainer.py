"""Algorithm 2 and its variants: one loop over any network, loss, optimiser and choice of rounds."""

from collections.abc import Sequence

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.models.history import History, draw_batches
from bandit_bench.models.losses import Loss, squared_error
from bandit_bench.models.mlp import MLP
from bandit_bench.models.optimisers import AdamW, Descent, Trainable
from bandit_bench.models.span import Span
from bandit_bench.models.spec import NetworkSpec
from bandit_bench.models.stepper import Batch, Stepper
from bandit_bench.problem import Array

_LARGEST_SPAN = 512  # rounds; beyond this the blocks themselves are the cheaper basis


def diverged(eta: float, played: int) -> BenchError:
    return BenchError(f"training diverged by round {played}: lower algo.eta (now {eta:g})")


class Trainer:
    def __init__(
        self,
        network: Trainable,
        spec: NetworkSpec,
        history: History,
        rng: np.random.Generator,
        arms: int,
        loss: Loss = squared_error,
    ) -> None:
        self._network, self._spec, self._history = network, spec, history
        self._backend, self._rng = network.backend, rng
        self._initial = network.weights * spec.restart if spec.restart else None
        adaptive = spec.optimiser == "adamw"
        optimiser = AdamW(network, spec, spec.decay(arms)) if adaptive else Descent(network, spec)
        self._stepper = Stepper(network, optimiser, loss)
        self._blocks = network.shape.blocks if isinstance(network, MLP) else 1
        self._span: Span | None = None
        fixed = spec.replay == "epoch" and spec.H != "auto" and not adaptive
        if fixed and isinstance(network, MLP) and network.shape.blocks > 1:
            length = spec.epoch_length(0)
            self._span = Span(network, spec, length, loss) if length <= _LARGEST_SPAN else None

    def train(self, targets: Array, epoch_length: int, steps: int) -> int:
        """Fits `targets`, one for each round of the history. Returns the steps taken."""
        network, history, backend = self._network, self._history, self._backend
        if self._initial is not None:
            network.weights *= 1 - self._spec.restart
            network.weights += self._initial
        rows = draw_batches(self._spec, history.count, epoch_length, steps, self._rng)
        bounds: list[Sequence[int]] = [()] * len(rows)
        if self._blocks > 1:  # each arm's rounds together, to be multiplied by its block alone
            order = np.argsort(history.arms[rows], axis=1, kind="stable")
            rows = np.take_along_axis(rows, order, axis=1)
            edges = np.arange(self._blocks + 1)
            bounds = [np.searchsorted(arms, edges).tolist() for arms in history.arms[rows]]

        inputs, readouts = history.on_device()
        indices, wanted = backend.put_indices(rows), backend.put(targets[rows])

        def batch(step: int) -> Batch:
            chosen = indices[step]
            x = backend.rows(inputs, chosen).reshape(-1, inputs.shape[-1])
            return x, backend.rows(readouts, chosen), wanted[step], bounds[step]

        with np.errstate(all="ignore"):
            if self._spec.in_batches:
                taken, loss = self._stepper.run(batch, steps)
            elif self._span and rows.shape[1] == self._span.length:
                taken, loss = self._span.run(history.inputs[rows[0]], batch(0), steps)
            else:
                same = batch(0)
                taken, loss = self._stepper.run(lambda _: same, steps)
        # Adam's steps are bounded, so its weights can be ruined and still finite.
        if not loss <= 1e4 * rows.shape[1] * (1 + float(np.abs(targets).max()) ** 2):
            raise diverged(self._spec.eta, history.count)
        return taken
