"""What every reward model does, and the cache that lets one work a block of rounds at a time."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts.estimate import Estimate
from bandit_bench.parts.features import Features
from bandit_bench.parts.needs import PolicyPart

_MOST_INPUTS = 2**14  # prepared at once, where each arm has its own
_EXPECTED = 256  # played rounds that are prepared at once


class RewardModel(PolicyPart):
    """A model of your own defines `fit` and `assess`, which take many rounds.

    To be quicker a round at a time, it may define `prepare`, `estimate` and `update` too.
    """

    features: Features = Features()

    block = 256  # the most rounds to prepare at once
    capacity = sys.maxsize  # records beyond this many are ignored

    _saved = "features"

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        self.problem, self.rng = problem, rng
        self.features.begin(problem, rng, **options)
        self.batch = max(1, 2048 // (problem.arms if problem.shared else 4))
        self.block = min(self.block, _MOST_INPUTS // problem.arms) if problem.shared else self.block
        self.rows: dict[int, int] = {}  # of the previewed contexts, by their identities
        self.expected: dict[tuple[int, int], int] = {}  # likewise, with the arm that was played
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

    def prepare_played(self, contexts: Sequence[Array], arms: Array) -> None:
        """The same for rounds that will only be learned from. `expected` then has their rows."""

    def preview(self, contexts: Array, lasting: Callable[[int], int] = int) -> Iterator[Array]:
        """Yields a read-only copy of each context, prepared a block at a time.

        `lasting` gives the rounds that will be played until so many more rewards have come.
        """
        done = 0
        while done < len(contexts):
            size = min(self.block, lasting(min(self.block, self.features.rounds_left)))
            block = np.array(contexts[done : done + size])
            block.flags.writeable = False
            self.prepare(self.checked(block))
            self._held = list(block)  # so that no other array can take one of their identities
            self.rows, self._single = dict(zip(map(id, self._held), count())), None
            done += len(block)
            yield from self._held

    def expect(self, played: Iterable[tuple[Array, int]]) -> None:
        """Prepares the first of these contexts and arms for `update`. They must not change."""
        self._awaited, arms = zip(*islice(played, self._expected_at_once()), strict=True)
        self.prepare_played(self._awaited, np.array(arms))
        self.expected = dict(zip(zip(map(id, self._awaited), arms, strict=True), count()))

    def in_turn(self, records: Records) -> Iterator[tuple[Array, int, float]]:
        """Yields each record for `update`, prepared a block at a time."""
        done = 0
        while done < len(records):
            block = records[done : done + self._expected_at_once()]
            contexts = np.array(block.contexts)
            contexts.flags.writeable = False
            played = list(zip(contexts, block.arms.tolist(), block.rewards.tolist(), strict=True))
            self.expect(record[:2] for record in played)
            done += len(block)
            yield from played

    def _expected_at_once(self) -> int:
        return min(_EXPECTED, self.features.rounds_left)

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
        self.rows, self.expected, self._single = {}, {}, None

    def checked(self, contexts: Array) -> Array:
        if contexts.shape[1:] != (shape := self.problem.context_shape):
            raise BenchError(f"a context must have the shape {shape}, not {contexts.shape[1:]}")
        return contexts

    def __getstate__(self) -> dict[str, Any]:
        """A copy's arrays have other identities."""
        return vars(self) | {"rows": {}, "_held": [], "expected": {}, "_awaited": []}
