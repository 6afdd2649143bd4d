"""Online ridge regression: A = λI + Σφφᵀ, b = Σrφ and θ = A⁻¹b, for one head or one an arm.

Reading every head's A⁻¹ in every round is bound by memory. So a block of rounds is multiplied
by A⁻¹ in one matrix product, and the updates inside the block stay as rank-one terms:
A⁻¹ = P − Σuuᵀ. The result is exact, and a block of one round is ordinary Sherman-Morrison.
"""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import blas, lapack

from bandit_bench.errors import BenchError
from bandit_bench.machine import require_memory
from bandit_bench.models.compiled import compiled
from bandit_bench.problem import Array


class Ridge:
    """Features are (rounds, 1 or K, D): shared by the arms, or each arm's own."""

    def __init__(self, arms: int, dimension: int, lam: float, shared: bool, advice: str) -> None:
        """With `shared`, one θ serves all the arms. `advice` says how to make D smaller."""
        heads = 1 if shared else arms
        self.lam, self.shared = lam, shared
        self.block = int(np.clip(dimension // 3, 16 if shared else 64, 256))
        size = 8 * dimension * ((2 * heads + 2) * dimension + 2 * arms * self.block)
        require_memory(size, f"covariances of {heads} × {dimension:,}² numbers", advice)

        self.theta = np.zeros((heads, dimension))
        self.counts = np.zeros(heads)
        self.residuals = np.zeros(heads)  # Σr² − θᵀb
        self._a = np.zeros((heads, dimension, dimension))  # Σφφᵀ; only the lower triangle is read
        self._b = np.zeros((heads, dimension))
        self._p = np.zeros((heads, dimension, dimension))
        self._p[:, range(dimension), range(dimension)] = 1 / lam
        self._factorised_at = np.zeros(heads)
        self._pending = 0
        self._u, self._phi = np.zeros((2, self.block, dimension))
        self._owners = np.zeros(self.block, np.int64)
        self._mean, self._variance = np.zeros(arms), np.zeros(arms)

    def prepare(self, features: Array) -> None:
        """Takes the features of the next rounds, at most `block` of them."""
        if self._pending + len(features) > self.block:
            self._flush()
        self._features = np.ascontiguousarray(features, np.float64)
        self._solved = self._solve(self._features)

    def predict(self, row: int) -> tuple[Array, Array]:
        """θᵀφ and φᵀA⁻¹φ for each arm of a prepared round. The next call overwrites them."""
        _predict(
            row, self._features, self._solved, self.theta,
            self._u, self._owners, self._pending, self._mean, self._variance,
        )  # fmt: skip
        return self._mean, self._variance

    def covariance(self, row: int) -> Array:
        """φₐᵀA⁻¹φ_b for each pair of arms, where they share one θ."""
        features = self._features[row]
        projected = features @ self._u[: self._pending].T
        return np.asarray(self._solved[row] @ features.T - projected @ projected.T)

    def update(self, row: int, arm: int, reward: float) -> None:
        _update(
            row, arm, reward, self._features, self._solved, self.theta, self._b,
            self._u, self._phi, self._owners, self._pending, self.counts, self.residuals,
        )  # fmt: skip
        self._pending += 1

    def assess(self, features: Array) -> tuple[Array, Array]:
        """The means and variances of many rounds, (n, K) each, with no update between them."""
        self._flush()
        features = np.asarray(features, np.float64)
        variances = np.einsum("...d,...d->...", self._solve(features), features)
        return self.means(features), np.maximum(variances, 0)

    def means(self, features: Array) -> Array:
        return np.asarray(np.einsum("...d,...d->...", self.theta, features))

    def rebuild(self, chunks: Iterable[tuple[int, Array, Array]]) -> None:
        """Forgets everything, and adds these."""
        for total in (self._a, self._b, self.counts, self.residuals):
            total[...] = 0
        self._pending = 0
        self.theta[...] = 0
        self._factorised_at[...] = -1
        self.add(chunks)

    def add(self, chunks: Iterable[tuple[int, Array, Array]]) -> None:
        """Adds chunks of (arm, features (n, D), rewards) and solves afresh."""
        self._flush()
        squares = self.residuals + np.einsum("hd,hd->h", self.theta, self._b)
        for arm, features, rewards in chunks:
            head = 0 if self.shared else arm
            self._accumulate(head, features)
            self._b[head] += rewards @ features
            self.counts[head] += len(rewards)
            squares[head] += rewards @ rewards
        for head in np.flatnonzero(self.counts != self._factorised_at).tolist():
            self._factorise(head)
        self.residuals[:] = np.maximum(squares - np.einsum("hd,hd->h", self.theta, self._b), 0)

    def _solve(self, features: Array) -> Array:
        """Pφ for each round and arm, (n, K, D)."""
        n, copies, dimension = features.shape
        if self.shared or copies == 1:
            product = features.reshape(-1, dimension) @ self._p.reshape(-1, dimension).T
            return product.reshape(n, -1, dimension)
        return np.ascontiguousarray((features.swapaxes(0, 1) @ self._p).swapaxes(0, 1))

    def _flush(self) -> None:
        _fold(self._p, self._a, self._u, self._phi, self._owners[: self._pending])
        self._pending = 0
        # Rounding builds up in P and θ. This interval keeps the cure cheaper than the updates.
        stale = self.counts - self._factorised_at >= max(1000, 8 * self.theta.shape[1])
        for head in stale.nonzero()[0]:
            self._factorise(int(head))

    def _accumulate(self, head: int, features: Array) -> None:
        blas.dsyrk(1.0, features.T, beta=1.0, c=self._a[head].T, overwrite_c=True)

    def _factorise(self, head: int) -> None:
        matrix = self._a[head].T.copy(order="F")
        matrix[np.diag_indices_from(matrix)] += self.lam
        factor, failed = lapack.dpotrf(matrix, overwrite_a=True)
        if failed:
            raise BenchError(
                f"the ridge matrix is singular at this scale: raise algo.lam (now {self.lam:g})"
            )
        self.theta[head] = lapack.dpotrs(factor, self._b[head])[0]
        root = lapack.dtrtri(factor, overwrite_c=True)[0]
        np.matmul(root, root.T, out=self._p[head])
        self._factorised_at[head] = self.counts[head]


@compiled
def _dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@compiled
def _predict(
    row: int, features: Array, solved: Array, theta: Array,
    u: Array, owners: Array, pending: int, mean: Array, variance: Array,
) -> None:  # fmt: skip
    arms, last_head, last_copy = len(mean), len(theta) - 1, features.shape[1] - 1
    for arm in range(arms):
        phi = features[row, min(arm, last_copy)]
        mean[arm] = _dot(theta[min(arm, last_head)], phi)
        variance[arm] = _dot(solved[row, arm], phi)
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
        gain[i] = solved[row, arm, i]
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


@compiled
def _fold(p: Array, a: Array, u: Array, phis: Array, owners: Array) -> None:
    """Moves the pending terms into P and A."""
    for head in range(len(p)):
        mine = np.flatnonzero(owners == head)
        if len(mine):
            _add_gram(p[head], u[mine], -1.0)
            _add_gram(a[head], phis[mine], 1.0)


@compiled
def _add_gram(total: Array, rows: Array, sign: float) -> None:
    # In strips, so that the product is still in the cache when it is added.
    columns = np.ascontiguousarray(rows.T)
    for start in range(0, len(total), 64):
        strip = columns[start : start + 64] @ rows
        for i in range(len(strip)):
            for j in range(strip.shape[1]):
                total[start + i, j] += sign * strip[i, j]
