"""gᵀZ⁻¹g/m, with g the gradient in all the weights, Z₀ = λI and Z += ggᵀ/m."""

from functools import cached_property
from typing import Any

import numpy as np

from bandit_bench.engine.compiled import compiled
from bandit_bench.engine.copying import Copyable
from bandit_bench.engine.mlp import MLP, Factor
from bandit_bench.engine.ridge import Regression
from bandit_bench.interface import Array, Problem
from bandit_bench.saving import Saved


class Diagonal(Copyable, Saved):
    """A layer's gradient is x ⊗ δ, so Σg²/Z over it is (x²)ᵀ(1/Z)(δ²): no gradient is formed.

    Z only grows, so the variances at the start of a block are ceilings for the rest of it. Where
    those decide a round, Z is not read, and the updates wait to be made in one matrix product.

    The division by m undoes the √m in equation 2.4, so it applies only to networks that have it.
    """

    _saved = "_flat"

    def __init__(self, mlp: MLP, problem: Problem, lam: float) -> None:
        self._shape = shape = mlp.shape
        self.block = int(np.clip(2**18 // (problem.arms * max(shape.sizes[1:])), 1, 256))
        self._scale = 1 / shape.gain**2
        self._flat = np.full((2, mlp.size), [[lam], [1 / lam]], mlp.backend.dtype)  # Z and 1/Z
        self._prepared: list[tuple[Array, Array]] = []
        self._expected: list[tuple[Array, Array]] = []
        self._waiting: list[tuple[int, int]] = []  # the rows and arms of updates
        self._waiting_expected: list[tuple[int, int]] = []

    @cached_property
    def _layers(self) -> list[tuple[Array, Array]]:
        """Each layer's Z and 1/Z, as (1 or K blocks, inputs, outputs)."""
        shape, layers = self._shape, []
        for index, (span, columns) in enumerate(zip(shape.spans, shape.sizes[1:], strict=True)):
            z, inverse = self._flat[:, span].reshape(2, 1 if index else shape.blocks, -1, columns)
            layers.append((z, inverse))
        return layers

    def prepare(self, factors: list[Factor]) -> None:
        self._flush()
        self._prepared = self._squares(factors)
        self._ceilings: Array | None = None

    def ceiling(self, row: int) -> Array:
        """No less than each arm's variance, and cheap."""
        if self._ceilings is None:
            self._ceilings = self._variances(self._prepared, slice(None))
        return self._ceilings[row]  # type: ignore[no-any-return]

    def variance(self, row: int) -> Array:
        self._flush()
        return self._variances(self._prepared, slice(row, row + 1))[0]  # type: ignore[no-any-return]

    def update(self, row: int, arm: int) -> None:
        self._waiting.append((row, arm))

    def expect(self, factors: list[Factor], arms: Array) -> None:
        """Takes rounds that have been played, with the gradient of that arm alone."""
        self._flush()
        self._expected = self._squares(factors)

    def update_expected(self, row: int, arm: int) -> None:
        self._waiting_expected.append((row, arm))

    def assess(self, factors: list[Factor]) -> Array:
        """The variances of many rounds, (n, K), with no update between them."""
        self._flush()
        return self._variances(self._squares(factors), slice(None))

    def add(self, gradient: Array, spans: list[slice]) -> None:
        """The update for a gradient that has been formed anyway, and is 0 outside these spans."""
        for span in spans:
            _add_squares(gradient[span], gradient.dtype.type(self._scale), *self._flat[:, span])

    def state(self) -> dict[str, Any]:
        self._flush()
        return super().state()

    def _variances(self, squares: list[tuple[Array, Array]], rows: slice) -> Array:
        total = np.zeros(squares[0][1][rows].shape[:2])
        for (inputs, deltas), (_, inverse) in zip(squares, self._layers, strict=True):
            _add_variances(inputs[rows], deltas[rows], inverse, total)
        return total

    def _flush(self) -> None:
        for waiting, layers in (
            (self._waiting, self._prepared),
            (self._waiting_expected, self._expected),
        ):
            if waiting:
                updates = np.array(waiting)
                waiting.clear()
                for squares, (z, inverse) in zip(layers, self._layers, strict=True):
                    _add_gradients(updates, *squares, z, inverse)

    def _squares(self, factors: list[Factor]) -> list[tuple[Array, Array]]:
        return [
            (np.square(f.inputs, order="C") * self._scale, np.square(f.deltas, order="C"))
            for f in factors
        ]


class Full(Saved):
    """The whole matrix: ridge regression's A, with g/√m as the features."""

    _saved = "_ridge"

    def __init__(self, mlp: MLP, problem: Problem, lam: float) -> None:
        advice = "Use algo.covariance=diagonal, or lower algo.m and algo.k."
        self._ridge = Regression(problem, mlp.size, lam, shared=True, advice=advice)
        self._gain, self._arms = mlp.shape.gain, problem.arms
        self.block = self._ridge.block

    def prepare(self, factors: list[Factor]) -> None:
        self._ridge.prepare(self._gradients(factors))

    def variance(self, row: int) -> Array:
        return np.asarray(self._ridge.predict(row)[1])

    ceiling = variance

    def update(self, row: int, arm: int) -> None:
        self._ridge.update(row, arm, 0.0)

    def expect(self, factors: list[Factor], arms: Array) -> None:
        self._ridge.expect(self._gradients(factors, arms[:, None])[:, 0], arms)

    def update_expected(self, row: int, arm: int) -> None:
        self._ridge.update_expected(row, arm, 0.0)

    def assess(self, factors: list[Factor]) -> Array:
        return self._ridge.assess(self._gradients(factors))[1]

    def add(self, gradient: Array, spans: list[slice]) -> None:
        features = np.zeros((1, 1, len(gradient)))
        for span in spans:
            features[..., span] = gradient[span] / self._gain
        self._ridge.prepare(features)
        self._ridge.update(0, 0, 0.0)

    def _gradients(self, factors: list[Factor], arms: Array | None = None) -> Array:
        blocks = np.eye(self._arms)[np.arange(self._arms) if arms is None else arms]
        parts = []
        for inputs, deltas, blocked in factors:
            outer = inputs[..., :, None] * deltas[..., None, :]
            if blocked:
                outer = blocks[..., None, None] * outer[:, :, None]
            parts.append(outer.reshape(*deltas.shape[:2], -1))
        return np.concatenate(parts, axis=-1, dtype=np.float64) / self._gain


@compiled
def _add_variances(inputs: Array, deltas: Array, inverse: Array, total: Array) -> None:
    n, copies, width = inputs.shape
    arms = deltas.shape[1]
    for block in range(len(inverse)):
        weighted = _product(inputs.reshape(n * copies, width), inverse[block])
        for row in range(n):
            for arm in range(block, block + 1 if len(inverse) > 1 else arms):
                left, right = weighted[row * copies + min(arm, copies - 1)], deltas[row, arm]
                part = weighted.dtype.type(0)
                for j in range(len(left)):
                    part += left[j] * right[j]
                total[row, arm] += part


@compiled
def _product(left: Array, right: Array) -> Array:
    """BLAS is quicker at one row if it is told so."""
    return np.asarray(np.dot(left[0], right).reshape(1, -1) if len(left) == 1 else left @ right)


@compiled
def _add_gradients(updates: Array, inputs: Array, deltas: Array, z: Array, inverse: Array) -> None:
    one = z.dtype.type(1)
    for block in range(len(z)):
        mine = updates[updates[:, 1] == block] if len(z) > 1 else updates
        if not len(mine):
            continue
        x = np.empty((len(mine), z.shape[1]), z.dtype)
        delta = np.empty((len(mine), z.shape[2]), z.dtype)
        for index, (row, arm) in enumerate(mine):
            x[index] = inputs[row, min(arm, inputs.shape[1] - 1)]
            delta[index] = deltas[row, min(arm, deltas.shape[1] - 1)]
        added, sums, inverses = np.dot(x.T, delta).ravel(), z[block].ravel(), inverse[block].ravel()
        for i in range(len(added)):
            sums[i] += added[i]
            inverses[i] = one / sums[i]


@compiled
def _add_squares(gradient: Array, scale: float, z: Array, inverse: Array) -> None:
    one = z.dtype.type(1)
    for i in range(len(z)):
        z[i] += scale * gradient[i] * gradient[i]
        inverse[i] = one / z[i]
