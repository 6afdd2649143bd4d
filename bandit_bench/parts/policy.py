"""A policy made of parts. It keeps no place between being asked and being taught."""

import math
from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.parts.estimate import Estimate, Offered
from bandit_bench.parts.model import RewardModel
from bandit_bench.parts.needs import PolicyPart
from bandit_bench.parts.rules import Rule
from bandit_bench.parts.schedules import ForcedPulls
from bandit_bench.saving import Saved


class Recipe(PolicyPart):
    """An algorithm's parts, with their settings."""

    model: RewardModel
    rule: Rule
    first_pulls: ForcedPulls

    def each(self) -> list[PolicyPart]:
        return [part for part in self.parts() if isinstance(part, PolicyPart)]


class Policy(Saved):
    """A subclass names its parts. Keywords replace their settings, or the parts themselves.

    Asking changes no model. It only spends random numbers, and turns of the forced pulls.
    `offered` is always booleans, (K,) for a context, and by default every arm is.
    """

    model: RewardModel
    rule: Rule = Rule()
    first_pulls: ForcedPulls = ForcedPulls()

    _saved = "t model rule first_pulls"

    @classmethod
    def recipe(cls, **settings: Any) -> Recipe:
        model = settings.pop("model", getattr(cls, "model", None))
        return Recipe(model=model, rule=cls.rule, first_pulls=cls.first_pulls).replace(**settings)

    def __init__(
        self, problem: Problem, rng: np.random.Generator | int | None = None, **settings: Any
    ) -> None:
        self.problem, self.rng = problem, np.random.default_rng(rng)
        self.t = 0  # the rounds learned from
        self.parts = parts = self.recipe(**settings)
        self.model, self.rule, self.first_pulls = parts.model, parts.rule, parts.first_pulls
        self.model.begin(problem, self.rng)
        self.rule.begin(self.model)
        self.first_pulls.begin(problem)

    def select(self, context: Array, offered: Array | None = None) -> int:
        pulls = self.first_pulls
        if pulls.open and (forced := pulls.pull(self._arms(offered))) is not None:
            return forced
        estimate = self.model.estimate(context)
        estimate.t = self.t
        if offered is None:
            return self.rule.choose(estimate, self.rng)
        arms = self._arms(offered)
        return int(arms[self.rule.choose(Offered(estimate, arms), self.rng)])

    def update(self, context: Array, arm: int, reward: float) -> None:
        """Learns from a round, whoever played it and whenever."""
        if not (0 <= arm < self.problem.arms and math.isfinite(reward)):
            raise self._bad_record(arm, reward)
        self.model.update(context, arm := index(arm), reward)  # True would index as a mask
        self.first_pulls.reward(arm, reward)
        self.t += 1

    def preview(self, contexts: Array) -> Iterator[Array]:
        """Yields the contexts again, as arrays that the other methods are quicker with.

        Weights are frozen within an epoch, so a block goes through the model at once. That can
        change the speed and the rounding, and nothing else.
        """
        return self.model.preview(contexts)

    def act(self, contexts: Array, offered: Array | None = None) -> Array:
        """`select` for many contexts."""
        masks: Any = (
            [None] * len(contexts) if offered is None else self._masks(len(contexts), offered)
        )
        rounds = zip(self.preview(contexts), masks, strict=True)
        return np.array([self.select(context, mask) for context, mask in rounds], np.int64)

    def learn(self, records: Records) -> None:
        """`update` for many rounds, in the order in which they were played."""
        for record in self.model.in_turn(self._in_order(records)):
            self.update(*record)
        self.first_pulls.waive()

    def scores(self, contexts: Array) -> Array:
        """What the rule ranks the arms by, in the rewards' units: (K,), or (n, K) for many."""
        many = self._many(contexts)
        scores = self.model.features.centre + self.model.features.unit * self._scores(many)
        return scores if many.ndim == np.ndim(contexts) else scores[0]

    def probabilities(self, contexts: Array, offered: Array | None = None) -> Array:
        """The chance that `select` would now take each arm: (K,), or (n, K) for many."""
        many = self._many(contexts)
        chances = self._probabilities(many, self._masks(len(many), offered))
        return chances if many.ndim == np.ndim(contexts) else chances[0]

    def measures(self) -> dict[str, float]:
        return {key: value for part in self.parts.each() for key, value in part.measures().items()}

    def _scores(self, contexts: Array) -> Array:
        scores = [np.array(self.rule.scores(each)) for each in self._estimates(contexts)]
        return np.reshape(scores, (len(contexts), self.problem.arms))

    def _probabilities(self, contexts: Array, offered: Array) -> Array:
        chances = np.zeros(offered.shape)
        for row, estimate in enumerate(self._estimates(contexts)):
            arms = np.flatnonzero(offered[row])
            if (forced := self.first_pulls.next_arm(arms)) is not None:
                chances[row, forced] = 1
            else:  # with numbers of its own, so that the answer repeats and the play is untouched
                rng = np.random.default_rng(0)
                chances[row, arms] = self.rule.probabilities(Offered(estimate, arms), rng)
        return chances

    def _estimates(self, contexts: Array) -> Iterator[Estimate]:
        for context in self.preview(contexts):
            estimate = self.model.estimate(context)
            estimate.t = self.t
            yield estimate

    def _many(self, contexts: Array) -> Array:
        one = np.ndim(contexts) <= len(self.problem.context_shape)
        return self.model.checked(np.asarray(contexts)[None] if one else np.asarray(contexts))

    def _arms(self, offered: Array | None) -> Array:
        mask: Array = np.asarray(offered)
        usual = mask.dtype == bool and mask.shape == (self.problem.arms,)
        if usual and len(arms := mask.nonzero()[0]):
            return arms
        return np.flatnonzero(self._masks(1, offered))

    def _masks(self, count: int, offered: Array | None) -> Array:
        shape = count, self.problem.arms
        masks = np.ones(shape[1], bool) if offered is None else np.asarray(offered)
        if masks.dtype != bool or masks.shape not in (shape, shape[1:]) or not masks.any(-1).all():
            raise BenchError(f"offered must be {shape[1]} booleans a round, with at least one true")
        return np.broadcast_to(masks, shape)

    def _in_order(self, records: Records) -> Records:
        """Checks them all before any is learned."""
        arms, rewards = records.arms, records.rewards
        if len({len(column) for column in vars(records).values() if column is not None}) > 1:
            raise BenchError("the records' columns differ in length")
        self.model.checked(records.contexts)
        if len(arms) and arms.dtype.kind not in "iu":
            raise BenchError(f"the records' arms must be integers, and are {arms.dtype}")
        good = (arms >= 0) & (arms < self.problem.arms) & np.isfinite(rewards)
        if records.offered is not None:
            good[good] = self._masks(len(arms), records.offered)[good, arms[good]]
        if not good.all():
            raise self._bad_record(arms[good.argmin()], rewards[good.argmin()])
        if records.rounds is None or (np.diff(records.rounds) >= 0).all():
            return records
        return records[np.argsort(records.rounds, kind="stable")]

    def _bad_record(self, arm: int, reward: float) -> BenchError:
        return BenchError(
            f"cannot learn from arm {arm} and reward {reward}: the arm must be an offered one "
            f"from 0 to {self.problem.arms - 1}, and the reward a finite number"
        )
