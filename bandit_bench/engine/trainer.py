"""Algorithm 2 and its variants: one loop over any network, loss, optimiser and choice of rounds."""

from typing import Any

import numpy as np

from bandit_bench.engine.blocks import are_sparse
from bandit_bench.engine.history import History
from bandit_bench.engine.losses import Loss
from bandit_bench.engine.mlp import MLP
from bandit_bench.engine.optimisers import AdamW, Descent
from bandit_bench.engine.span import Span
from bandit_bench.engine.stepper import Batch, Stepper
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array
from bandit_bench.saving import Saved

_LARGEST_SPAN = 512  # rounds; beyond this the blocks themselves are the cheaper basis


def diverged(eta: float, played: int) -> BenchError:
    return BenchError(f"training diverged by round {played}: lower algo.eta (now {eta:g})")


class Trainer(Saved):
    _saved = "_initial _optimiser"

    def __init__(
        self, optimiser: AdamW | Descent, loss: Loss, history: History, restart: float, fixed: int
    ) -> None:
        """`fixed` is the size of the batch if every step of a training sees the same one, or 0."""
        self._network = network = optimiser.network
        self._history, self._eta, self._restart = history, optimiser.eta, restart
        self._initial = network.weights * restart if restart else None
        self._optimiser, self._stepper = optimiser, Stepper(optimiser, loss)
        self._blocks = network.shape.blocks if isinstance(network, MLP) else 1
        self._span: Span | None = None
        if self._blocks > 1 and isinstance(optimiser, Descent) and 0 < fixed <= _LARGEST_SPAN:
            self._span = Span(optimiser, fixed, loss)

    def train(
        self, rows: Array, targets: Array, steps: int, noise: float, rng: np.random.Generator
    ) -> int:
        """Fits `targets`, one for each round of the history. Returns the steps taken.

        `rows` has the rounds that each step sees, or one row if all see the same. Each step
        starts by adding normal `noise` to the weights.
        """
        network, history, backend = self._network, self._history, self._network.backend
        if self._initial is not None:
            network.weights *= 1 - self._restart
            network.weights += self._initial
        bounds: Any = [None] * len(rows)
        if isinstance(network, MLP) and self._blocks > 1:
            network.sparse = backend.xp is np and are_sparse(history.inputs[rows[0]])
            # Each arm's rounds go together, to be multiplied by its block alone.
            order = np.argsort(history.arms[rows], axis=1, kind="stable")
            rows = np.take_along_axis(rows, order, axis=1)
            counts = np.zeros((len(rows), self._blocks + 1), np.int64)
            np.add.at(counts, (np.arange(len(rows))[:, None], history.arms[rows] + 1), 1)
            bounds = counts.cumsum(axis=1)

        inputs, readouts = history.on_device()
        indices, wanted = backend.put_indices(rows), backend.put(targets[rows])

        def batch(step: int) -> Batch:
            if noise:
                network.weights += backend.put(
                    noise * rng.standard_normal(network.size, np.float32)
                )
            chosen = indices[step % len(rows)]
            x = backend.rows(inputs, chosen).reshape(-1, inputs.shape[-1])
            return (
                x,
                backend.rows(readouts, chosen),
                wanted[step % len(rows)],
                bounds[step % len(rows)],
            )

        with np.errstate(all="ignore"), network.training():
            if len(rows) > 1 or noise:
                taken, loss = self._stepper.run(batch, steps)
            elif self._span and rows.shape[1] == self._span.length:
                taken, loss = self._span.run(history.inputs[rows[0]], batch(0), steps)
            else:
                same = batch(0)
                taken, loss = self._stepper.run(lambda _: same, steps)
        # Adam's steps are bounded, so its weights can be ruined and still finite.
        if not loss <= 1e4 * rows.shape[1] * (1 + float(np.abs(targets).max()) ** 2):
            raise diverged(self._eta, history.count)
        return taken
