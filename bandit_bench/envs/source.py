"""All that a worker needs to make the bandit of any seed."""

from dataclasses import dataclass

import numpy as np

from bandit_bench.config.settings import Data
from bandit_bench.data.encoding import Encoder
from bandit_bench.data.table import Columns, Table
from bandit_bench.envs.bandits import Bandit, SyntheticBandit, TableBandit
from bandit_bench.problem import Array, Problem


@dataclass(frozen=True)
class EncodedRows:
    """Encodes rounds when they are asked for, so that a long run never holds them all."""

    encoder: Encoder
    columns: Columns
    rows: Array

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rounds: slice) -> Array:
        return self.encoder(self.columns, self.rows[rounds])


@dataclass(frozen=True)
class TableSource:
    table: Table
    encoder: Encoder
    behaviour_encoder: Encoder | None = None  # so that a log is the same whoever learns from it

    def problem(self, rounds: int) -> Problem:
        return Problem(len(self.table.arms), self.encoder.features, rounds)

    def rows(self, count: int, rng: np.random.Generator) -> Array:
        return rng.permutation(len(self.table))[:count]

    def bandit(self, rounds: int, rng: np.random.Generator) -> Bandit:
        rows = self.rows(rounds, rng)
        contexts = EncodedRows(self.encoder, self.table.columns, rows)
        return TableBandit(contexts, self.table.labels[rows], len(self.table.arms))


@dataclass(frozen=True)
class SyntheticSource:
    data: Data

    def problem(self, rounds: int) -> Problem:
        return Problem(self.data.arms, self.data.features, rounds, per_arm=True)

    def bandit(self, rounds: int, rng: np.random.Generator) -> Bandit:
        data = self.data
        return SyntheticBandit(data.name, rounds, data.arms, data.features, data.noise, rng)


Source = TableSource | SyntheticSource


def streams(seed: int) -> tuple[np.random.Generator, np.random.Generator]:
    """The world's random numbers, which are the same for every algorithm, and the policy's."""
    return np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1])
