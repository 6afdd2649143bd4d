"""Features: what a reward model sees of a context."""

import sys
from collections.abc import Iterator

import numpy as np

from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts.needs import PolicyPart


class Features(PolicyPart):
    """The context as it is. Fixed features of your own need only `transform`."""

    centre, unit = 0.0, 1.0  # the reward that is predicted as 0, and the size of a unit
    rounds_left = sys.maxsize  # before the features next change

    _saved = "centre unit rounds_left"

    def begin(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng

    def transform(self, contexts: Array) -> Array:
        """φ as (n, D), or (n, K, D) where each arm has its own and so one θ serves them all."""
        return contexts

    def __call__(self, contexts: Array) -> Array:
        """φ as (n, 1 or K, D)."""
        features = self.transform(contexts)
        return features if features.ndim == 3 else features[:, None]

    def of_arms(self, contexts: Array, arms: Array) -> Array:
        """φ of one arm in each round, (n, D)."""
        features = self(contexts)
        return features[:, 0] if features.shape[1] == 1 else features[np.arange(len(arms)), arms]

    def size(self, problem: Problem) -> tuple[int, bool]:
        """For forecasts: about how many there are, and whether each arm has its own."""
        return problem.features, problem.per_arm

    def update(self, context: Array, arm: int, reward: float) -> bool:
        """Learns from a round. Returns whether the features have changed."""
        return False

    def fit(self, records: Records) -> bool:
        """The same for many rounds, of which all have had their effect when it returns."""
        return False

    def past(self) -> Iterator[tuple[int, Array, Array]]:
        """If they change: all the rounds, as chunks of (arm, its rounds' φ, scaled rewards)."""
        raise NotImplementedError


class Linear(Features):
    """The context, and with `intercept` a closing 1."""

    intercept: bool = True
    rescale: bool = True  # a ridge model's prior and widths follow the range of the rewards

    def transform(self, contexts: Array) -> Array:
        d = contexts.shape[-1]
        features = np.empty((*contexts.shape[:-1], d + self.intercept))
        features.fill(1)
        features[..., :d] = contexts
        return features
