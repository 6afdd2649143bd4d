"""Online ridge regression: A = λI + Σφφᵀ, b = Σrφ and θ = A⁻¹b, for one head or one an arm.

Reading every head's A⁻¹ in every round is bound by memory. So a block of rounds is multiplied
by A⁻¹ in one matrix product, and the updates inside the block stay as rank-one terms:
A⁻¹ = P − Σuuᵀ. The result is exact, and a block of one round is ordinary Sherman-Morrison.
"""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from bandit_bench.engine import rounds
from bandit_bench.engine.compiled import for_types_of
from bandit_bench.engine.copying import Copyable
from bandit_bench.engine.inverses import Separate, Stacked
from bandit_bench.interface import Array, Problem
from bandit_bench.machine import require_memory
from bandit_bench.saving import Saved

_WIDE = 256  # features; from here on, heads are held separately
_MANY_ARMS = 64  # from here on, and from D, a shared θ is drawn itself, and not the arms' scores
Size = tuple[int, ...]


class Regression(Copyable, Saved):
    """Features are (rounds, 1 or K, D): shared by the arms, or each arm's own."""

    _saved = "_heads _inverses _unsolved _recent"

    def __init__(
        self,
        problem: Problem,
        dimension: int,
        lam: float,
        shared: bool,
        advice: str,
        window: int | None = None,
    ) -> None:
        """With `shared`, one θ serves all the arms. `advice` says how to make D smaller.

        A round that was learned alone is taken out again when `window` more have been.
        """
        arms, heads = problem.arms, 1 if shared else problem.arms
        self.shared, self._window, self.kind, self._lam = shared, window, rounds.SQUARES, lam
        self.block = self._block(arms, dimension)
        separate = dimension >= _WIDE and not shared
        rows = (2 * heads + 2) * dimension  # of D numbers
        rows = min(rows, 8 * problem.rounds) if separate else rows + self._prepared_rows(arms)
        rows += min(window or 0, problem.rounds)
        require_memory(
            8 * dimension * rows, f"covariances of {heads} × {dimension:,}² numbers", advice
        )

        self._inverses = (Separate if separate else Stacked)(heads, dimension, lam)
        # Rounding builds up in P and θ. This interval keeps the cure cheaper than the updates.
        self._unsolved, self._interval = np.zeros(heads), max(1000, 8 * dimension)
        self._terms_a_round = 2 if window else 1
        self._room = self.block * self._terms_a_round  # twice as many fit, for rewards in batches
        # Each array adds to the cost of a compiled call, so those that go together are one.
        self._heads = np.zeros((heads, 2, dimension + 1))  # θ and the count; b and the residual
        self._terms = np.zeros((2, 2 * self._room, dimension))  # u and φ, of the pending updates
        self._owners, self._pending = np.zeros((2 * self._room, 2), np.int64), 0  # heads and signs
        self._moments = np.zeros((2, arms))
        self._recent: deque[tuple[Array, int, float]] = deque()  # the rounds in the window
        self._stale = True  # whether the prepared rounds need multiplying by P again
        self._expected_gains: dict[int, Array] = {}  # Pφ, by row
        self._leaving_gains: deque[Array] = deque()  # and for the window's oldest rounds

    def _block(self, arms: int, dimension: int) -> int:
        return int(np.clip(dimension // 3, 16 if self.shared else 64, 256))

    def _prepared_rows(self, arms: int) -> int:
        return 2 * arms * self.block

    theta = cached_property(lambda self: self._heads[:, 0, :-1])
    counts = cached_property(lambda self: self._heads[:, 0, -1])
    _b = cached_property(lambda self: self._heads[:, 1, :-1])
    residuals = cached_property(lambda self: self._heads[:, 1, -1])  # Σr² − θᵀb

    _predict = cached_property(lambda self: self._predictor(None))
    _predict_drawn = cached_property(lambda self: self._predictor(np.zeros(1)))

    def _predictor(self, draws: Array | None) -> Callable[..., int]:
        state = self._heads, self._terms, self._owners, 0, self._moments
        return for_types_of(rounds.predict, 0, self.features, self._variances, *state, 0.0, draws)

    @cached_property
    def _update(self) -> Callable[..., tuple[float, float]]:
        state = self._heads, self._terms, self._owners, 0
        return for_types_of(rounds.update, 0, 0, 0.0, self._terms, self._moments[0], *state, 1)

    def prepare(self, features: Array) -> None:
        """Takes the features of the next rounds, at most `block` of them."""
        if self._pending + self._terms_a_round * len(features) > self._room:
            self._flush()
        self.features, self._stale = np.ascontiguousarray(features, np.float64), False
        self._multiply()

    def _multiply(self) -> None:
        self._variances = self._inverses.prepare(self.features, self.theta)

    def predict(self, row: int) -> Array:
        """θᵀφ and φᵀA⁻¹φ, (2, K), for a prepared round. The next call overwrites them."""
        self.best(row, 0.0, None)
        return self._moments

    def best(self, row: int, alpha: float, draws: Array | None) -> int:
        """`rounds.best` of the prediction, in the same compiled call."""
        if self._stale:
            self.prepare(self.features)
        predict: Callable[..., int] = self._predict if draws is None else self._predict_drawn
        return predict(
            row, self.features, self._variances, self._heads, self._terms, self._owners,
            self._pending, self._moments, alpha,
            draws if draws is None else np.ascontiguousarray(draws, np.float64),
        )  # fmt: skip

    def draws(self, row: int, rng: np.random.Generator, size: Size) -> Array:
        """(*size, K) standard normals, which move together where the arms share one θ."""
        arms = self._moments.shape[1]
        if not self.shared:
            return rng.standard_normal((*size, arms))
        assert isinstance(self._inverses, Stacked)
        if self._stale:
            self.prepare(self.features)
        features, (u, signs) = self.features[row], self._rank_one_terms()
        if arms > max(_MANY_ARMS, features.shape[1]):
            covariance = self._inverses.p[0] - (signs * u.T) @ u
            return self._draws_through(features, covariance, row, rng, size)
        projected = features @ u.T
        covariance = self._inverses.gains[row] @ features.T - (signs * projected) @ projected.T
        return rng.standard_normal((*size, arms)) @ rounds.correlation_root(covariance).T

    def _draws_through(
        self, rows: Array, covariance: Array, row: int, rng: np.random.Generator, size: Size
    ) -> Array:
        """For scores that are `rows` times weights with this covariance."""
        weights = rng.standard_normal((*size, len(covariance)))
        weights = weights @ rounds.correlation_root(covariance).T
        weights *= np.sqrt(np.maximum(covariance.diagonal(), 0))
        return np.asarray(weights @ rows.T / np.sqrt(np.maximum(self.predict(row)[1], 1e-300)))

    def _rank_one_terms(self) -> tuple[Array, Array]:
        return self._terms[0, : self._pending], self._owners[: self._pending, 1]

    def update(self, row: int, arm: int, reward: float) -> float:
        """Returns the reward less the mean that it had been given."""
        if self._stale or self._pending == len(self._owners):
            self.prepare(self.features)
        reward, error = self._update(
            row, arm, reward, self.features, self._inverses.gains[row, arm],
            self._heads, self._terms, self._owners, self._pending, self.kind,
        )  # fmt: skip
        self._pending += 1
        if self._window:
            self._slide(arm, reward)
        return error

    def expect(self, features: Array, arms: Array) -> None:
        """Takes rounds (n, D) that have been played, and so need Pφ for one arm alone."""
        self._expected = np.ascontiguousarray(features, np.float64)[:, None]
        self._expected_heads, self._expected_gains = arms * (not self.shared), {}

    def update_expected(self, row: int, arm: int, reward: float) -> float:
        if row not in self._expected_gains or self._pending == len(self._owners):
            if self._pending >= self._room:
                self._flush()
            rows = slice(row, row + (self._room - self._pending) // self._terms_a_round + 1)
            gains = self._inverses.times(self._expected[rows, 0], self._expected_heads[rows])
            self._expected_gains = dict(enumerate(gains, row))
        reward, error = self._update(
            row, arm, reward, self._expected, self._expected_gains[row],
            self._heads, self._terms, self._owners, self._pending, self.kind,
        )  # fmt: skip
        self._pending += 1
        if self._window:
            self._slide(arm, reward)
        return error

    def _step(
        self, phi: Array, arm: int, reward: float, gain: Array, kind: int
    ) -> tuple[float, float]:
        state = self._heads, self._terms, self._owners, self._pending
        self._pending += 1
        return self._update(0, arm, reward, phi.reshape(1, 1, -1), gain, *state, kind)

    def _slide(self, arm: int, reward: float) -> None:
        """Moves the window on, past the round that has just been learned."""
        recent = self._recent
        recent.append((self._terms[1, self._pending - 1].copy(), arm * (not self.shared), reward))
        if len(recent) <= (self._window or 0):
            return
        if self._pending == len(self._owners):
            self._flush()
        if not self._leaving_gains:
            features, heads, _ = map(np.array, zip(*islice(recent, self.block), strict=True))
            self._leaving_gains = deque(self._inverses.times(features, heads))
        phi, head, reward = recent.popleft()
        self._step(phi, head, reward, self._leaving_gains.popleft(), rounds.REMOVE)

    def assess(self, features: Array) -> tuple[Array, Array]:
        """The means and variances of many rounds, (n, K) each, with no update between them."""
        self._flush()
        features = np.ascontiguousarray(features, np.float64)
        return self.means(features), np.maximum(self._inverses.variances(features), 0)

    def means(self, features: Array) -> Array:
        if features.shape[1] == 1:
            return np.asarray(features[:, 0] @ self.theta.T)
        return np.asarray(np.vecdot(self.theta, features))

    def move_prior(self, amount: float) -> None:
        """Raises every mean's prior by this much. The features must end in a 1."""
        self._flush()
        pulls = np.tile(self._lam * amount * self._constant(), (len(self._heads), 1))
        self._b[...] += pulls
        self.theta[...] += self._inverses.times(pulls, np.arange(len(pulls)))

    def _constant(self) -> Array:
        """The θ under which every mean is 1."""
        return np.append(np.zeros(self.theta.shape[1] - 1), 1)

    def rebuild(self, chunks: Iterable[tuple[int, Array, Array]]) -> None:
        """Forgets everything, and adds these."""
        self._heads[...] = 0
        self._inverses.clear()
        self._recent.clear()
        self._pending = 0
        self._unsolved[...] = 1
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
            self._unsolved[head] += len(rewards)
            squares[head] += rewards @ rewards
        self._solve(self._unsolved > 0)
        self.residuals[:] = np.maximum(squares - np.vecdot(self.theta, self._b), 0)

    def state(self) -> dict[str, Any]:
        self._flush()
        return super().state()

    def _flush(self) -> None:
        heads, signs = self._owners[: self._pending].T
        for sign in (1, -1)[: self._terms_a_round]:
            owners = np.where(signs == sign, heads, -1) if self._window else heads.copy()
            self._inverses.fold(self._terms[0], self._terms[1], owners, float(sign))
        self._unsolved += np.bincount(heads, minlength=len(self._heads))
        self._pending = 0
        self._solve(self._unsolved >= self._interval)
        self._stale, self._expected_gains, self._leaving_gains = True, {}, deque()

    def _solve(self, stale: Array) -> None:
        for head in stale.nonzero()[0].tolist():
            self.theta[head] = self._inverses.solve(head, self._b[head])
            self._unsolved[head] = 0
