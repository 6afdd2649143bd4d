"""What every world does, and the base of those that make their rounds up."""

import dataclasses
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from annotated_types import Ge, Le

from bandit_bench.errors import BenchError
from bandit_bench.interface import Problem
from bandit_bench.limits import MAX_ARMS, MAX_FEATURES
from bandit_bench.part import Count, Part
from bandit_bench.worlds.bandits import Bandit, Switched

Arms = Annotated[int, Ge(2), Le(MAX_ARMS)]
Dimension = Annotated[int, Ge(1), Le(MAX_FEATURES)]


class World(Part):
    """Its settings are `data.*`. It is opened once, and each seed then draws a bandit from it."""

    switch: Count | None = None  # rounds between permutations of the arms' rewards

    per_arm: ClassVar[bool] = False  # each arm has its own context

    checksum = "synthetic"  # of what it has read
    account = ""  # of the same, for the user
    offers = False  # whether the arms on offer vary

    @property
    def metric(self) -> str:
        """`regret` where the expected rewards are known, `value` for a log, and else `reward`."""
        return "regret"

    @property
    def shared(self) -> bool:
        """Whether each arm is known to have features of its own, before any data is read."""
        return self.per_arm

    def code(self) -> list[Any]:
        """The classes behind it. They are part of a run's identity."""
        return [type(self)]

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

    def playable(self, rounds: int) -> tuple[int, list[str]]:
        """As many of these rounds as can be played online, and what to tell the user."""
        if (rows := self.rows()) is None or rows >= rounds:
            return rounds, []
        return rows, [f"the table has {rows:,} rows, so it is played once through: {rows:,} rounds"]

    def labels(self) -> list[str]:
        return [str(arm) for arm in range(self.problem(1).arms)]

    def problem(self, rounds: int) -> Problem:
        raise NotImplementedError

    def draw(self, rounds: int, rng: np.random.Generator) -> Bandit:
        raise NotImplementedError

    def draw_apart(self, rounds: int, others: int, rng: np.random.Generator) -> Bandit:
        """Rounds for a log, and then others on which a policy that learned from it is judged."""
        return self.draw(rounds + others, rng)

    def bandit(self, rounds: int, rng: np.random.Generator, others: int = 0) -> Bandit:
        """What `draw` or `draw_apart` gives, checked, and with its switches."""
        bandit = self.draw_apart(rounds, others, rng) if others else self.draw(rounds, rng)
        problem = self.problem(rounds)
        drawn = bandit.arms, (bandit.rounds, *bandit.contexts[:0].shape[1:])
        if drawn != (promised := (problem.arms, (rounds + others, *problem.context_shape))):
            text = "{} drew {} arms and contexts of shape {}, but its settings say {} and {}"
            raise BenchError(text.format(type(self).__name__, *drawn, *promised))
        return Switched(bandit, self.switch, rng.spawn(1)[0]) if self.switch else bandit


class Simulated(World):
    """A subclass gives `arms` and `features` their defaults, and defines `draw`."""

    arms: Arms
    features: Dimension

    def problem(self, rounds: int) -> Problem:
        return Problem(self.arms, self.features, rounds, self.per_arm)
