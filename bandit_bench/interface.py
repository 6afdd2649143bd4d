"""All that crosses between a world and a policy."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]
Outcome = tuple[dict[str, Any], dict[str, Array]]  # a run's measures, and its steps
Progress = Callable[[int], object]  # is told how many rounds have been played


@dataclass(frozen=True)
class Problem:
    """All that a policy may know in advance."""

    arms: int  # K
    features: int  # d
    rounds: int  # T, or the length of the log. A policy may be played for longer
    per_arm: bool = False  # a context is (K, d), a row for each arm, instead of (d,)

    @cached_property
    def context_shape(self) -> tuple[int, ...]:
        return (self.arms, self.features) if self.per_arm else (self.features,)


@dataclass(frozen=True)
class Records:
    """Rounds that have been played, by anyone: what a log holds, and what a policy learns from."""

    contexts: Array  # (n, d) or (n, K, d)
    arms: Array  # (n,)
    rewards: Array  # (n,)
    propensities: Array | None = None  # (n,) the chance that the arm had; by default, an even one
    rounds: Array | None = None  # (n,) when each was played; by default, in the order given
    offered: Array | None = None  # (n, K) the arms that could have been chosen; by default, all

    def __post_init__(self) -> None:
        vars(self).update(
            {k: np.asarray(each) for k, each in vars(self).items() if each is not None}
        )

    @classmethod
    def one(cls, context: Array, arm: int, reward: float) -> "Records":
        return cls(np.array(context)[None], np.array([arm]), np.array([reward], float))

    def __len__(self) -> int:
        return len(self.arms)

    def __getitem__(self, rows: slice | Array) -> "Records":
        columns: list[Any] = [None if each is None else each[rows] for each in vars(self).values()]
        return Records(*columns)


class OnlinePolicy(Protocol):
    def select(self, context: Array) -> int: ...

    def update(self, context: Array, arm: int, reward: float) -> None: ...


class OfflinePolicy(Protocol):
    """It is streamed a log, and can be asked for arms at any point."""

    def learn(self, records: Records) -> None: ...

    def act(self, contexts: Array) -> Array: ...


class Contexts(Protocol):
    """(rounds, d) or (rounds, K, d): an array, or something that makes a slice of one."""

    def __len__(self) -> int: ...

    def __getitem__(self, rounds: slice, /) -> Array: ...


class Bandit(Protocol):
    """One seed's rounds of a world. It keeps the truth, and no policy is ever handed it."""

    contexts: Contexts
    arms: int
    best: Array  # (rounds,) the arm with the highest expected reward

    def pull(self, t: int, arm: int) -> float: ...

    def regrets(self, arms: Array, first: int = 0) -> Array:
        """The expected reward that these arms lose, in the rounds from `first` on."""
