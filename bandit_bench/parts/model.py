"""What every reward model does, and the cache that lets one work a block of rounds at a time."""

import sys
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts.estimate import Estimate
from bandit_bench.parts.features import Features
from bandit_bench.parts.needs import PolicyPart


class RewardModel(PolicyPart):
    """A model of your own defines `fit` and `assess`, which take many rounds.

    To be quicker a round at a time, it may define `prepare`, `estimate` and `update` too.
    """

    features: Features = Features()

    block = 256  # the most rounds to prepare at once
    capacity = sys.maxsize  # records beyond this many are ignored

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        self.problem, self.rng = problem, rng
        self.features.begin(problem, rng, **options)
        self.batch = max(1, 2048 // (problem.arms if problem.per_arm else 4))
        self.rows: dict[int, int] = {}  # of the previewed contexts, by their identities
        self._single: object = None  # or the content of the one that was prepared alone

    def fit(self, records: Records) -> None:
        """Learns from more records."""
        raise NotImplementedError

    def assess(self, contexts: Array) -> tuple[Array, Array]:
        """Each arm's mean and variance, (n, K)."""
        raise NotImplementedError

    def predict(self, contexts: Array) -> Array:
        """The means alone, which may be cheaper."""
        return self.assess(contexts)[0]

    def batches(self, contexts: Array) -> list[Array]:
        """As many as are best assessed at once."""
        return np.split(contexts, range(self.batch, len(contexts), self.batch))

    def estimate(self, context: Array) -> Estimate:
        means, variances = self.assess(np.asarray(context)[None])
        return Estimate(np.asarray(means[0], np.float64), np.asarray(variances[0], np.float64))

    def update(self, context: Array, arm: int, reward: float) -> None:
        self.fit(Records.one(context, arm, reward))

    def prepare(self, contexts: Array) -> None:
        """Does for these contexts what needs no reward. `row` then finds each among them."""

    def preview(self, contexts: Array) -> Iterator[Array]:
        """Yields a read-only copy of each context, prepared a block at a time."""
        done = 0
        while done < len(contexts):
            block = np.array(contexts[done : done + min(self.block, self.features.rounds_left)])
            block.flags.writeable = False
            self.prepare(self.checked(block))
            self._held = list(block)  # so that no other array can take one of their identities
            self.rows, self._single = dict(zip(map(id, self._held), count())), None
            done += len(block)
            yield from self._held

    def row(self, context: Array) -> int:
        """Where the context is among those prepared. Any other is prepared now, alone."""
        if (row := self.rows.get(id(context))) is not None:
            return row
        context = np.asarray(context)
        if (content := context.tobytes()) != self._single:
            self.prepare(self.checked(np.array(context, ndmin=context.ndim + 1)))
            self.rows, self._single = {}, content
        return 0

    def forget(self) -> None:
        """Must follow whatever outdates the prepared contexts."""
        self.rows, self._single = {}, None

    def checked(self, contexts: Array) -> Array:
        if contexts.shape[1:] != (shape := self.problem.context_shape):
            raise BenchError(f"a context must have the shape {shape}, not {contexts.shape[1:]}")
        return contexts

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"rows": {}, "_held": []}  # a copy's arrays have other identities
