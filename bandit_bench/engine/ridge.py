"""Online ridge regression: A = λI + Σφφᵀ, b = Σrφ and θ = A⁻¹b, for one head or one an arm.

Reading every head's A⁻¹ in every round is bound by memory. So a block of rounds is multiplied
by A⁻¹ in one matrix product, and the updates inside the block stay as rank-one terms:
A⁻¹ = P − Σuuᵀ. The result is exact, and a block of one round is ordinary Sherman-Morrison.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from bandit_bench.engine import rounds
from bandit_bench.engine.compiled import for_types_of
from bandit_bench.engine.copying import Copyable
from bandit_bench.engine.inverses import Separate, Stacked
from bandit_bench.interface import Array, Problem
from bandit_bench.machine import require_memory

_WIDE = 256  # features; from here on, heads are held separately


class Regression(Copyable):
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

        self._inverses = (Separate if separate else Stacked)(heads, dimension, lam)
        # Rounding builds up in P and θ. This interval keeps the cure cheaper than the updates.
        self._solved_at, self._interval = np.zeros(heads), max(1000, 8 * dimension)
        # Each array adds to the cost of a compiled call, so those that go together are one.
        self._heads = np.zeros((heads, 2, dimension + 1))  # θ and the count; b and the residual
        self._terms = np.zeros((2, self.block, dimension))  # u and φ, of the pending updates
        self._owners, self._pending = np.zeros(self.block, np.int64), 0
        self._moments = np.zeros((2, arms))

    theta = cached_property(lambda self: self._heads[:, 0, :-1])
    counts = cached_property(lambda self: self._heads[:, 0, -1])
    _b = cached_property(lambda self: self._heads[:, 1, :-1])
    residuals = cached_property(lambda self: self._heads[:, 1, -1])  # Σr² − θᵀb

    @cached_property
    def _predict(self) -> Callable[..., int]:
        state = self._heads, self._terms, self._owners, 0, self._moments
        return for_types_of(rounds.predict, 0, self.features, self._variances, *state, 0.0, None)

    @cached_property
    def _update(self) -> Callable[..., None]:
        state = self._heads, self._terms, self._owners, 0
        return for_types_of(rounds.update, 0, 0, 0.0, self.features, self._moments[0], *state)

    def prepare(self, features: Array) -> None:
        """Takes the features of the next rounds, at most `block` of them."""
        if self._pending + len(features) > self.block:
            self._flush()
        self.features = np.ascontiguousarray(features, np.float64)
        self._variances = self._inverses.prepare(self.features, self.theta)

    def predict(self, row: int) -> Array:
        """θᵀφ and φᵀA⁻¹φ, (2, K), for a prepared round. The next call overwrites them."""
        self.best(row, 0.0, None)
        return self._moments

    def best(self, row: int, alpha: float, draws: Array | None) -> int:
        """`rounds.best` of the prediction, in the same compiled call."""
        return (self._predict if draws is None else rounds.predict)(
            row, self.features, self._variances, self._heads, self._terms, self._owners,
            self._pending, self._moments, alpha, draws,
        )  # fmt: skip

    def covariance(self, row: int) -> Array:
        """φₐᵀA⁻¹φ_b for each pair of arms, where they share one θ."""
        assert isinstance(self._inverses, Stacked)
        features = self.features[row]
        projected = features @ self._terms[0, : self._pending].T
        return np.asarray(self._inverses.gains[row] @ features.T - projected @ projected.T)

    def update(self, row: int, arm: int, reward: float) -> None:
        if self._pending == self.block:  # a prepared round was learned more than once
            self.prepare(self.features)
        self._update(
            row, arm, reward, self.features, self._inverses.gains[row, arm],
            self._heads, self._terms, self._owners, self._pending,
        )  # fmt: skip
        self._pending += 1

    def assess(self, features: Array) -> tuple[Array, Array]:
        """The means and variances of many rounds, (n, K) each, with no update between them."""
        self._flush()
        features = np.ascontiguousarray(features, np.float64)
        return self.means(features), np.maximum(self._inverses.variances(features), 0)

    def means(self, features: Array) -> Array:
        if features.shape[1] == 1:
            return np.asarray(features[:, 0] @ self.theta.T)
        return np.asarray(np.vecdot(self.theta, features))

    def rebuild(self, chunks: Iterable[tuple[int, Array, Array]]) -> None:
        """Forgets everything, and adds these."""
        self._heads[...] = 0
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
        self._inverses.fold(self._terms[0], self._terms[1], self._owners[: self._pending])
        self._pending = 0
        self._solve(self.counts - self._solved_at >= self._interval)

    def _solve(self, stale: Array) -> None:
        for head in stale.nonzero()[0].tolist():
            self.theta[head] = self._inverses.solve(head, self._b[head])
            self._solved_at[head] = self.counts[head]
