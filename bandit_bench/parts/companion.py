"""A linear model beside an offline network, for logs that are too noisy for the network alone."""

import numpy as np

from bandit_bench import engine
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.saving import Saved


class Companion(Saved):
    """It reads the table's own columns. The network's share of the mean is whatever would have
    predicted best on the later half of the log, before either model had learned from it."""

    _saved = "ridge errors share noise"

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._columns = problem.own_columns()
        heads = 1 if problem.shared else problem.arms
        self.ridge = engine.evidence.EvidenceRidge(heads, len(self._columns))
        self.errors = np.zeros((0, 2))  # the linear model's and the network's
        self.share, self.noise = 1.0, 0.0

    def blend(self, contexts: Array, network: Array) -> Array:
        if self.share == 1:
            return network
        linear = self.ridge.means(self._inputs(contexts)).reshape(network.shape)
        return self.share * network + (1 - self.share) * linear

    def doubts(self, contexts: Array) -> Array:
        """(n, K) deviations of the linear model's means, beyond twice the best known arm's. They
        are 0 on an even log, and large for an arm that the log never took in such a context."""
        widths = self.ridge.widths(self._inputs(contexts)).reshape(len(contexts), -1)
        excess: Array = widths - 2 * widths.min(axis=1, keepdims=True)
        return np.asarray(self.noise * excess.clip(0))

    def judge(self, records: Records, network: Array, seen: int) -> None:
        """Takes the network's means for records that neither model has learned from yet."""
        own, heads = self._logged(records)
        rows = np.arange(len(records))
        predicted = self.ridge.means(own)[rows, heads], network[rows, records.arms]
        errors = records.rewards[:, None] - np.transpose(predicted)
        self.errors = np.vstack([self.errors, errors])[-max(seen // 2, len(records)) :]
        linear, gap = self.errors[:, 0], self.errors[:, 0] - self.errors[:, 1]
        self.share = float(np.clip(linear @ gap / (gap @ gap or 1), 0, 1))
        self.noise = float(np.sqrt(np.mean((linear - self.share * gap) ** 2)))

    def learn(self, records: Records) -> None:
        self.ridge.add(*self._logged(records), records.rewards)

    def _inputs(self, contexts: Array) -> Array:
        rows = self._problem.of_arms(contexts) if self._problem.shared else contexts
        return rows[..., self._columns].reshape(-1, len(self._columns))

    def _logged(self, records: Records) -> tuple[Array, Array]:
        own = self._problem.of_arms(records.contexts, records.arms[:, None])[:, 0]
        return own[:, self._columns], records.arms * (not self._problem.shared)
