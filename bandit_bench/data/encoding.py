"""What a policy is shown. An encoder is fitted on contexts alone, never on a label."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from bandit_bench.data.numeric import Bins, Components, Standard, Tamed, Unchanged, Whitened
from bandit_bench.data.table import Columns
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array
from bandit_bench.limits import MAX_FEATURES
from bandit_bench.machine import require_memory
from bandit_bench.saving import Saved

Encoding = Literal["unit", "standard", "bins", "pixels", "components"]

_SAMPLE = 2**24  # numbers that statistics are fitted on, from at most 50,000 rows
_CHUNK = 2**18  # numbers encoded at a time, so that the intermediate arrays stay in the cache
# How far out a tail may run (see `Tamed`). Fine bins keep a column's middle apart by themselves,
# so beside them a long tail stays as it is: rare classes may be there.
_TAIL, _BINNED_TAIL = 30, 10_000


def _sample(columns: Columns) -> Array:
    size = int(np.clip(_SAMPLE // max(1, columns.numbers.shape[1]), 2000, 50_000))
    if len(columns) > size:
        rows = np.random.default_rng(0).choice(len(columns), size, replace=False)
        columns = columns.take(np.sort(rows))
    return columns.numbers.astype(np.float64)


def _pooled(sample: Array, ends: Array) -> Tamed:
    """Pixels share one scale, so they are judged as one column."""
    values = np.append(sample[:: max(1, len(sample) // 200)], [ends.min(), ends.max()])
    return Tamed(values[:, None], _TAIL)


def looks_like_images(columns: Columns) -> bool:
    """Many numeric columns on one bounded scale, which move together as pixels do."""
    numbers = columns.numbers
    if columns.levels or numbers.shape[1] < 64:
        return False
    low, high = numbers.min(axis=0).astype(float), numbers.max(axis=0).astype(float)
    if not np.mean((low == low.min()) & (high == high.max())) >= 0.5:
        return False
    sample = numbers[:: max(1, len(numbers) // 500), :4096].astype(np.float64)
    if len(_pooled(sample, np.array([low, high])).columns):
        return False  # the shared range is that of a few wild rows
    sample = (sample - sample.mean(axis=0)) / (high.max() - low.min() or 1)
    variances = np.linalg.eigvalsh(sample @ sample.T)[::-1]
    leading = min(Components.COUNT, min(sample.shape) // 4)
    return bool(variances[:leading].sum() > 0.7 * variances.sum())


class Encoder(Saved):
    """Turns rows into float32 contexts. docs/data.md describes each encoding."""

    _saved = """encoding features columns empty _low _high _gaps _fill
        _flags _quiet _numeric _tamed _scale _levels _hot _parts"""

    def __init__(self, columns: Columns, encoding: Encoding, partial: bool = False) -> None:
        """With `partial`, these are a table's first rows, and its later ones may be unlike them."""
        self.encoding = encoding
        numbers, sample = columns.numbers, _sample(columns)
        self._low = np.fmin.reduce(numbers, axis=0).astype(np.float64)
        self._high = np.fmax.reduce(numbers, axis=0).astype(np.float64)
        self._gaps = np.flatnonzero(np.isnan(numbers).any(axis=0))
        # New rows may have a gap where the table has none.
        self._fill = np.quantile(sample[:: max(1, len(sample) // 500)], 0.5, axis=0, method="lower")
        for column in self._gaps:
            if np.isnan(self._low[column]):  # it is blank so far
                self._low[column] = self._high[column] = self._fill[column] = 0
            else:
                self._fill[column] = np.nanmedian(numbers[:, column])
        sample = self._filled(sample)

        varies = self._high > self._low
        two_valued = np.zeros_like(varies)
        if encoding in ("standard", "bins"):
            two_valued = varies & ((sample == self._low) | (sample == self._high)).all(axis=0)
        # An image keeps its shape, and the paper's rows keep their length.
        keeps_all = encoding in ("unit", "pixels")
        self._flags = np.flatnonzero(two_valued & (not partial))
        # A column that has had only one or two values may yet take others.
        self._quiet = np.flatnonzero((two_valued | ~varies) & (partial and not keeps_all))
        self._numeric = np.flatnonzero(keeps_all | (varies & ~two_valued))
        # The table's extremes join the sample, which may have missed them.
        sample, ends = sample[:, self._numeric], np.array([self._low, self._high])[:, self._numeric]
        self._tamed = None
        if encoding == "bins":
            tolerance = _BINNED_TAIL if sample.shape[1] <= Bins.WIDEST else _TAIL
            self._tamed = Tamed(np.vstack([sample, ends]), tolerance)
        elif encoding == "components" and sample.size:
            self._tamed = _pooled(sample, ends)
        # Scaling first keeps squares finite, whatever the user's units.
        size = np.abs(self._tame(ends)).max(axis=0)
        self._scale = size if encoding in ("standard", "bins") else size.max(initial=0) or 1.0
        self._levels = columns.levels
        self._hot = 2.0 if encoding == "bins" else 1.0  # as far apart as a standardised column's ±1

        self._parts = self._fit(self._tame(sample) / self._scale)
        self.empty = not (
            len(self._numeric) + len(self._flags) + len(self._quiet) + len(self._gaps)
        )
        self.empty &= not self._levels
        self.features = self._encode(columns.take(np.arange(1))).shape[1]
        widths = [part(np.zeros((1, len(self._numeric)))).shape[1] for part in self._parts]
        first = min(widths[0], Components.COUNT) if encoding == "components" else widths[0]
        self.columns = (*range(first), *range(sum(widths), self.features))  # see `Problem`
        if self.features > MAX_FEATURES:
            raise BenchError(
                f"the table has {self.features:,} features after encoding, and the limit is "
                f"{MAX_FEATURES:,}: leave columns out with data.drop"
            )

    def __call__(self, columns: Columns, rows: Array) -> Array:
        require_memory(4 * len(rows) * self.features, "the contexts", "Lower rounds.")
        contexts = np.empty((len(rows), self.features), np.float32)
        chosen = columns.take(rows)
        step = max(256, _CHUNK // self.features)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            contexts[part] = self._encode(
                Columns(chosen.numbers[part], chosen.codes[part], chosen.levels)
            )
        return contexts

    def _fit(self, sample: Array) -> list[Callable[[Array], Array]]:
        if self.encoding in ("unit", "pixels") or not sample.shape[1]:
            return [Unchanged()]
        if self.encoding == "standard":
            return [Standard(sample)]
        if self.encoding == "components":
            return [Components(sample)]
        parts: list[Callable[[Array], Array]] = [Standard(sample, limit=4), Bins(sample)]
        return [*parts, Whitened(sample)] if sample.shape[1] <= Whitened.WIDEST else parts

    def _tame(self, numbers: Array) -> Array:
        if self._tamed is None or not len(self._tamed.columns):
            return numbers
        pooled = self.encoding == "components"
        return self._tamed(numbers.reshape(-1, 1) if pooled else numbers).reshape(numbers.shape)

    def _filled(self, numbers: Array) -> Array:
        return np.where(np.isnan(numbers), self._fill, numbers) if len(self._gaps) else numbers

    def _encode(self, columns: Columns) -> Array:
        if self.empty:  # a policy still needs a context, so it gets a constant one
            return np.ones((len(columns), 1))
        raw = columns.numbers.astype(np.float64)
        missing = np.isnan(raw)
        numbers = np.where(missing, self._fill, raw) if missing.any() else raw
        hot = [missing[:, self._gaps], numbers[:, self._flags] == self._high[self._flags]]
        low, span = self._low[self._quiet], (self._high - self._low)[self._quiet]
        span = np.where(span > 0, span, np.where(low != 0, np.abs(low), 1))
        hot.append(np.clip((numbers[:, self._quiet] - low) / span, -2, 2))
        for codes, levels in zip(columns.codes.T, self._levels, strict=True):
            hot.append(codes[:, None] == np.arange(levels == 2, levels))
        scaled = self._tame(numbers[:, self._numeric]) / self._scale
        # Under `unit` a 1 stands beside the raw numbers, so it is scaled with them.
        weight = 1 / float(self._scale) if self.encoding == "unit" else self._hot
        contexts = np.hstack([part(scaled) for part in self._parts] + [np.hstack(hot) * weight])
        if self.encoding == "unit":
            contexts /= np.maximum(np.linalg.norm(contexts, axis=1, keepdims=True), 1e-300)
        return contexts
