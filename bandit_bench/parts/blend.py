"""A linear model beside an online network, for rewards that are too noisy for the network alone."""

from typing import Any

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem
from bandit_bench.parts.estimate import Estimate
from bandit_bench.parts.network import Network
from bandit_bench.parts.ridge import Ridge
from bandit_bench.saving import Saved

_TRUST = 80  # rounds in the network's favour, before there is evidence
_REACH = 6.5  # of the linear model's deviations in a width, at round 1000: 1.1 of them at α = 0.17


class Blended(Ridge):
    """Ridge regression on a network's last layer, blended with a linear model. It is for play a
    round at a time; a `Pessimist` has `LCB(linear=True)` instead."""

    features: Network = Network()
    linear: bool = True

    _saved = "blend"

    def measures(self) -> dict[str, float]:
        return {"network_share": 1 - self.blend.share} if self.blend else {}

    def begin(self, problem: Problem, rng: np.random.Generator, **options: Any) -> None:
        super().begin(problem, rng, **options)
        self.blend = Blend(self.features, not self.samples_noise) if self.linear else None

    def prepare(self, contexts: Array) -> None:
        super().prepare(contexts)
        if self.blend:
            self.blend.prepare(contexts)

    def estimate(self, context: Array) -> Estimate:
        own, blend = super().estimate(context), self.blend
        if not blend or not blend.share:
            return own
        row = self._posterior.row
        both = engine.rounds.blend(
            self.regression.predict(row), 1 - blend.share, blend.prepared, row
        )
        estimate = Estimate(both[0], both[1])
        estimate.draws = own.draws  # type: ignore[method-assign]
        return estimate

    def update(self, context: Array, arm: int, reward: float) -> None:
        error = self.regress(context, arm, reward)
        self.train(context, arm, reward)
        if self.blend and self.blend.update(error):
            self.forget()


class Blend(Saved):
    """The linear model's `share` of the mean is whatever would have predicted best, before either
    model had seen the reward. Errors in training say nothing, as a network can memorise noise.

    The linear model reads the table's own columns, from the network's history.
    """

    _saved = "ridge share _reach _errors _sums _judged _fitted _bounds"

    def __init__(self, network: Network, noisy_widths: bool) -> None:
        """`noisy_widths` is false where the rule multiplies a width by the noise itself."""
        problem = network.problem
        self._network, self._noisy_widths = network, noisy_widths
        self._columns, self._shared = problem.own_columns(), problem.shared
        self.ridge = engine.evidence.Posterior(
            1 if self._shared else problem.arms, len(self._columns)
        )
        self.share = self._reach = 0.0
        self._errors: list[float] = []  # the network's, in this epoch
        self._sums = np.zeros(2)  # of least squares for the share
        self._judged = self._fitted = 0  # the rounds played by then
        self._bounds = 0.0, 0.0  # of the rewards, so that a stray input can give no wild mean

    def prepare(self, contexts: Array) -> None:
        """Works out its part of each arm's mean and width, (n, 2, K)."""
        if not self.share:
            return
        network, rows = self._network, len(contexts)
        x = network.input_columns(contexts, self._columns).reshape(-1, len(self._columns))
        means = (self._means(x).reshape(rows, -1) - network.centre) / network.unit
        widths = self.ridge.widths(x).reshape(rows, -1) if self._reach else np.zeros(means.shape)
        self.prepared = np.stack([self.share * means, self._reach * widths], axis=1)

    def update(self, error: float) -> bool:
        """Follows the network's own update. Returns whether prepared rounds are out of date."""
        self._errors.append(error)
        if (network := self._network).played == self._judged:
            return False
        history, kept = network.history, network.history.count
        inputs, rewards = history.inputs[:kept], history.rewards[:kept]
        heads = history.arms[:kept] * (not self._shared)
        if self._fitted:
            self._judge(inputs, heads, rewards)
        self._errors, self._judged = [], network.played
        earned = min(max(self._sums[0] / (self._sums[1] or 1), 0), 1)
        # A fit is left to grow older where it is dear, or of little use.
        growth = max(0.1, min(len(self._columns), 150) / 300) if earned > 0.25 else 0.5
        if network.played - self._fitted >= kept * growth:
            self.ridge.fit(inputs.take(self._columns, axis=1), heads, rewards, network.unit)
            self._fitted, self._bounds = network.played, (rewards.min(), rewards.max())

        self.share = earned * kept / (kept + _TRUST)
        # A poor linear model takes what it cannot fit for noise, and would explore far too much.
        belief = min(max(2 * self.share - 0.6, 0), 1)
        noise = self.ridge.noise / network.unit if self._noisy_widths else 1.0
        self._reach = belief * noise * _REACH * (kept / 1000) ** -0.15
        return True

    def _judge(self, inputs: Array, heads: Array, rewards: Array) -> None:
        """Round t counts as √t, since both models improve."""
        kept, own = len(rewards), np.array(self._errors[-len(rewards) :])
        new = slice(kept - len(own), None)
        linear = self._means(inputs[new, self._columns])[np.arange(len(own)), heads[new]]
        gaps = own - (rewards[new] - linear)
        self._sums *= (kept / (kept + len(self._errors))) ** 0.5
        self._sums += own @ gaps, gaps @ gaps

    def _means(self, x: Array) -> Array:
        return self.ridge.means(x).clip(*self._bounds)
