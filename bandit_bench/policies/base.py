"""What the built-in online policies share: forced first pulls, and work done a block at a time."""

import numpy as np

from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.spec import Warmup, forced_rounds
from bandit_bench.problem import Array, Problem


class BlockPolicy:
    """Splits `select` into `prepare`, for contexts alone, and `choose`, which needs the rewards.

    Weights are frozen within an epoch, so the runner may `preview` the coming contexts and have
    them prepared in one batch. Without a preview, each context is a block of its own.
    """

    network: LearningNetwork | None = None
    block = 256  # the most rounds to prepare at once

    def __init__(self, problem: Problem, rng: np.random.Generator, warmup: Warmup = 0) -> None:
        self.problem, self.rng = problem, rng
        self.t = 0  # rounds played
        self._forced = forced_rounds(problem, warmup)
        self._row = self._rows = 0

    def prepare(self, contexts: Array) -> None:
        raise NotImplementedError

    def choose(self, row: int) -> int:
        raise NotImplementedError

    def learn(self, row: int, context: Array, arm: int, reward: float) -> None:
        raise NotImplementedError

    def preview(self, contexts: Array) -> int:
        """Prepares the first of these contexts, which must come next. Returns how many."""
        limit = min(self.block, self.network.rounds_left) if self.network else self.block
        self._row, self._rows = 0, min(limit, len(contexts))
        self.prepare(contexts[: self._rows])
        return self._rows

    def select(self, context: Array) -> int:
        if self._row == self._rows:
            self.preview(context[None])
        return self.choose(self._row) if self.t >= self._forced else self.t % self.problem.arms

    def update(self, context: Array, arm: int, reward: float) -> None:
        if self._row == self._rows:
            self.preview(context[None])
        self.t += 1
        self.learn(self._row, context, arm, reward)
        self._row += 1

    def train_if_due(self) -> bool:
        """Trains the network if an epoch has ended and rounds remain. Returns whether it did."""
        network = self.network
        if network is None or network.rounds_left or self.t == self.problem.rounds:
            return False
        return network.train()

    def measures(self) -> dict[str, float]:
        return self.network.measures() if self.network else {}
