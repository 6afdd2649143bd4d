"""Ridge regression on the contexts themselves."""

import numpy as np

from bandit_bench.models.ridge import Ridge
from bandit_bench.problem import Array, Problem


class LinearModel:
    def __init__(self, problem: Problem, lam: float, intercept: bool) -> None:
        self._inputs, self._dimension = problem.features, problem.features + intercept
        advice = "Use fewer columns or arms, or a neural algorithm."
        self.ridge = Ridge(problem, self._dimension, lam, problem.per_arm, advice)

    def features(self, contexts: Array) -> Array:
        """(n, 1 or K, D), closing with the intercept's 1."""
        contexts = contexts.reshape(len(contexts), -1, self._inputs)
        features = np.ones((*contexts.shape[:2], self._dimension))
        features[..., : self._inputs] = contexts
        return features
