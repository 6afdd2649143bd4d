"""The rewards' scale, so that no default depends on their units."""

import sys

from bandit_bench.interface import Array
from bandit_bench.saving import Saved


def reward_scale(rewards: Array) -> tuple[float, float]:
    """A centre and a unit: midway between, and the gap between, the high and the low rewards.

    High and low mean above and below the average. Rewards of 0 and 1 become ∓½ however rare
    either is, and other rewards get the same spread in whatever unit they come.
    """
    high = rewards > rewards.mean()
    if high.all() or not high.any():
        return _sole_origin(float(rewards[0])) + 0.5, 1.0
    top, bottom = float(rewards[high].mean()), float(rewards[~high].mean())
    return (top + bottom) / 2, top - bottom


def _sole_origin(reward: float) -> float:
    """While all the rewards are the same they count as failures, unless they are 1."""
    return 0.0 if reward == 1 else reward


class RewardRange(Saved):
    """For a model that keeps no history. (reward − origin)/unit runs from 0 to 1."""

    _saved = "low high origin unit graded"

    def __init__(self, *rewards: float, fixed: bool = False) -> None:
        """A `fixed` one holds every reward already, and so leaves them as they are."""
        self.high = sys.float_info.max if fixed else -sys.float_info.max
        self.low = -self.high
        self.origin, self.unit = 0.0, 1.0
        self.graded = False  # more than two values have come, so a far better one may exist
        for reward in rewards:
            self.add(reward)

    def add(self, reward: float) -> None:
        if reward in (self.low, self.high):
            return
        self.graded = bool(self.low < self.high)
        if not self.low < reward < self.high:
            self.low, self.high = float(min(self.low, reward)), float(max(self.high, reward))
            self.origin = self.low if self.low < self.high else _sole_origin(self.low)
            self.unit = self.high - self.low or 1.0
