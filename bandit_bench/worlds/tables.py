"""A labelled table as a world: an arm for each class, and a shuffle of the rows for each seed."""

import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bandit_bench import machine
from bandit_bench.data.encoding import Encoder, Encoding
from bandit_bench.data.table import Columns
from bandit_bench.interface import Array, Contexts, Problem
from bandit_bench.part import Count
from bandit_bench.worlds.world import World

if TYPE_CHECKING:
    from bandit_bench.data.load import Loaded


class TableWorld(World):
    """A subclass says how its table is read. Opened, it holds only arrays, so workers need no
    pandas."""

    encoding: Encoding | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    frame: Any = field(default=None, compare=False, repr=False)  # a DataFrame, from Python

    def read(self) -> "Loaded":
        raise NotImplementedError

    def loaded(self, cache: dict[Any, Any]) -> "Loaded":
        if (key := (repr(self.replace(encoding=None)), id(self.frame))) not in cache:
            cache[key] = self.read()
        return cache[key]  # type: ignore[no-any-return]

    def opened(self, encodings: dict[str, Any], cache: dict[Any, Any]) -> Self:
        loaded, world = self.loaded(cache), self.replace(frame=None)
        world._hold(loaded, encodings, cache.setdefault(id(loaded), {}))
        return world.encoded(self.encoding or world._default)

    def _hold(
        self, loaded: "Loaded", encodings: dict[str, Any], fitted: dict[str, Encoder]
    ) -> None:
        self.table, self.checksum, self._encoders = loaded.table, loaded.checksum, fitted
        self.account = "\n  ".join(loaded.account)
        self._default: Encoding = encodings["images" if loaded.has_images else "tables"]

    def encoded(self, encoding: Encoding) -> Self:
        if encoding not in self._encoders:
            with machine.one_thread():  # the same features, whatever the cores
                self._encoders[encoding] = Encoder(self.table.columns, encoding)
        other = copy.copy(self)
        other.encoding = encoding
        return other

    @property
    def encoder(self) -> Encoder:
        return self._encoders[str(self.encoding)]

    def changed(self) -> dict[str, Any]:
        return {} if self.encoding == self._default else {"encoding": self.encoding}

    def rows(self) -> int:
        return len(self.table)

    def labels(self) -> list[str]:
        return list(self.table.arms)

    def problem(self, rounds: int) -> Problem:
        return Problem(len(self.table.arms), self.encoder.features, rounds)

    def shuffled(self, rounds: int, rng: np.random.Generator) -> "EncodedRows":
        rows = rng.permutation(len(self.table))[:rounds]
        return EncodedRows(self.encoder, self.table.columns, rows)

    def draw(self, rounds: int, rng: np.random.Generator) -> "TableBandit":
        contexts = self.shuffled(rounds, rng)
        return TableBandit(contexts, self.table.labels[contexts.rows], len(self.table.arms))


class File(TableWorld):
    path: str | None = None
    label: str

    def read(self) -> "Loaded":
        from bandit_bench.data.load import load

        source = self.path if self.frame is None else self.frame
        return load(source, self.label, drop=self.drop, keep=self.keep)


class OpenML(TableWorld):
    id: Count
    label: str | None = None  # OpenML's default target

    def read(self) -> "Loaded":
        from bandit_bench.data import load, openml_cache

        frame = openml_cache.fetch(self.id, needs_target=not self.label)
        return load.load(frame, self.label, drop=self.drop, keep=self.keep)


class Known(TableWorld):
    """A table whose shape we know, and that has no ID among its columns once `drop` is gone."""

    id: Count
    file: str = field(compare=False)  # its name where it is kept, without .parquet
    shape: tuple[int, int] = field(compare=False)
    first_rows: Count | None = None

    _fixed = frozenset({"id", "file", "shape", "first_rows", "drop", "keep"})

    def read(self) -> "Loaded":
        from bandit_bench.data.load import known_table, load

        frame = known_table(self.file, self.id, self.shape, self.drop)
        return load(frame.iloc[: self.first_rows], None, trusted=True)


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


class TableBandit:
    """The reward is 1 for the row's class and 0 otherwise, so regret counts mistakes."""

    def __init__(self, contexts: Contexts, labels: Array, arms: int) -> None:
        self.contexts, self.best, self.arms = contexts, labels, arms
        self._labels: list[int] = labels.tolist()

    def pull(self, t: int, arm: int) -> float:
        return 1.0 if arm == self._labels[t] else 0.0

    def regrets(self, arms: Array, first: int = 0) -> Array:
        return np.asarray(arms != self.best[first : first + len(arms)], np.float64)
