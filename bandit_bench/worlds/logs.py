"""A user's log: someone else's decisions, of which the truth is not known."""

from typing import TYPE_CHECKING, Any

import numpy as np

from bandit_bench.errors import BenchError, SettingError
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
    reward: str | None = None
    cost: str | None = None  # in place of the reward: lower is better
    propensity: str | None = None
    eligible: str | None = None  # a column that lists the arms that each row allowed
    time: str | None = None  # a column by which the rows are put in order
    holdout: Fraction = 0.3  # the share of rows on which the learned policy is judged
    aside: tuple[str, ...] = ()  # names that may be columns of candidates' arms

    _fixed = frozenset({"switch", "aside"})

    def __post_init__(self) -> None:
        super().__post_init__()
        if bool(self.reward) == bool(self.cost):
            raise BenchError(
                f"data=log needs data.reward or data.cost{', not both' * bool(self.cost)}"
            )
        if self.order == "resample":
            raise SettingError("order=resample is not for a log: a record must be used only once")
        self.order = "file" if self.time else self.order
        self.offers = self.eligible is not None

    @property
    def metric(self) -> str:
        return "value"

    def read(self) -> Loaded:
        from bandit_bench.data.logs import Roles, load_log

        roles = Roles(
            self.action, self.reward, self.cost, self.propensity, self.eligible, self.time
        )
        return load_log(self.source(), roles, self.drop, self.keep, self.aside)

    def ordered(self, rounds: int, rng: np.random.Generator) -> Array:
        """In a shuffle, the rows of a unit stay together."""
        if (units := self.table.units) is None or self.order == "file":
            return super().ordered(rounds, rng)
        return np.argsort(rng.permutation(len(units))[units], kind="stable")[:rounds]

    def records(self, rows: Array, chances: Array | None = None) -> Records:
        table = self.table
        assert table.rewards is not None
        offered = None if table.offers is None else table.offers[rows]
        contexts, order = self.contexts(rows)[:], np.arange(len(rows))
        return Records(contexts, table.labels[rows], table.rewards[rows], chances, order, offered)

    def sample(self, most: int) -> Array:
        """Up to so many of its rows, always the same ones, in a random order."""
        count = min(len(self.table), most)
        return np.random.default_rng(0).choice(len(self.table), count, replace=False)

    def in_its_terms(self, measures: dict[str, Any]) -> dict[str, Any]:
        """Estimates of reward as the log has them: for costs, negated, with their ends swapped."""
        if not self.cost:
            return measures
        sources = {name: name for name in ("value", "lift", "ips", "snips")}
        for end, other in (("low", "high"), ("high", "low")):
            sources |= {f"{name}_{end}": f"{name}_{other}" for name in [*sources][:4]}
        sources |= {name: name for name in ("direct", "log_mean_reward")}
        given = {k: measures[v] for k, v in sources.items() if measures.get(v) is not None}
        return measures | {name: 0.0 - value for name, value in given.items()}

    def playable(self, rounds: int) -> tuple[int, list[str]]:
        notes = []
        if self.propensity is None:
            if not self._fitted.get("uniform"):  # once for all the jobs on this log
                rows = self.sample(min(100_000, 2**24 // self.encoder.features))
                replay.require_uniform(self.records(self._independent(rows)), len(self.table.arms))
                self._fitted["uniform"] = True
            notes.append("without data.propensity, the log's arms are taken to be uniformly random")
        rewards = np.asarray(self.table.rewards)[self._independent(np.arange(len(self.table)))]
        rounds = replay.rounds_of(rewards, float(self._chances().min()), rounds)
        return rounds, [*notes, f"replay plays {rounds:,} rounds of its {len(rewards):,} records"]

    def draw(self, rounds: int, rng: np.random.Generator) -> Bandit:
        chances, rows = self._chances(), self._independent(self.ordered(len(self.table), rng))
        rows = rows[: replay.records_for(rounds, least := float(chances.min()))]
        kept = rng.random(len(rows)) * chances[rows] < least
        return replay.Replay(self, rows[kept], rounds, np.flatnonzero(kept))

    def _independent(self, rows: Array) -> Array:
        """The first of each unit."""
        if self.table.units is None:
            return rows
        return rows[np.sort(np.unique(self.table.units[rows], return_index=True)[1])]

    def _chances(self) -> Array:
        """The propensities, or else those of a uniform choice."""
        table = self.table
        if table.propensities is not None:
            return table.propensities
        if table.offers is None:
            return np.full(len(table), 1 / len(table.arms))
        return np.asarray(1 / table.offers.sets.sum(axis=1)[table.offers.codes])
