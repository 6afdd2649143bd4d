"""A user's log: someone else's decisions, of which the truth is not known."""

from typing import TYPE_CHECKING

import numpy as np

from bandit_bench.errors import SettingError
from bandit_bench.interface import Array, Records
from bandit_bench.part import Fraction
from bandit_bench.worlds import replay
from bandit_bench.worlds.bandits import Bandit
from bandit_bench.worlds.tables import WithItems

if TYPE_CHECKING:
    from bandit_bench.data.load import Loaded


class Log(WithItems):
    path: str | None = None
    action: str
    reward: str
    propensity: str | None = None
    eligible: str | None = None  # a column that lists the arms that each row allowed
    holdout: Fraction = 0.3  # the share of rows on which the learned policy is judged

    _fixed = frozenset({"switch"})

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.order == "resample":
            raise SettingError("order=resample is not for a log: a record must be used only once")
        self.offers = self.eligible is not None

    @property
    def metric(self) -> str:
        return "value"

    def read(self) -> "Loaded":
        from bandit_bench.data.load import load

        columns = self.action, self.reward, self.propensity
        return load(self.source(), *columns, self.drop, self.keep, eligible=self.eligible)

    def records(self, rows: Array) -> Records:
        table = self.table
        assert table.rewards is not None
        offered = None if table.offers is None else table.offers[rows]
        contexts, order = self.contexts(rows)[:], np.arange(len(rows))
        chances = self.chances()[rows]
        return Records(contexts, table.labels[rows], table.rewards[rows], chances, order, offered)

    def chances(self) -> Array:
        """The propensities, or else those of a uniform choice."""
        table = self.table
        if table.propensities is not None:
            return table.propensities
        if table.offers is None:
            return np.full(len(table), 1 / len(table.arms))
        return np.asarray(1 / table.offers.sets.sum(axis=1)[table.offers.codes])

    def playable(self, rounds: int) -> tuple[int, list[str]]:
        notes = []
        if self.propensity is None:
            if not self._fitted.get("uniform"):  # once for all the jobs on this log
                replay.require_uniform(self.records(self._some_rows()))
                self._fitted["uniform"] = True
            notes.append("without data.propensity, the log's arms are taken to be uniformly random")
        rounds = replay.rounds_of(self.table, float(self.chances().min()), rounds)
        return rounds, [
            *notes,
            f"replay plays {rounds:,} rounds of its {len(self.table):,} records",
        ]

    def _some_rows(self) -> Array:
        count = min(len(self.table), 100_000, 2**24 // max(self.encoder.features, 40))
        return np.random.default_rng(0).choice(len(self.table), count, replace=False)

    def draw(self, rounds: int, rng: np.random.Generator) -> Bandit:
        chances = self.chances()
        rows = self.ordered(replay.records_for(rounds, least := float(chances.min())), rng)
        kept = rng.random(len(rows)) * chances[rows] < least
        return replay.Replay(self.table, self.contexts(rows[kept]), rounds, np.flatnonzero(kept))
