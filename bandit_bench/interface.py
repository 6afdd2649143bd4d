"""All that crosses between a world and a policy."""

from collections.abc import Callable
from dataclasses import dataclass, field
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
    items: Array | None = field(default=None, compare=False)  # (K, e), a row of features an arm
    # The features that are the table's own columns, where an encoding has derived others from them.
    columns: tuple[int, ...] | None = None

    @cached_property
    def context_shape(self) -> tuple[int, ...]:
        return (self.arms, self.features) if self.per_arm else (self.features,)

    @property
    def shared(self) -> bool:
        """Whether each arm has features of its own, so that one model can serve them all."""
        return self.per_arm or self.items is not None

    @property
    def arm_features(self) -> int:
        return self.features + (0 if self.items is None else self.items.shape[1])

    def own_columns(self) -> Array:
        """Where, among an arm's features, the table's own columns and the item's are."""
        columns = self.columns or range(self.features)
        return np.array([*columns, *range(self.features, self.arm_features)])

    def of_arms(self, contexts: Array, arms: Array | None = None) -> Array:
        """(n, c, ·) for arms (n, c), or for all: the arm's own context, and then its item."""
        if arms is None:
            arms = np.broadcast_to(np.arange(self.arms), (len(contexts), self.arms))
        if self.per_arm:
            return np.take_along_axis(contexts, arms[..., None], axis=1)
        own = np.broadcast_to(contexts[:, None], (*arms.shape, self.features))
        return own if self.items is None else np.concatenate([own, self.items[arms]], axis=-1)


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
    def one(cls, context: Array, arm: int, reward: float) -> Records:
        return cls(np.array(context)[None], np.array([arm]), np.array([reward], float))

    def __len__(self) -> int:
        return len(self.arms)

    def __getitem__(self, rows: slice | Array) -> Records:
        columns: list[Any] = [None if each is None else each[rows] for each in vars(self).values()]
        return Records(*columns)


class OnlinePolicy(Protocol):
    """Where the arms on offer vary, `select` is also given them, as (K,) booleans."""

    def select(self, context: Array) -> int: ...

    def update(self, context: Array, arm: int, reward: float) -> None: ...


class OfflinePolicy(Protocol):
    """It is streamed a log, and can be asked for arms at any point."""

    def learn(self, records: Records) -> None: ...

    def act(self, contexts: Array, offered: Array | None = None) -> Array: ...


class Contexts(Protocol):
    """(rounds, d) or (rounds, K, d): an array, or something that makes a slice of one."""

    def __len__(self) -> int: ...

    def __getitem__(self, rounds: slice, /) -> Array: ...
