"""What every world does, and the base of those that make their rounds up."""

import dataclasses
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from annotated_types import Ge, Le

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Bandit, Problem
from bandit_bench.limits import MAX_ARMS, MAX_FEATURES
from bandit_bench.part import Part

Arms = Annotated[int, Ge(2), Le(MAX_ARMS)]
Dimension = Annotated[int, Ge(1), Le(MAX_FEATURES)]


class World(Part):
    """Its settings are `data.*`. It is opened once, and each seed then draws a bandit from it."""

    per_arm: ClassVar[bool] = False  # each arm has its own context
    knows_truth: ClassVar[bool] = True  # if not, it is a log, and a policy's value is estimated

    checksum = "synthetic"  # of what it has read
    account = ""  # of the same, for the user

    def opened(self, encodings: dict[str, Any], cache: dict[Any, Any]) -> Self:
        """The world with its data, in the default encoding for "tables" or for "images" unless it
        has its own. `cache` lasts for a command, whose jobs can share what they read."""
        return self

    def encoded(self, encoding: Any) -> Self:
        """The same rounds under another encoding, if it has any."""
        return self

    def changed(self) -> dict[str, Any]:
        """The settings that show a policy something else than it would get by default."""
        return {}

    def identity(self) -> dict[str, Any]:
        """The settings that a run records."""
        fields = (f.name for f in dataclasses.fields(self) if f.compare)
        values = {name: getattr(self, name) for name in fields}
        return {name: value for name, value in values.items() if repr(value) not in ("None", "()")}

    def rows(self) -> int | None:
        """The most rounds that it has."""
        return None

    def labels(self) -> list[str]:
        return [str(arm) for arm in range(self.problem(1).arms)]

    def problem(self, rounds: int) -> Problem:
        raise NotImplementedError

    def draw(self, rounds: int, rng: np.random.Generator) -> Bandit:
        raise NotImplementedError

    def checked_draw(self, rounds: int, rng: np.random.Generator) -> Bandit:
        bandit, problem = self.draw(rounds, rng), self.problem(rounds)
        drawn = bandit.arms, (len(bandit.contexts), *bandit.contexts[:0].shape[1:])
        if drawn != (promised := (problem.arms, (rounds, *problem.context_shape))):
            text = "{} drew {} arms and contexts of shape {}, but its settings say {} and {}"
            raise BenchError(text.format(type(self).__name__, *drawn, *promised))
        return bandit


class Simulated(World):
    """A subclass gives `arms` and `features` their defaults, and defines `draw`."""

    arms: Arms
    features: Dimension

    def problem(self, rounds: int) -> Problem:
        return Problem(self.arms, self.features, rounds, self.per_arm)


class SimulatedBandit:
    """Regret is in expected reward. Both that and the rewards paid are (rounds, K)."""

    def __init__(self, contexts: Array, expected: Array, rewards: Array) -> None:
        self.contexts: Any = np.asarray(contexts)
        self._expected, self._rewards = np.asarray(expected, float), np.asarray(rewards, float)
        shape = len(contexts), self._expected.shape[-1]
        if not self._expected.shape == self._rewards.shape == shape:
            raise BenchError("a world's rewards and their expected values must be (rounds, arms)")
        if not all(np.isfinite(each).all() for each in (contexts, expected, rewards)):
            raise BenchError("a world's contexts and rewards must be finite numbers")
        self.arms, self.best = shape[1], self._expected.argmax(axis=1)

    def pull(self, t: int, arm: int) -> float:
        return float(self._rewards[t, arm])

    def regrets(self, arms: Array, first: int = 0) -> Array:
        rounds = np.arange(first, first + len(arms))
        return np.asarray(self._expected[rounds, self.best[rounds]] - self._expected[rounds, arms])
