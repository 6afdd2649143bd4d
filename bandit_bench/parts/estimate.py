"""What a reward model tells a rule about one round."""

from collections.abc import Callable

import numpy as np

from bandit_bench import engine
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array


class Estimate:
    """Each offered arm's expected reward and its uncertainty, on the model's own scale.

    It holds until the model is next used.
    """

    t = 0  # the rounds that the policy has learned from

    def __init__(self, mean: Array, variance: Array) -> None:
        self.mean, self.variance = mean, variance

    @property
    def width(self) -> Array:
        return np.asarray(np.sqrt(self.variance))

    def draws(self, rng: np.random.Generator, size: tuple[int, ...] = ()) -> Array:
        """(*size, K) numbers, such that mean + width·draws are samples of the posterior."""
        return rng.standard_normal((*size, len(self.mean)))

    def best(self, rng: np.random.Generator, alpha: float, draws: Array | None = None) -> int:
        """The arm with the highest mean + α·width·draw. Ties are broken at random."""
        arm = engine.rounds.best(self.mean, self.variance, alpha, draws, -1.0)
        if arm >= 0:
            return arm
        if arm == engine.rounds.NOT_FINITE:
            raise not_finite()
        return engine.rounds.best(self.mean, self.variance, alpha, draws, rng.random())


class Offered(Estimate):
    """The estimate of some arms alone, so that no rule need know of the others."""

    def __init__(self, whole: Estimate, arms: Array) -> None:
        super().__init__(whole.mean[arms], whole.variance[arms])
        self.t, self._whole, self._arms = whole.t, whole, arms

    def draws(self, rng: np.random.Generator, size: tuple[int, ...] = ()) -> Array:
        return self._whole.draws(rng, size)[..., self._arms]


class Sampled(Estimate):
    """A posterior that is not normal. `sample(rng, size)` gives (*size, K) draws from it."""

    def __init__(self, mean: Array, variance: Array, sample: Callable[..., Array]) -> None:
        self.mean, self.variance, self._sample = mean, variance, sample

    def draws(self, rng: np.random.Generator, size: tuple[int, ...] = ()) -> Array:
        return np.asarray((self._sample(rng, size) - self.mean) / (self.width + 1e-300))


def not_finite() -> BenchError:
    return BenchError(
        "an arm's score is not a finite number: lower algo.eta or algo.alpha, or raise algo.lam"
    )


def finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise not_finite()
    return values
