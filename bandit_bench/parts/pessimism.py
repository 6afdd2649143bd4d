"""Learning from a log: the policy that takes it in pieces, and the rule mean − β·width."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from bandit_bench.interface import Array, Records
from bandit_bench.part import NonNegative
from bandit_bench.parts.beta import BetaChooser, lower_bounds
from bandit_bench.parts.companion import Companion
from bandit_bench.parts.estimate import Estimate, finite
from bandit_bench.parts.model import RewardModel
from bandit_bench.parts.policy import Policy
from bandit_bench.parts.rules import Rule
from bandit_bench.parts.schedules import ForcedPulls

# Little ties down a rarely logged arm's score, so the last stretch of a log can move it far. The
# choice of β is therefore checked against the final model, on this many of the newest records.
_RECHECKED = 500


class LCB(Rule):
    """The lower confidence bound. A model may give several kinds of variance, on a further axis.

    `auto` lets a `Pessimist` choose β, and the kind, from the log.
    """

    beta: NonNegative | Literal["auto"] = "auto"
    linear: bool = False  # the model's means are blended with a linear model's

    _saved = "betas chooser companion"

    def begin(self, model: RewardModel) -> None:
        super().begin(model)
        self.betas = np.array([0.0 if isinstance(self.beta, str) else self.beta])  # for each kind
        self.chooser = BetaChooser() if self.beta == "auto" else None
        self.companion = Companion(model.problem) if self.linear else None

    def measures(self) -> dict[str, float]:
        share = {"network_share": self.companion.share} if self.companion else {}
        return {"beta_used": float(self.betas.max())} | share

    def scores(self, estimate: Estimate) -> Array:
        widths = estimate.width.reshape(*estimate.mean.shape, -1)
        return lower_bounds(estimate.mean, widths, self.betas)

    def estimates(self, contexts: Array, widths: bool = True) -> Iterator[Estimate]:
        """A batch at a time, on the model's own scale. Without `widths`, the variances are 0."""
        for batch in self.model.batches(contexts):
            yield self._with_companion(batch, *self._assess(batch, widths))

    def before_learning(self, records: Records, t: int) -> None:
        model, chooser, companion = self.model, self.chooser, self.companion
        if t and (chooser is not None or companion):
            batches = model.batches(records.contexts)
            own = [self._assess(batch, chooser is not None) for batch in batches]
            if chooser is not None:
                estimates = [self._with_companion(x, *y) for x, y in zip(batches, own, strict=True)]
                chooser.add(*self._in_units(estimates), records, t + len(records))
            if companion:
                means = self._in_units([Estimate(*each) for each in own])[0]
                companion.judge(records, means, t + len(records))
        if companion:
            companion.learn(records)

    def after_learning(self, records: Records, t: int) -> None:
        unknown = records.propensities is not None and np.isnan(records.propensities).any()
        if self.chooser and not unknown:  # the chooser is true once it has records
            newest = records.contexts[-min(len(records), len(self.chooser), _RECHECKED) :]
            self.betas = self.chooser.best(self.bounds(newest))

    def bounds(self, contexts: Array) -> tuple[Array, Array]:
        """Means (n, K) and widths (n, K, kinds), in the rewards' own units."""
        return self._in_units([*self.estimates(contexts)])

    def _assess(self, contexts: Array, widths: bool) -> tuple[Array, Array]:
        if widths:
            return self.model.assess(contexts)
        return (means := self.model.predict(contexts)), np.zeros(means.shape)

    def _with_companion(self, contexts: Array, means: Array, variances: Array) -> Estimate:
        if companion := self.companion:
            centre, unit = self.model.features.centre, self.model.features.unit
            means = companion.blend(contexts, centre + unit * means)
            if self.chooser is not None:
                means = means - companion.doubts(contexts)
            means = (means - centre) / unit
        return Estimate(means, variances)

    def _in_units(self, estimates: list[Estimate]) -> tuple[Array, Array]:
        features = self.model.features
        means = finite(np.concatenate([each.mean for each in estimates]))
        widths = finite(np.atleast_3d(np.concatenate([each.width for each in estimates])))
        return features.centre + features.unit * means, features.unit * widths


class Pessimist(Policy):
    """A policy for logs. It learns and answers in batches, and never explores."""

    rule: LCB = LCB()
    first_pulls = ForcedPulls().fixed(warmup=0)
    mixture = False  # its output is the uniform mixture of the policies along the way

    def learn(self, records: Records) -> None:
        records = self._in_order(records)[: max(0, self.model.capacity - self.t)]
        for piece in pieces(records, self.t):
            self.rule.before_learning(piece, self.t)
            self.model.fit(piece)
            self.t += len(piece)
        if len(records):
            self.rule.after_learning(records, self.t)

    def update(self, context: Array, arm: int, reward: float) -> None:
        self.learn(Records.one(context, arm, reward))

    def select(self, context: Array, offered: Array | None = None) -> int:
        return int(self.act(np.asarray(context)[None], offered)[0])

    def act(self, contexts: Array, offered: Array | None = None) -> Array:
        arms, best = self._best(self.model.checked(np.asarray(contexts)), offered)
        tied = best.sum(axis=1) > 1
        arms[tied] = (best[tied] * (1 + self.rng.random(best[tied].shape))).argmax(axis=1)
        return np.asarray(arms)

    def _scores(self, contexts: Array) -> Array:
        if not self.t or not len(contexts):  # with no record, no arm is better than another
            return np.zeros((len(contexts), self.problem.arms))
        rule, widths = self.rule, bool(self.rule.betas.any())
        scores = [rule.scores(e) if widths else e.mean for e in rule.estimates(contexts, widths)]
        return finite(np.concatenate(scores))

    def _probabilities(self, contexts: Array, offered: Array) -> Array:
        best = self._best(contexts, offered)[1]
        return np.asarray(best / best.sum(axis=1, keepdims=True))

    def _best(self, contexts: Array, offered: Array | None) -> tuple[Array, Array]:
        """Each row's first best arm, and which arms are as good."""
        scores = self._scores(contexts)
        if offered is not None:
            scores[~self._masks(len(scores), offered)] = -np.inf
        arms = scores.argmax(axis=1)
        return arms, scores == np.take_along_axis(scores, arms[:, None], axis=1)


def pieces(records: Records, seen: int) -> Iterator[Records]:
    """Stretches of at most half of what came before, so that a model is never far out of date."""
    start = 0
    while start < len(records):
        stop = start + max(25, (seen + start) // 2)
        yield records[start:stop]
        start = stop
