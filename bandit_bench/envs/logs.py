"""Simulated logs, and how a table is split into a log and rows to judge a policy on."""

import math

import numpy as np

from bandit_bench.config.settings import Settings
from bandit_bench.envs.bandits import Bandit
from bandit_bench.errors import BenchError
from bandit_bench.problem import Array, Log

TEST_ROWS = 10_000  # at the most, for a simulated log
_HELD_OUT_ROWS = 200_000  # at the most, for a user's


def split(settings: Settings, rows: int) -> tuple[int, int]:
    """The length of the log, and how many other rows are held out."""
    if settings.data.kind == "log":
        tested = min(_HELD_OUT_ROWS, math.ceil(settings.data.holdout * rows))
    else:
        tested = min(TEST_ROWS, max(rows - settings.rounds, math.ceil(rows / 5)))
    if tested >= rows:
        raise BenchError(f"{rows} rows are too few to hold some out and learn from the rest")
    return min(settings.rounds, rows - tested), tested


class Behaviour:
    """Takes the best arm, but with chance ε another: one at random, or the one that is offered."""

    def __init__(self, bandit: Bandit, length: int, epsilon: float, rng: np.random.Generator):
        self._bandit, self._epsilon = bandit, epsilon
        self._best = bandit.best[:length]
        self._strays = rng.random(length) < epsilon
        self._random = rng.integers(bandit.arms, size=length)

    def arm(self, t: int, offered: int) -> int:
        return offered if self._strays[t] else int(self._best[t])

    def log(self, offered: Array | None = None) -> tuple[Log, float]:
        """The log and its coverage κ, the largest 1/μ(best arm) in it."""
        arms = np.where(self._strays, self._random if offered is None else offered, self._best)

        def chance(of: Array) -> Array:
            stray = 1 / self._bandit.arms if offered is None else of == offered
            return np.asarray((1 - self._epsilon) * (of == self._best) + self._epsilon * stray)

        rewards = np.array([self._bandit.pull(t, arm) for t, arm in enumerate(arms.tolist())])
        least = float(chance(self._best).min())
        log = Log(self._bandit.contexts[: len(arms)], arms, rewards, chance(arms))
        return log, 1 / least if least else math.inf
