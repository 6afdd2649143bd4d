"""A faster way to the same steps, for block inputs and a fixed batch."""

import dataclasses

import numpy as np

from bandit_bench.engine.losses import Loss
from bandit_bench.engine.mlp import MLP
from bandit_bench.engine.optimisers import Descent
from bandit_bench.engine.stepper import Batch, Stepper
from bandit_bench.interface import Array


class Span:
    """Descent on a fixed batch, with the first layer cut down to the span of that batch.

    The first layer's gradient lies in the span of the inputs. In an orthonormal basis of that
    span, descent takes the very same steps on at most H inputs, instead of K·d.
    """

    def __init__(self, descent: Descent, length: int, loss: Loss) -> None:
        network = descent.network
        self.length, self._full = length, network
        sizes = [min(length, network.shape.sizes[0]), *network.shape.sizes[1:]]
        shape = dataclasses.replace(network.shape, sizes=sizes, blocks=1)
        self._small = MLP(shape, network.backend)
        self._stepper = Stepper(Descent(self._small, descent.eta, descent.tolerance), loss)

    def run(self, contexts: Array, batch: Batch, steps: int) -> tuple[int, float]:
        full, small, put = self._full, self._small, self._full.backend.put
        _, readouts, targets, bounds = batch
        assert bounds is not None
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
        same = put(coordinates), readouts, targets, None
        result = self._stepper.run(lambda _: same, steps)
        full.weights[full.size - rest :] = small.weights[small.size - rest :]
        for block, (span, basis) in zip(blocks, bases, strict=True):
            block += basis @ (reduced[span] - before[span])
        return result
