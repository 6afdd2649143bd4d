"""One seed's rounds of a world. A bandit keeps the truth, and no policy is ever handed one."""

from collections.abc import Callable, Iterator
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Contexts, Outcome

_CELLS = 2**18  # expected rewards that are held at once


class Bandit:
    """A subclass has `contexts` and `arms`, and defines `pull` and `expected`."""

    contexts: Contexts
    arms: int
    rows: Array | None = None  # where each round stands in the user's table
    offers = False  # whether the arms on offer vary
    live = False  # each context is made when it is asked for, after the pull before it
    clock: Callable[[], float] = staticmethod(perf_counter)  # it stands while the world works

    @property
    def rounds(self) -> int:
        return len(self.contexts)

    def pull(self, t: int, arm: int) -> float | None:
        """The reward, or None if this context does not count as a round."""
        raise NotImplementedError

    def expected(self, rounds: slice) -> Array:
        """(n, K) expected rewards, with NaN for an arm that is not on offer."""
        raise NotImplementedError

    def offered(self, rounds: slice) -> Array | None:
        """(n, K) booleans, unless every arm always is."""
        return ~np.isnan(self.expected(rounds)) if self.offers else None

    @cached_property
    def best(self) -> Array:
        """The first arm with the highest expected reward, in each round."""
        stretches = self._stretches(0, self.rounds)
        return np.concatenate([np.nanargmax(self.expected(each), axis=1) for each in stretches])

    def regrets(self, arms: Array, first: int = 0) -> Array:
        """The expected reward that these arms lose, in the rounds from `first` on."""
        return self._regrets(arms, first)[0]

    def outcome(self, arms: Array, rewards: Array) -> Outcome:
        """What a run that took these arms is measured by, and what it adds to each round."""
        regrets, uniform = self._regrets(arms, 0)
        measures = {"regret": float(regrets.sum()), "uniform_regret": float(uniform.sum())}
        return measures, {"regret": regrets} | ({} if self.rows is None else {"row": self.rows})

    def _regrets(self, arms: Array, first: int) -> tuple[Array, Array]:
        """Of these arms, and of a uniform choice among those on offer."""
        own, uniform = np.zeros((2, len(arms)))
        for rounds in self._stretches(first, first + len(arms)):
            expected, part = self.expected(rounds), slice(rounds.start - first, rounds.stop - first)
            highest = np.fmax.reduce(expected, axis=1)
            own[part] = highest - expected[np.arange(len(expected)), arms[part]]
            uniform[part] = highest - (np.nanmean if self.offers else np.mean)(expected, axis=1)
        return own, uniform

    def _stretches(self, first: int, stop: int) -> Iterator[slice]:
        step = max(1, _CELLS // self.arms)
        return (slice(start, min(start + step, stop)) for start in range(first, stop, step))


class SimulatedBandit(Bandit):
    """Regret is in expected reward. Both that and the rewards paid are (rounds, K)."""

    def __init__(self, contexts: Array, expected: Array, rewards: Array) -> None:
        self.contexts: Any = np.asarray(contexts)
        self._expected, self._rewards = np.asarray(expected, float), np.asarray(rewards, float)
        shape = len(contexts), self._expected.shape[-1]
        if not self._expected.shape == self._rewards.shape == shape:
            raise BenchError("a world's rewards and their expected values must be (rounds, arms)")
        if not all(np.isfinite(each).all() for each in (contexts, expected, rewards)):
            raise BenchError("a world's contexts and rewards must be finite numbers")
        self.arms = shape[1]

    def pull(self, t: int, arm: int) -> float:
        return float(self._rewards.item(t, arm))

    def expected(self, rounds: slice) -> Array:
        return self._expected[rounds]


class Switched(Bandit):
    """Every so many rounds, each arm takes over the rewards of another.

    The arms stand on a ring in a random order, and each switch turns it by a random amount.
    """

    def __init__(self, bandit: Bandit, every: int, rng: np.random.Generator) -> None:
        self._bandit, self._every = bandit, every
        self.contexts, self.arms, self.rows = bandit.contexts, bandit.arms, bandit.rows
        self.offers, self.live, self.clock = bandit.offers, bandit.live, bandit.clock
        ring = rng.permutation(self.arms)
        turns = rng.integers(1, self.arms, (bandit.rounds - 1) // every)
        self._turns = np.append(0, turns.cumsum() % self.arms)
        self._ring, self._places = np.tile(ring, 2), ring.argsort()

    def pull(self, t: int, arm: int) -> float | None:
        turned = self._places.item(arm) + self._turns.item(t // self._every)
        return self._bandit.pull(t, self._ring.item(turned))

    def expected(self, rounds: slice) -> Array:
        turns = self._turns[np.arange(*rounds.indices(self.rounds)) // self._every]
        sources = self._ring[self._places + turns[:, None]]
        return np.take_along_axis(self._bandit.expected(rounds), sources, axis=1)

    def outcome(self, arms: Array, rewards: Array) -> Outcome:
        unswitched = self._bandit.outcome(arms, rewards)
        return super().outcome(arms, rewards) if "regret" in unswitched[0] else unswitched
