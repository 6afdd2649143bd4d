"""Rules: from an estimate of the arms' rewards to an arm."""

from typing import TYPE_CHECKING

import numpy as np

from bandit_bench import engine
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array
from bandit_bench.part import NonNegative, Positive, Share
from bandit_bench.parts.estimate import Estimate, finite
from bandit_bench.parts.needs import PolicyPart

if TYPE_CHECKING:
    from bandit_bench.parts.model import RewardModel

SAMPLES = 2000  # for chances that have no formula; the standard error is at most 0.011


class Rule(PolicyPart):
    """Takes the arm with the highest score, which here is the mean.

    A rule of your own defines one of `scores`, `choose` and `probabilities`. The others follow.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = vars(cls).keys() & {"scores", "choose", "probabilities"}
        if own - {"scores"} == {"choose"}:
            cls.probabilities = Rule._sampled  # type: ignore[method-assign]
        if own - {"scores"} == {"probabilities"}:
            cls.choose = Rule._drawn  # type: ignore[method-assign]
        if own == {"scores"} and cls.probabilities is Rule.probabilities:
            cls.choose = Rule.choose  # type: ignore[method-assign]  # not a parent's shortcut

    def begin(self, model: RewardModel) -> None:
        self.model = model

    def scores(self, estimate: Estimate) -> Array:
        return estimate.mean

    def choose(self, estimate: Estimate, rng: np.random.Generator) -> int:
        scores = np.asarray(self.scores(estimate), np.float64)
        if scores.shape != estimate.mean.shape:
            raise BenchError(f"{type(self).__name__}.scores must give one score for each arm")
        return Estimate(scores, scores).best(rng, 0.0)

    def probabilities(self, estimate: Estimate, rng: np.random.Generator) -> Array:
        return shared_by_best(finite(np.asarray(self.scores(estimate))))

    def _sampled(self, estimate: Estimate, rng: np.random.Generator) -> Array:
        arms = [self.choose(estimate, rng) for _ in range(SAMPLES)]
        return np.bincount(arms, minlength=len(estimate.mean)) / SAMPLES

    def _drawn(self, estimate: Estimate, rng: np.random.Generator) -> int:
        return int(rng.choice(len(estimate.mean), p=self.probabilities(estimate, rng)))


def shared_by_best(scores: Array) -> Array:
    """Even chances for the highest along the last axis, to within rounding."""
    highest = scores.max(axis=-1, keepdims=True)
    best = scores >= highest - 1e-12 * np.abs(highest)
    return np.asarray(best / best.sum(axis=-1, keepdims=True))


class UCB(Rule):
    """The upper confidence bound, mean + α·width."""

    alpha: NonNegative = 0.17

    def scores(self, estimate: Estimate) -> Array:
        return np.asarray(estimate.mean + self.alpha * estimate.width)

    def choose(self, estimate: Estimate, rng: np.random.Generator) -> int:
        return estimate.best(rng, self.alpha)

    probabilities = Rule.probabilities


class Thompson(Rule):
    """The best arm under one sample of the posterior, whose spread is multiplied by α."""

    alpha: NonNegative = 0.1

    def choose(self, estimate: Estimate, rng: np.random.Generator) -> int:
        return estimate.best(rng, self.alpha, estimate.draws(rng))

    def probabilities(self, estimate: Estimate, rng: np.random.Generator) -> Array:
        samples = estimate.mean + self.alpha * estimate.width * estimate.draws(rng, (SAMPLES,))
        return np.asarray(shared_by_best(finite(samples)).mean(axis=0))


class EpsilonGreedy(Rule):
    """With chance ε any arm, and otherwise the best."""

    epsilon: Share = 0.0

    def choose(self, estimate: Estimate, rng: np.random.Generator) -> int:
        if self.epsilon and rng.random() < self.epsilon:
            return int(rng.integers(len(estimate.mean)))
        return super().choose(estimate, rng)

    def probabilities(self, estimate: Estimate, rng: np.random.Generator) -> Array:
        greedy = super().probabilities(estimate, rng)
        return (1 - self.epsilon) * greedy + self.epsilon / len(greedy)


class InverseGap(Rule):
    """An arm has chance 1/(K + γ·√(K·t)·gap), and the best arm has the rest."""

    gamma: Positive = 100.0

    def choose(self, estimate: Estimate, rng: np.random.Generator) -> int:
        scores, best = self.scores(estimate), super().choose(estimate, rng)
        return engine.rounds.draw_by_gap(scores, self._rate(estimate), best, rng.random())

    def probabilities(self, estimate: Estimate, rng: np.random.Generator) -> Array:
        chances = engine.rounds.inverse_gaps(self.scores(estimate), self._rate(estimate))
        return np.asarray(chances + (1 - chances.sum()) * super().probabilities(estimate, rng))

    def _rate(self, estimate: Estimate) -> float:
        return float(self.gamma * (len(estimate.mean) * (estimate.t + 1)) ** 0.5)
