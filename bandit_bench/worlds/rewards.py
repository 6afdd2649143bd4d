"""A user's table with a column of rewards for each arm."""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from annotated_types import MinLen

from bandit_bench.interface import Array
from bandit_bench.worlds.bandits import Bandit
from bandit_bench.worlds.tables import EncodedRows, WithItems

if TYPE_CHECKING:
    from bandit_bench.data.load import Loaded


class RewardTable(WithItems):
    path: str | None = None
    rewards: Annotated[tuple[str, ...], MinLen(1)]  # the columns; a blank is an arm not on offer

    def read(self) -> Loaded:
        from bandit_bench.data.load import load_rewards

        return load_rewards(self.source(), self.rewards, self.drop, self.keep)

    def _hold(self, loaded: Loaded, encodings: dict[str, Any], fitted: dict[str, Any]) -> None:
        super()._hold(loaded, encodings, fitted)
        self.offers = bool(np.isnan(np.min(np.asarray(self.table.rewards))))

    def bandit_of(self, contexts: EncodedRows, rng: np.random.Generator) -> Bandit:
        return RewardBandit(contexts, np.asarray(self.table.rewards), self.offers)


class RewardBandit(Bandit):
    """A row's rewards count as its expected ones, so regret is against the row's highest."""

    def __init__(self, contexts: EncodedRows, rewards: Array, offers: bool) -> None:
        self.contexts, self.arms, self.offers = contexts, rewards.shape[1], offers
        self._rewards, self._rows = rewards, contexts.rows

    def pull(self, t: int, arm: int) -> float:
        return float(self._rewards.item(self._rows.item(t), arm))

    def expected(self, rounds: slice) -> Array:
        return np.asarray(self._rewards[self._rows[rounds]])
