"""What the worlds that read a table share: its encodings, and the order of its rows."""

import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from bandit_bench import machine
from bandit_bench.data.encoding import Encoder, Encoding, looks_like_images
from bandit_bench.data.table import Columns
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem
from bandit_bench.worlds.bandits import Bandit
from bandit_bench.worlds.world import World

if TYPE_CHECKING:
    from bandit_bench.data.load import Loaded, Source

_FIRST_ROWS = 1000  # in file order, the encoder sees these, or a tenth of a shorter table
_AFTER_READING = ("encoding", "order", "switch", "pay", "items", "frame", "holdout")


class TableWorld(World):
    """A subclass says how its table is read, and what a row pays. Opened, it holds only arrays, so
    workers need no pandas."""

    encoding: Encoding | None = None
    order: Literal["shuffle", "file", "resample"] = "shuffle"
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    frame: Any = field(default=None, compare=False, repr=False)  # a DataFrame, from Python

    def read(self) -> Loaded:
        raise NotImplementedError

    def bandit_of(self, contexts: EncodedRows, rng: np.random.Generator) -> Bandit:
        raise NotImplementedError

    def source(self) -> Source:
        return getattr(self, "path", None) if self.frame is None else self.frame

    def loaded(self, cache: dict[Any, Any]) -> Loaded:
        own = {name: value for name, value in self._fields().items() if name not in _AFTER_READING}
        if (key := (type(self).read, repr(own), id(self.frame))) not in cache:
            cache[key] = self.read()
        return cache[key]  # type: ignore[no-any-return]

    def opened(self, encodings: dict[str, Any], cache: dict[Any, Any]) -> Self:
        loaded, world = self.loaded(cache), self.replace(frame=None)
        world._hold(loaded, encodings, cache.setdefault((id(loaded), self.order == "file"), {}))
        return world.encoded(self.encoding or world._default)

    def _hold(self, loaded: Loaded, encodings: dict[str, Any], fitted: dict[str, Any]) -> None:
        self.table, self.checksum, self._fitted = loaded.table, loaded.checksum, fitted
        self.account = "\n  ".join(loaded.account)
        if "kind" not in fitted:
            fitted["kind"] = "images" if looks_like_images(self._known()) else "tables"
        self._default: Encoding = encodings[fitted["kind"]]

    def _known(self) -> Columns:
        """The rows that an encoder may be fitted on. In file order, later ones are the future."""
        first = min(_FIRST_ROWS, len(self.table) // 10 + 1)
        return self.table.columns.first(first) if self.order == "file" else self.table.columns

    def encoded(self, encoding: Encoding) -> Self:
        if encoding not in self._fitted:
            with machine.one_thread():  # the same features, whatever the cores
                self._fitted[encoding] = Encoder(self._known(), encoding, self.order == "file")
        other = copy.copy(self)
        other.encoding = encoding
        return other

    @property
    def encoder(self) -> Encoder:
        return self._fitted[str(self.encoding)]  # type: ignore[no-any-return]

    def changed(self) -> dict[str, Any]:
        return {} if self.encoding == self._default else {"encoding": self.encoding}

    def identity(self) -> dict[str, Any]:
        return {k: v for k, v in super().identity().items() if (k, v) != ("order", "shuffle")}

    def rows(self) -> int | None:
        return None if self.order == "resample" else len(self.table)

    def labels(self) -> list[str]:
        return list(self.table.arms)

    def problem(self, rounds: int) -> Problem:
        encoder = self.encoder
        return Problem(len(self.labels()), encoder.features, rounds, columns=encoder.columns)

    def ordered(self, rounds: int, rng: np.random.Generator) -> Array:
        """The row of each round."""
        if self.order == "resample":
            return rng.spawn(1)[0].integers(len(self.table), size=rounds)
        return (np.arange if self.order == "file" else rng.permutation)(len(self.table))[:rounds]

    def contexts(self, rows: Array) -> EncodedRows:
        return EncodedRows(self.encoder, self.table.columns, rows)

    def draw(self, rounds: int, rng: np.random.Generator) -> Bandit:
        return self._placed(self.ordered(rounds, rng), rng)

    def draw_apart(self, rounds: int, others: int, rng: np.random.Generator) -> Bandit:
        if self.order != "resample":
            return self.draw(rounds + others, rng)
        tested, logged = np.split(rng.permutation(len(self.table)), [-(-len(self.table) // 5)])
        return self._placed(np.append(rng.choice(logged, rounds), rng.choice(tested, others)), rng)

    def _placed(self, rows: Array, rng: np.random.Generator) -> Bandit:
        bandit = self.bandit_of(self.contexts(rows), rng.spawn(1)[0])
        bandit.rows = self.table.place_of(rows)
        return bandit


class WithItems(TableWorld):
    """A table whose arms may have features of their own."""

    items: Any = None  # a file or a DataFrame; once it is read, a name and a checksum

    _item_features = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.items is None or isinstance(self.items, str) or hasattr(self.items, "iloc")):
            raise BenchError("data.items must be a file or a DataFrame")

    @property
    def shared(self) -> bool:
        return self.items is not None

    def opened(self, encodings: dict[str, Any], cache: dict[Any, Any]) -> Self:
        world = super().opened(encodings, cache)
        if self.items is not None:
            from bandit_bench.data.items import load_items

            key = "items", self.items if isinstance(self.items, str) else id(self.items)
            if (*key, world.table.arms) not in cache:
                cache[*key, world.table.arms] = load_items(self.items, world.table.arms)
            items = cache[*key, world.table.arms]
            world.items, world._item_features = items.name, items.features
            world.account = "\n  ".join([world.account, *items.account])
        return world

    def problem(self, rounds: int) -> Problem:
        items = None if self._item_features is None else np.array(self._item_features)
        return replace(super().problem(rounds), items=items)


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
