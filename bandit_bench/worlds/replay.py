"""A log as an online world, by rejection sampling (Li et al. 2011).

With c the lowest propensity, a record is shown with chance c over its own, and it counts as a round
if the policy takes its arm. Any policy then keeps each record with chance c, whatever the context,
so the rounds that it plays are distributed as live ones would be.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Outcome, Records
from bandit_bench.intervals import mean_interval
from bandit_bench.worlds.bandits import Bandit

if TYPE_CHECKING:
    from bandit_bench.worlds.logs import Log

_LEAST_ROUNDS = 100
_LEAST_REWARDS = 10  # expected in those rounds, other than the commonest one
_SURE = 5.0  # standard deviations: chance goes so far once in three million times


def records_for(rounds: int, least: float) -> int:
    """So many are sure to give these rounds."""
    reach = _SURE * math.sqrt(1 - least) / 2
    return math.ceil((reach + math.sqrt(reach**2 + rounds)) ** 2 / least)


def rounds_of(log: Array, least: float, asked: int) -> int:
    """The same for every policy and seed, so that they can be compared. `log` has the rewards."""
    expected = least * len(log)
    sure = max(0, math.floor(expected - _SURE * math.sqrt(expected * (1 - least))))
    rounds, advice = min(sure, asked), "Raise rounds" if asked < sure else "Use a longer log"
    if rounds < _LEAST_ROUNDS:
        raise BenchError(
            f"too few records for replay: it would use {rounds:,} of {len(log):,}, and it needs "
            f"{_LEAST_ROUNDS}. It keeps a record with the chance of the lowest propensity, which "
            f"is {least:.3g}. {advice}"
        )
    counts = np.unique(log, return_counts=True)[1]
    if (rewards := rounds * (1 - counts.max() / len(log))) < _LEAST_REWARDS:
        raise BenchError(
            f"too few rewards for replay: it would use {rounds:,} of {len(log):,} records, with "
            f"about {rewards:.1f} rewards other than the commonest among them, and "
            f"it needs {_LEAST_REWARDS}. {advice}"
        )
    return rounds


def require_uniform(records: Records, arms: int) -> None:
    """Raises if one half of the records predicts the other half's arms better than chance."""
    from scipy import linalg

    half = len(records) // 2
    offered = np.ones((1, arms)) if records.offered is None else records.offered
    chances = offered / offered.sum(axis=1, keepdims=True)
    surprises = np.float32(records.arms[:, None] == np.arange(arms)) - chances
    x = np.pad(records.contexts[:, :1000], [(0, 0), (0, 1)], constant_values=1).astype(np.float64)
    for features in (x[:, -1:], x):  # the arms' shares alone, and then the contexts too
        fitted, others = features[:half], features[half:]
        gram = fitted.T @ fitted + 10 * np.eye(features.shape[1])
        scores = others @ linalg.solve(gram, fitted.T @ surprises[:half], assume_a="pos")
        theirs = chances[half:] if len(chances) > 1 else chances
        variance = (theirs * scores**2).sum() - ((theirs * scores).sum(axis=1) ** 2).sum()
        if np.vdot(scores, surprises[half:]) > _SURE * math.sqrt(max(variance, 1e-12)):
            raise BenchError(
                "the log's arms were not chosen uniformly at random, so replay needs "
                "data.propensity: a column with the chance that the logged arm had"
            )


class Replay(Bandit):
    """`contexts` has the records that are shown, of which only some count as rounds."""

    def __init__(self, world: Log, rows: Array, rounds: int, places: Array) -> None:
        """`places` has where each of them stood among the records that were read."""
        self._world, self._log = world, (log := world.table)
        self.contexts, self.arms, self.offers = world.contexts(rows), len(log.arms), world.offers
        self._rows, self._rounds, self._places = rows, rounds, places
        self._logged: list[int] = log.labels[self._rows].tolist()
        self._rewards = np.asarray(log.rewards)[self._rows]
        self._used: list[int] = []

    @property
    def rounds(self) -> int:
        return self._rounds

    def pull(self, t: int, arm: int) -> float | None:
        if arm != self._logged[t]:
            return None
        self._used.append(t)
        return float(self._rewards.item(t))

    def offered(self, rounds: slice) -> Array | None:
        return None if self._log.offers is None else self._log.offers[self._rows[rounds]]

    def outcome(self, arms: Array, rewards: Array) -> Outcome:
        if len(arms) < self.rounds:
            raise BenchError(
                f"the log agreed with the policy in {len(arms):,} rounds, and by its propensities "
                f"it should have in over {self.rounds:,}. Either they are wrong, or the policy "
                "takes arms where the log never does: list each row's arms in data.eligible"
            )
        logged = np.asarray(self._log.rewards)
        low, high = mean_interval(rewards, float(logged.min()), float(logged.max()))
        measures = {
            "value": float(rewards.mean()),
            "value_low": low,
            "value_high": high,
            "records_used": len(arms),
            "records_read": int(self._places[self._used[-1]]) + 1,
            "log_mean_reward": float(logged.mean()),
        }
        costs = {"reward": 0.0 - rewards} if self._world.cost else {}
        rows = self._log.place_of(self._rows[self._used])
        return self._world.in_its_terms(measures), {"row": rows} | costs
