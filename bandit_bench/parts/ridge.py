"""Ridge regression on any features."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bandit_bench import engine, machine
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.part import Count, Positive
from bandit_bench.parts.estimate import Estimate
from bandit_bench.parts.features import Features, Linear
from bandit_bench.parts.model import RewardModel
from bandit_bench.parts.scale import RewardRange

_AHEAD = 128  # rounds whose normal numbers are drawn in one call


class Ridge(RewardModel):
    """A = λI + Σφφᵀ, b = Σrφ and θ = A⁻¹b. An arm's mean is θᵀφ, and its variance φᵀA⁻¹φ.

    Where the arms share φ, each has its own A and b. Those are rebuilt when the features change.
    With items, features of the context alone are multiplied by the item's, and one θ serves all.
    """

    features: Features = Linear()
    lam: Positive = 0.5
    window: Count | None = None  # only so many recent rounds are in A and b

    samples_noise = False  # otherwise the posterior's σ is 1

    _saved = "regression seen"

    def seconds(self, problem: Problem, asked: int) -> float:
        dimension, shared = self.features.size(problem)
        if problem.items is not None and not shared:
            dimension *= 1 + min(problem.arms, problem.arm_features - problem.features)
            return (3 * problem.rounds + asked) * 4 * dimension**2 / machine.flops("cpu")
        heads = 1 if shared else problem.arms
        rank = min(heads * dimension, problem.rounds) * problem.arms / heads
        return (problem.rounds + asked) * 2 * rank * dimension / machine.flops("cpu")

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng, **options)
        _, copies, dimension = self.features(np.zeros((1, *problem.context_shape))).shape
        if copies not in (1, problem.arms):
            raise BenchError(
                f"features must be (n, D) or (n, {problem.arms}, D), not (n, {copies}, D)"
            )
        advice = "Lower algo.k." if self.features.is_network else "Use fewer columns or arms."
        shared = copies > 1 and self.may_share_theta()
        self.regression: engine.ridge.Regression = (
            engine.products.Products(problem, dimension, self.lam, self.window)
            if problem.items is not None and copies == 1
            else engine.ridge.Regression(problem, dimension, self.lam, shared, advice, self.window)
        )
        self.fixed_features = type(self.features).update is Features.update
        rescales = isinstance(self.features, Linear) and self.features.rescale
        self.seen = RewardRange(fixed=not rescales)
        self.block, self._posterior = self.regression.block, _Posterior(self)

    def may_share_theta(self) -> bool:
        return True

    def noise(self, rng: np.random.Generator, size: tuple[int, ...]) -> Array:
        """With `samples_noise`: samples of the rewards' standard deviation, (*size, 1 or K)."""
        raise NotImplementedError

    def prepare(self, contexts: Array) -> None:
        self.regression.prepare(self.features(contexts))

    def prepare_played(self, contexts: Sequence[Array], arms: Array) -> None:
        self.regression.expect(self.features.of_arms(np.array(contexts), arms), arms)

    def estimate(self, context: Array) -> Estimate:
        posterior = self._posterior  # reused, since making one takes a tenth of a narrow round
        posterior.row, posterior.moments = self.rows.get(id(context)) or self.row(context), None
        return posterior

    def update(self, context: Array, arm: int, reward: float) -> None:
        if not self.seen.low <= reward <= self.seen.high:
            self._widen(reward)
        if self.fixed_features and (row := self.rows.get(id(context))):  # the usual case, quickly
            self.regression.update(row, arm, reward)
            return
        self.regress(context, arm, reward)
        self.train(context, arm, reward)

    def train(self, context: Array, arm: int, reward: float) -> None:
        """Lets the features learn from a round that is in A and b."""
        if self.features.update(context, arm, reward):
            self.regression.rebuild(self.features.past())
            self.forget()

    def _widen(self, reward: float) -> None:
        """As if all rewards ran from 0 to 1: the lowest is what an arm is first expected to pay."""
        before = self.seen.origin
        self.seen.add(reward)
        if self.seen.origin != before and getattr(self.features, "intercept", False):
            self.regression.move_prior(self.seen.origin - before)

    def regress(self, context: Array, arm: int, reward: float) -> float:
        """Adds a round to A and b. Returns its reward less the mean that it had been given."""
        regression, unit = self.regression, self.features.unit
        target = (reward - self.features.centre) / unit
        if self.expected and (row := self.expected.get((id(context), arm))) is not None:
            return unit * regression.update_expected(row, arm, target)
        return unit * regression.update(
            self.rows.get(id(context)) or self.row(context), arm, target
        )

    def fit(self, records: Records) -> None:
        def chunks() -> Iterator[tuple[int, Array, Array]]:
            for arm in np.unique(records.arms):
                own = records[records.arms == arm]
                yield arm, self.features.of_arms(own.contexts, own.arms).astype(float), own.rewards

        self.forget()
        for extreme in (records.rewards.min(), records.rewards.max()) if len(records) else ():
            self._widen(extreme)
        if self.features.fit(records):
            self.regression.rebuild(self.features.past())
        elif self.window:
            for record in self.in_turn(records[-self.window :]):
                self.regress(*record)
        else:
            self.regression.add(chunks())

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        self.forget()
        means, variances = self.regression.assess(self.features(contexts))
        return means, variances * self.seen.unit**2

    def predict(self, contexts: Array) -> Array:
        return self.regression.means(self.features(contexts))

    def state(self) -> dict[str, Any]:
        self._posterior.normals.clear()  # so that it goes on as its saved copy will
        return super().state()


class _Posterior(Estimate):
    """θ ~ N(A⁻¹b, σ²A⁻¹). Only the scores θᵀφ matter, so they are what is drawn."""

    def __init__(self, ridge: Ridge) -> None:
        self._ridge, self._regression, self.row = ridge, ridge.regression, 0
        self.moments: Array | None = None
        self._seen = ridge.seen
        # Independent normals are drawn for many rounds at once, unless a network draws too.
        alone = ridge.fixed_features and not (ridge.samples_noise or ridge.regression.shared)
        self._ahead = ridge.rng if alone else None
        self.normals: list[Array] = []  # for the coming rounds, last first

    mean: Any = property(lambda self: self._moment(0))
    variance: Any = property(lambda self: self._moment(1))

    def _moment(self, which: int) -> Array:
        if self.moments is None:
            self.moments = self._regression.predict(self.row)
            if self._seen.unit != 1:
                self.moments = self.moments * [[1], [self._seen.unit**2]]
        return self.moments[which]  # type: ignore[no-any-return]

    def best(self, rng: np.random.Generator, alpha: float, draws: Array | None = None) -> int:
        arm = self._regression.best(self.row, alpha * self._seen.unit, draws)
        return arm if arm >= 0 else super().best(rng, alpha, draws)

    def draws(self, rng: np.random.Generator, size: tuple[int, ...] = ()) -> Array:
        if rng is self._ahead and not size:
            return (self.normals or self._draw_ahead(rng)).pop()
        if not self._ridge.samples_noise:
            return self._regression.draws(self.row, rng, size)
        noise = self._ridge.noise(rng, size)
        return np.asarray(noise * self._regression.draws(self.row, rng, size))

    def _draw_ahead(self, rng: np.random.Generator) -> list[Array]:
        self.normals = list(self._regression.draws(self.row, rng, (_AHEAD,))[::-1])
        return self.normals
