"""Online ridge regression: A = λI + Σφφᵀ, b = Σrφ and θ = A⁻¹b, for one head or one an arm.

Reading every head's A⁻¹ in every round is bound by memory. So a block of rounds is multiplied
by A⁻¹ in one matrix product, and the updates inside the block stay as rank-one terms:
A⁻¹ = P − Σuuᵀ. The result is exact, and a block of one round is ordinary Sherman-Morrison.
"""

from collections.abc import Iterable

import numpy as np

from bandit_bench.machine import require_memory
from bandit_bench.models.compiled import compiled
from bandit_bench.models.inverses import Separate, Stacked
from bandit_bench.problem import Array, Problem

_WIDE = 256  # features; from here on, heads are held separately


class Ridge:
    """Features are (rounds, 1 or K, D): shared by the arms, or each arm's own."""

    def __init__(
        self, problem: Problem, dimension: int, lam: float, shared: bool, advice: str
    ) -> None:
        """With `shared`, one θ serves all the arms. `advice` says how to make D smaller."""
        arms, heads = problem.arms, 1 if shared else problem.arms
        self.shared = shared
        self.block = int(np.clip(dimension // 3, 16 if shared else 64, 256))
        separate = dimension >= _WIDE and not shared
        rows = (2 * heads + 2) * dimension  # of D numbers
        rows = min(rows, 8 * problem.rounds) if separate else rows + 2 * arms * self.block
        require_memory(
            8 * dimension * rows, f"covariances of {heads} × {dimension:,}² numbers", advice
        )

        self.theta = np.zeros((heads, dimension))
        self.counts = np.zeros(heads)
        self.residuals = np.zeros(heads)  # Σr² − θᵀb
        self._inverses = (Separate if separate else Stacked)(heads, dimension, lam)
        self._b = np.zeros((heads, dimension))
        self._solved_at = np.zeros(heads)
        self._pending = 0
        self._u, self._phi = np.zeros((2, self.block, dimension))
        self._owners = np.zeros(self.block, np.int64)
        self._mean, self._variance = np.zeros(arms), np.zeros(arms)

    def prepare(self, features: Array) -> None:
        """Takes the features of the next rounds, at most `block` of them."""
        if self._pending + len(features) > self.block:
            self._flush()
        self._features = np.ascontiguousarray(features, np.float64)
        self._variances = self._inverses.prepare(self._features, self.theta)

    def predict(self, row: int) -> tuple[Array, Array]:
        """θᵀφ and φᵀA⁻¹φ for each arm of a prepared round. The next call overwrites them."""
        _predict(
            row, self._features, self._variances, self.theta,
            self._u, self._owners, self._pending, self._mean, self._variance,
        )  # fmt: skip
        return self._mean, self._variance

    def covariance(self, row: int) -> Array:
        """φₐᵀA⁻¹φ_b for each pair of arms, where they share one θ."""
        assert isinstance(self._inverses, Stacked)
        features = self._features[row]
        projected = features @ self._u[: self._pending].T
        return np.asarray(self._inverses.solved[row] @ features.T - projected @ projected.T)

    def update(self, row: int, arm: int, reward: float) -> None:
        _update(
            row, arm, reward, self._features, self._inverses.gain(row, arm), self.theta, self._b,
            self._u, self._phi, self._owners, self._pending, self.counts, self.residuals,
        )  # fmt: skip
        self._pending += 1

    def assess(self, features: Array) -> tuple[Array, Array]:
        """The means and variances of many rounds, (n, K) each, with no update between them."""
        self._flush()
        features = np.asarray(features, np.float64)
        return self.means(features), np.maximum(self._inverses.variances(features), 0)

    def means(self, features: Array) -> Array:
        if features.shape[1] == 1:
            return np.asarray(features[:, 0] @ self.theta.T)
        return np.asarray(np.vecdot(self.theta, features))

    def rebuild(self, chunks: Iterable[tuple[int, Array, Array]]) -> None:
        """Forgets everything, and adds these."""
        for total in (self.theta, self._b, self.counts, self.residuals):
            total[...] = 0
        self._inverses.clear()
        self._pending = 0
        self._solved_at[...] = -1
        self.add(chunks)

    def add(self, chunks: Iterable[tuple[int, Array, Array]]) -> None:
        """Adds chunks of (arm, features (n, D), rewards) and solves afresh."""
        self._flush()
        squares = self.residuals + np.vecdot(self.theta, self._b)
        for arm, features, rewards in chunks:
            head = 0 if self.shared else arm
            self._inverses.accumulate(head, features)
            self._b[head] += rewards @ features
            self.counts[head] += len(rewards)
            squares[head] += rewards @ rewards
        self._solve(self.counts != self._solved_at)
        self.residuals[:] = np.maximum(squares - np.vecdot(self.theta, self._b), 0)

    def _flush(self) -> None:
        self._inverses.fold(self._u, self._phi, self._owners[: self._pending])
        self._pending = 0
        # Rounding builds up in P and θ. This interval keeps the cure cheaper than the updates.
        self._solve(self.counts - self._solved_at >= max(1000, 8 * self.theta.shape[1]))

    def _solve(self, stale: Array) -> None:
        for head in stale.nonzero()[0].tolist():
            self.theta[head] = self._inverses.solve(head, self._b[head])
            self._solved_at[head] = self.counts[head]


@compiled
def _dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def _predict(
    row: int, features: Array, prepared: Array, theta: Array,
    u: Array, owners: Array, pending: int, mean: Array, variance: Array,
) -> None:  # fmt: skip
    arms, last_head, last_copy = len(mean), len(theta) - 1, features.shape[1] - 1
    for arm in range(arms):
        mean[arm] = _dot(theta[min(arm, last_head)], features[row, min(arm, last_copy)])
        variance[arm] = prepared[row, arm]
    for j in range(pending):
        for arm in range(owners[j], owners[j] + 1 if last_head else arms):
            variance[arm] -= _dot(u[j], features[row, min(arm, last_copy)]) ** 2
    for arm in range(arms):
        if variance[arm] < 0:
            variance[arm] = 0


@compiled
def _update(
    row: int, arm: int, reward: float, features: Array, solved: Array, theta: Array, b: Array,
    u: Array, phis: Array, owners: Array, pending: int, counts: Array, residuals: Array,
) -> None:  # fmt: skip
    head, phi = min(arm, len(theta) - 1), features[row, min(arm, features.shape[1] - 1)]
    gain = u[pending]  # A⁻¹φ
    for i in range(len(phi)):
        gain[i] = solved[i]
    for j in range(pending):
        if owners[j] == head:
            overlap = _dot(u[j], phi)
            for i in range(len(phi)):
                gain[i] -= overlap * u[j, i]
    shrink = 1 / (1 + max(_dot(gain, phi), 0.0))
    error, root = reward - _dot(theta[head], phi), np.sqrt(shrink)
    for i in range(len(phi)):
        theta[head, i] += gain[i] * (error * shrink)
        b[head, i] += reward * phi[i]
        phis[pending, i] = phi[i]
        gain[i] *= root
    owners[pending] = head
    counts[head] += 1
    residuals[head] += error * error * shrink
