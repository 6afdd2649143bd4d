"""gᵀZ⁻¹g/m, with g the gradient in all the weights, Z₀ = λI and Z += ggᵀ/m."""

import numpy as np

from bandit_bench.models.compiled import compiled
from bandit_bench.models.mlp import MLP, Factor
from bandit_bench.models.network import Network
from bandit_bench.models.ridge import Ridge
from bandit_bench.problem import Array


def gradient_uncertainty(network: Network, lam: float, covariance: str) -> "Diagonal | Full":
    assert isinstance(network.core, MLP)
    kind = Diagonal if covariance == "diagonal" else Full
    return kind(network.core, network.problem.arms, lam)


class Diagonal:
    """A layer's gradient is x ⊗ δ, so Σg²/Z over it is (x²)ᵀ(1/Z)(δ²): no gradient is formed.

    The division by m undoes the √m in equation 2.4, so it applies only to networks that have it.
    """

    def __init__(self, mlp: MLP, arms: int, lam: float) -> None:
        shape = mlp.shape
        self.block = int(np.clip(2**18 // (arms * max(shape.sizes[1:])), 1, 256))
        self._scale = 1 / shape.gain**2
        self._flat = np.full((2, mlp.size), [[lam], [1 / lam]], mlp.backend.dtype)  # Z and 1/Z
        self._z, self._inverse = [], []  # a layer's is (1 or K blocks, inputs, outputs)
        for index, (span, columns) in enumerate(zip(shape.spans, shape.sizes[1:], strict=True)):
            z, inverse = self._flat[:, span]
            blocks = shape.blocks if index == 0 else 1
            self._z.append(z.reshape(blocks, -1, columns))
            self._inverse.append(inverse.reshape(blocks, -1, columns))
        self._variance = np.zeros(arms)

    def prepare(self, factors: list[Factor]) -> None:
        self._layers = [
            (*squares, z, inverse)
            for squares, z, inverse in zip(
                self._squares(factors), self._z, self._inverse, strict=True
            )
        ]

    def variance(self, row: int) -> Array:
        self._variance.fill(0)
        for inputs, deltas, _, inverse in self._layers:
            _add_variance(row, inputs, deltas, inverse, self._variance)
        return self._variance

    def update(self, row: int, arm: int) -> None:
        for layer in self._layers:
            _add_gradient(row, arm, *layer)

    def assess(self, factors: list[Factor]) -> Array:
        """The variances of many rounds, (n, K), with no update between them."""
        total = np.zeros(factors[0].deltas.shape[:2])
        for (inputs, deltas), inverse in zip(self._squares(factors), self._inverse, strict=True):
            if len(inverse) > 1:
                weighted = (inputs[:, 0] @ inverse).swapaxes(0, 1)
            else:
                weighted = inputs.reshape(-1, inputs.shape[-1]) @ inverse[0]
                weighted = weighted.reshape(*inputs.shape[:2], -1)
            total += np.einsum("...j,...j->...", weighted, deltas)
        return total

    def add(self, gradient: Array) -> None:
        """The update for a gradient that has been formed anyway."""
        _add_squares(gradient, gradient.dtype.type(self._scale), *self._flat)

    def _squares(self, factors: list[Factor]) -> list[tuple[Array, Array]]:
        return [
            (np.square(f.inputs, order="C") * self._scale, np.square(f.deltas, order="C"))
            for f in factors
        ]


class Full:
    """The whole matrix: ridge regression's A, with g/√m as the features."""

    def __init__(self, mlp: MLP, arms: int, lam: float) -> None:
        advice = "Use algo.covariance=diagonal, or lower algo.m and algo.k."
        self._ridge = Ridge(arms, mlp.size, lam, shared=True, advice=advice)
        self._gain = mlp.shape.gain
        self.block = self._ridge.block

    def prepare(self, factors: list[Factor]) -> None:
        self._ridge.prepare(self._gradients(factors))

    def variance(self, row: int) -> Array:
        return self._ridge.predict(row)[1]

    def update(self, row: int, arm: int) -> None:
        self._ridge.update(row, arm, 0.0)

    def assess(self, factors: list[Factor]) -> Array:
        return self._ridge.assess(self._gradients(factors))[1]

    def add(self, gradient: Array) -> None:
        self._ridge.prepare(gradient[None, None] / self._gain)
        self._ridge.update(0, 0, 0.0)

    def _gradients(self, factors: list[Factor]) -> Array:
        parts = []
        for inputs, deltas, blocked in factors:
            n, arms, _ = deltas.shape
            outer = inputs[..., :, None] * deltas[..., None, :]
            if blocked:
                outer = np.einsum("ab,naij->nabij", np.eye(arms), outer)
            parts.append(outer.reshape(n, arms, -1))
        return np.concatenate(parts, axis=-1, dtype=np.float64) / self._gain


@compiled
def _add_variance(row: int, inputs: Array, deltas: Array, inverse: Array, total: Array) -> None:
    copies, blocks = inputs.shape[1], len(inverse)
    weighted = np.empty(inverse.shape[2], inverse.dtype)
    for arm in range(len(total)):
        if arm < max(copies, blocks):  # otherwise the arms share this product
            np.dot(inputs[row, min(arm, copies - 1)], inverse[min(arm, blocks - 1)], weighted)
        part = weighted.dtype.type(0)
        for j in range(len(weighted)):
            part += weighted[j] * deltas[row, arm, j]
        total[arm] += part


@compiled
def _add_gradient(
    row: int, arm: int, inputs: Array, deltas: Array, z: Array, inverse: Array
) -> None:
    x, delta = inputs[row, min(arm, inputs.shape[1] - 1)], deltas[row, arm]
    block, one = min(arm, len(z) - 1), z.dtype.type(1)
    for i in range(len(x)):
        if x[i] != 0:  # half of a ReLU layer, and most of an image
            square, sums, inverses = x[i], z[block, i], inverse[block, i]
            for j in range(len(delta)):
                sums[j] += square * delta[j]
                inverses[j] = one / sums[j]


@compiled
def _add_squares(gradient: Array, scale: float, z: Array, inverse: Array) -> None:
    one = z.dtype.type(1)
    for i in range(len(z)):
        z[i] += scale * gradient[i] * gradient[i]
        inverse[i] = one / z[i]
