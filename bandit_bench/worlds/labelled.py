"""A labelled table as a world, with an arm for each class."""

from dataclasses import field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bandit_bench.errors import BenchError, SettingError
from bandit_bench.interface import Array, Contexts
from bandit_bench.part import Count, Share
from bandit_bench.worlds.bandits import Bandit, SimulatedBandit
from bandit_bench.worlds.tables import EncodedRows, TableWorld

if TYPE_CHECKING:
    from bandit_bench.data.load import Loaded


class Labelled(TableWorld):
    pay: tuple[Share, Share] | None = None  # the chance that a wrong arm pays 1, and the right one

    def __post_init__(self) -> None:
        try:
            super().__post_init__()
        except SettingError as error:
            if str(error).startswith("pay="):
                raise self._bad_pay() from None
            raise
        if self.pay and self.pay[0] > self.pay[1]:
            raise self._bad_pay()

    def _bad_pay(self) -> SettingError:
        return SettingError(
            f"pay={self.pay} is not valid: it must be [a,b], the chances that a wrong arm and the "
            "right one pay, with 0 ≤ a ≤ b ≤ 1"
        )

    def opened(self, encodings: dict[str, Any], cache: dict[Any, Any]) -> Self:
        world = super().opened(encodings, cache)
        if world.encoder.empty:
            raise BenchError("no column is left to learn from: each is constant or an ID")
        return world

    def bandit_of(self, contexts: EncodedRows, rng: np.random.Generator) -> Bandit:
        labels, arms = self.table.labels[contexts.rows], len(self.table.arms)
        if self.pay is None:
            return TableBandit(contexts, labels, arms)
        return ChancyBandit(contexts, labels, arms, self.pay, rng)


class File(Labelled):
    path: str | None = None
    label: str

    def read(self) -> Loaded:
        from bandit_bench.data.load import load

        return load(self.source(), self.label, drop=self.drop, keep=self.keep)


class OpenML(Labelled):
    id: Count
    label: str | None = None  # OpenML's default target

    def read(self) -> Loaded:
        from bandit_bench.data import load, openml_cache

        frame = openml_cache.fetch(self.id, needs_target=not self.label)
        return load.load(frame, self.label, drop=self.drop, keep=self.keep)


class Known(Labelled):
    """A table whose shape we know, and that has no ID among its columns once `drop` is gone."""

    id: Count
    file: str = field(compare=False)  # its name where it is kept, without .parquet
    shape: tuple[int, int] = field(compare=False)
    first_rows: Count | None = None

    _fixed = frozenset({"id", "file", "shape", "first_rows", "drop", "keep"})

    def read(self) -> Loaded:
        from bandit_bench.data.load import known_table, load

        frame = known_table(self.file, self.id, self.shape, self.drop)
        return load(frame.iloc[: self.first_rows], None, trusted=True)


class MushroomRisk(Known):
    """Of Blundell et al. (2015). Abstaining pays 0. Eating pays 5, but a poisonous mushroom pays
    −35 half of the time."""

    order = "resample"

    _fixed = Known._fixed | {"pay"}

    def opened(self, encodings: dict[str, Any], cache: dict[Any, Any]) -> Self:
        world = super().opened(encodings, cache)
        world.account = f"{len(world.table):,} mushrooms, and 2 arms: abstain, eat"
        return world

    def labels(self) -> list[str]:
        return ["abstain", "eat"]

    def bandit_of(self, contexts: EncodedRows, rng: np.random.Generator) -> Bandit:
        kinds = np.array([name[0].lower() for name in self.table.arms])
        if sorted(kinds) != ["e", "p"]:
            raise BenchError(f"the mushrooms must be edible or poisonous, not {self.table.arms}")
        poisonous = (kinds == "p")[self.table.labels[contexts.rows], None]
        sickens = poisonous & (rng.random(poisonous.shape) < 0.5)
        expected, paid = np.where(poisonous, [0, -15], [0, 5]), np.where(sickens, [0, -35], [0, 5])
        bandit = SimulatedBandit(np.zeros((len(contexts), 0)), expected, paid)
        bandit.contexts = contexts
        return bandit


class TableBandit(Bandit):
    """The reward is 1 for the row's class and 0 otherwise, so regret counts mistakes."""

    _pay = 0.0, 1.0

    def __init__(self, contexts: Contexts, labels: Array, arms: int) -> None:
        self.contexts, self.best, self.arms = contexts, labels, arms
        self._labels: list[int] = labels.tolist()

    def pull(self, t: int, arm: int) -> float:
        return 1.0 if arm == self._labels[t] else 0.0

    def expected(self, rounds: slice) -> Array:
        return np.where(self.best[rounds, None] == np.arange(self.arms), *self._pay[::-1])


class ChancyBandit(TableBandit):
    """A wrong arm pays 1 with one chance, and the right one with another."""

    def __init__(
        self,
        contexts: Contexts,
        labels: Array,
        arms: int,
        pay: tuple[float, float],
        rng: np.random.Generator,
    ) -> None:
        super().__init__(contexts, labels, arms)
        self._pay, luck = pay, rng.random(len(labels))
        self._wrong_pays, self._right_pays = ((luck < chance).tolist() for chance in pay)

    def pull(self, t: int, arm: int) -> float:
        return 1.0 if (self._right_pays if arm == self._labels[t] else self._wrong_pays)[t] else 0.0
