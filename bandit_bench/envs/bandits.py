"""A table as a bandit, and the synthetic tasks."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from bandit_bench.machine import require_memory
from bandit_bench.problem import Array


class Contexts(Protocol):
    """(rounds, d) or (rounds, K, d): an array, or something that makes a slice of one."""

    def __len__(self) -> int: ...

    def __getitem__(self, rounds: slice, /) -> Array: ...


class Bandit(Protocol):
    contexts: Contexts
    arms: int
    best: Array  # (rounds,) the arm with the highest expected reward

    def pull(self, t: int, arm: int) -> float: ...

    def regrets(self, arms: Array, first: int = 0) -> Array:
        """The expected reward that these arms lose, in the rounds from `first` on."""


class TableBandit:
    """The reward is 1 for the row's class and 0 otherwise, so regret counts mistakes."""

    def __init__(self, contexts: Contexts, labels: Array, arms: int) -> None:
        self.contexts, self.best, self.arms = contexts, labels, arms
        self._labels: list[int] = labels.tolist()

    def pull(self, t: int, arm: int) -> float:
        return 1.0 if arm == self._labels[t] else 0.0

    def regrets(self, arms: Array, first: int = 0) -> Array:
        return np.asarray(arms != self.best[first : first + len(arms)], np.float64)


# (contexts (..., d), θ (d,), A (d, d)) -> expected rewards
REWARDS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "quadratic": lambda x, theta, a: 10 * (x @ theta) ** 2,
    "quadratic_form": lambda x, theta, a: ((x @ a.T) ** 2).sum(axis=-1),
    "cosine": lambda x, theta, a: np.cos(3 * (x @ theta)),
}


class SyntheticBandit:
    """Each arm has its own context, uniform on the unit sphere. The seed draws θ and A too."""

    def __init__(
        self,
        name: str,
        rounds: int,
        arms: int,
        features: int,
        noise: float,
        rng: np.random.Generator,
    ) -> None:
        require_memory(12 * (rounds * arms + features) * features, "the contexts", "Lower rounds.")
        task, contexts, noises = rng.spawn(3)  # so that a short run is the start of a long one
        theta = _unit(task.standard_normal(features, np.float32))
        matrix = task.standard_normal((features, features), np.float32)
        self.arms = arms
        drawn = _unit(contexts.standard_normal((rounds, arms, features), np.float32))
        self.contexts: Contexts = drawn
        expected = REWARDS[name](drawn.reshape(-1, features), theta, matrix)
        self._expected = expected.reshape(rounds, arms).astype(np.float64)
        self._noise = noise * noises.standard_normal(rounds)
        self.best = self._expected.argmax(axis=1)

    def pull(self, t: int, arm: int) -> float:
        return float(self._expected[t, arm] + self._noise[t])

    def regrets(self, arms: Array, first: int = 0) -> Array:
        rounds = np.arange(first, first + len(arms))
        return np.asarray(self._expected[rounds, self.best[rounds]] - self._expected[rounds, arms])


def _unit(vectors: Array) -> Array:
    vectors /= np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    return vectors
