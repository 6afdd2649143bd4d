"""All that a policy may know in advance, and the two verbs that it must have."""

from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Problem:
    arms: int  # K
    features: int  # d
    rounds: int  # T, or the length of the log
    per_arm: bool = False  # a context is (K, d), a row for each arm, instead of (d,)


class Policy(Protocol):
    def select(self, context: Array) -> int: ...

    def update(self, context: Array, arm: int, reward: float) -> None: ...


@dataclass(frozen=True)
class Log:
    """Records of someone else's decisions."""

    contexts: Array  # (n, d) or (n, K, d)
    arms: Array  # (n,)
    rewards: Array  # (n,)
    propensities: Array  # (n,) the chance of the logged arm; for judging policies, not for training

    def __len__(self) -> int:
        return len(self.arms)

    def __getitem__(self, rows: slice | Array) -> "Log":
        return Log(
            self.contexts[rows], self.arms[rows], self.rewards[rows], self.propensities[rows]
        )


class Learner(Protocol):
    """An offline algorithm: it is streamed a log, and can be asked for arms at any point."""

    def learn(self, records: Log) -> None: ...

    def act(self, contexts: Array) -> Array: ...
