"""Algorithm 2 and its variants: one loop over any network, loss, optimiser and choice of rounds."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.models.backend import Tensor
from bandit_bench.models.history import History, draw_batches
from bandit_bench.models.mlp import MLP
from bandit_bench.models.optimisers import AdamW, Descent, Trainable
from bandit_bench.models.spec import NetworkSpec
from bandit_bench.problem import Array

# (array library, last layer, readouts, targets) -> the loss, and its derivative in the last layer
Loss = Callable[[Any, Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]

_LARGEST_SPAN = 512  # rounds; beyond this the blocks themselves are the cheaper basis


def squared_error(
    xp: Any, outputs: Tensor, readouts: Tensor, targets: Tensor
) -> tuple[Tensor, Tensor]:
    """Equation 3.3."""
    errors = xp.einsum("ij,ij->i", outputs, readouts) - targets
    return errors @ errors, readouts * (errors + errors)[:, None]


def cross_entropy(
    xp: Any, outputs: Tensor, readouts: Tensor, targets: Tensor
) -> tuple[Tensor, Tensor]:
    """For imitating a log: the readouts mark the logged arms, and the rewards play no part."""
    logits = outputs.reshape(readouts.shape)
    odds = xp.exp(logits - xp.amax(logits, 1)[:, None])
    chances = odds / odds.sum(1)[:, None]
    loss = -xp.log((chances * readouts).sum(1) + 1e-30).sum()
    return loss, (chances - readouts).reshape(outputs.shape)


def diverged(spec_eta: float, played: int) -> BenchError:
    return BenchError(f"training diverged by round {played}: lower algo.eta (now {spec_eta:g})")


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
        self._stepper = _Stepper(network, optimiser, loss)
        self._blocks = network.shape.blocks if isinstance(network, MLP) else 1
        self._span: _Span | None = None
        fixed = spec.replay == "epoch" and spec.H != "auto" and not adaptive
        if fixed and isinstance(network, MLP) and network.shape.blocks > 1:
            length = spec.epoch_length(0)
            self._span = _Span(network, spec, length, loss) if length <= _LARGEST_SPAN else None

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

        def batch(step: int) -> _Batch:
            chosen = indices[step]
            x = inputs[chosen].reshape(-1, inputs.shape[-1])
            return x, readouts[chosen], wanted[step], bounds[step]

        with np.errstate(all="ignore"):
            if self._spec.replay == "sample":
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


_Batch = tuple[Tensor, Tensor, Tensor, Sequence[int]]  # inputs, readouts, targets, arms' bounds


class _Stepper:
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

    def run(self, batch: Callable[[int], _Batch], steps: int) -> tuple[int, float]:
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


class _Span:
    """Descent on a fixed batch, with the first layer cut down to the span of that batch.

    The first layer's gradient lies in the span of the inputs. In an orthonormal basis of that
    span, descent takes the very same steps on at most H inputs, instead of K·d.
    """

    def __init__(self, network: MLP, spec: NetworkSpec, length: int, loss: Loss) -> None:
        self.length, self._full = length, network
        sizes = [min(length, network.shape.sizes[0]), *network.shape.sizes[1:]]
        shape = dataclasses.replace(network.shape, sizes=sizes, blocks=1)
        self._small = MLP(shape, network.backend)
        self._stepper = _Stepper(self._small, Descent(self._small, spec), loss)

    def run(self, contexts: Array, batch: _Batch, steps: int) -> tuple[int, float]:
        full, small, put = self._full, self._small, self._full.backend.put
        _, readouts, targets, bounds = batch
        blocks = full.layers[0].weights.reshape(full.shape.blocks, contexts.shape[1], -1)
        reduced = small.layers[0].weights
        reduced[...] = 0
        coordinates = np.zeros((len(contexts), len(reduced)))
        bases, used = [], 0
        for arm in range(len(blocks)):
            rows = slice(bounds[arm], bounds[arm + 1])
            q, r = np.linalg.qr(contexts[rows].T.astype(np.float64))
            span, basis = slice(used, used + len(r)), put(q)
            coordinates[rows, span] = r.T
            reduced[span] = basis.T @ blocks[arm]
            bases.append((span, basis))
            used = span.stop

        before = reduced * 1
        rest = small.size - reduced.shape[0] * reduced.shape[1]  # the other layers, and any bias
        small.weights[small.size - rest :] = full.weights[full.size - rest :]
        same = put(coordinates), readouts, targets, ()
        result = self._stepper.run(lambda _: same, steps)
        full.weights[full.size - rest :] = small.weights[small.size - rest :]
        for block, (span, basis) in zip(blocks, bases, strict=True):
            block += basis @ (reduced[span] - before[span])
        return result
