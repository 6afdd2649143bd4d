"""Ridge regression on φ = x ⊗ z, the products of a context's d features with an item's e.

No φ is formed for an arm that is not learned from. For one context, θ and A⁻¹ shrink to e weights
and their e × e covariance, and those give every item's mean and variance.
"""

from collections.abc import Iterable

import numpy as np

from bandit_bench.engine import rounds
from bandit_bench.engine.inverses import Stacked
from bandit_bench.engine.ridge import Regression, Size
from bandit_bench.interface import Array, Problem

_CHUNK = 1024  # rows of φ formed at once


class Products(Regression):
    """It takes the contexts' features where `Regression` takes φ."""

    _inverses: Stacked

    _saved = "_items"

    def __init__(self, problem: Problem, features: int, lam: float, window: int | None) -> None:
        assert problem.items is not None
        items = np.pad(problem.items.astype(np.float64), [(0, 0), (0, 1)], constant_values=1)
        # Ridge regression is the same in any orthonormal basis, so the items' span is enough.
        left, sizes, _ = np.linalg.svd(items, full_matrices=False)
        self._items = np.ascontiguousarray((left * sizes)[:, sizes > 1e-6 * sizes[0]])
        self._shape: tuple[int, int] = features, self._items.shape[1]
        advice = "Use fewer columns in data.items, or data.encoding=standard."
        super().__init__(problem, features * self._shape[1], lam, True, advice, window)

    def _block(self, arms: int, dimension: int) -> int:
        fitting = max(16, 2**24 // (self._shape[1] * dimension))
        return min(super()._block(arms, dimension), 128, fitting)

    def _prepared_rows(self, arms: int) -> int:
        return self._shape[1] * self.block

    def _constant(self) -> Array:
        weights = np.zeros(self._shape)
        weights[-1] = self._items.sum(axis=0) / np.square(self._items).sum(axis=0)
        return weights.ravel()

    def _multiply(self) -> None:
        self._gains, self._covariances = self._contracted(self.features[:, 0])

    def _contracted(self, x: Array) -> tuple[Array, Array]:
        """P(x ⊗ I), (n, e, D), and (x ⊗ I)ᵀP(x ⊗ I), (n, e, e)."""
        d, e = self._shape
        gains = (x @ self._inverses.p.reshape(d, -1)).reshape(len(x), e, d * e)
        return gains, (x[:, None, None] @ gains.reshape(len(x), e, d, e))[:, :, 0]

    def _covariance(self, row: int) -> Array:
        if self._stale:
            self.prepare(self.features)
        u, signs = self._rank_one_terms()
        projected = self.features[row, 0] @ u.reshape(len(u), *self._shape)
        return np.asarray(self._covariances[row] - (signs * projected.T) @ projected)

    def best(self, row: int, alpha: float, draws: Array | None) -> int:
        spread = self._items @ self._covariance(row)
        self._moments[0] = self.means(self.features[row : row + 1])
        self._moments[1] = np.maximum(np.einsum("ke,ke->k", spread, self._items), 0)
        return rounds.best(self._moments[0], self._moments[1], alpha, draws, -1.0)

    def draws(self, row: int, rng: np.random.Generator, size: Size) -> Array:
        return self._draws_through(self._items, self._covariance(row), row, rng, size)

    def update(self, row: int, arm: int, reward: float) -> float:
        if self._stale or self._pending == len(self._owners):
            self.prepare(self.features)
        phi = np.outer(self.features[row, 0], self._items[arm])
        reward, error = self._step(phi, arm, reward, self._items[arm] @ self._gains[row], self.kind)
        if self._window:
            self._slide(arm, reward)
        return error

    def expect(self, features: Array, arms: Array) -> None:
        super().expect(self._products(features, arms), arms)

    def assess(self, features: Array) -> tuple[Array, Array]:
        self._flush()
        blocks = np.split(features[:, 0], range(self.block, len(features), self.block))
        spreads = (self._items @ self._contracted(x.astype(np.float64))[1] for x in blocks)
        variances = np.vstack([np.einsum("nke,ke->nk", each, self._items) for each in spreads])
        return self.means(features), np.maximum(variances, 0)

    def means(self, features: Array) -> Array:
        return np.asarray(features[:, 0] @ self.theta.reshape(self._shape) @ self._items.T)

    def add(self, chunks: Iterable[tuple[int, Array, Array]]) -> None:
        """The arms' chunks are joined, since each pass over A should carry many rows."""
        columns = zip(*((np.full(len(r), arm), x, r) for arm, x, r in chunks), strict=True)
        arms, x, rewards = map(np.concatenate, columns)
        parts = (slice(start, start + _CHUNK) for start in range(0, len(arms), _CHUNK))
        super().add((0, self._products(x[rows], arms[rows]), rewards[rows]) for rows in parts)

    def _products(self, x: Array, arms: Array) -> Array:
        return np.asarray(x[:, :, None] * self._items[arms, None]).reshape(len(x), -1)
