"""Features made of numeric columns. Each is fitted on a sample (rows, columns), then called."""

import warnings

import numpy as np

from bandit_bench.interface import Array
from bandit_bench.saving import Saved


class Tamed(Saved):
    """Draws a column's few wild values in, in order, so that they do not set its scale.

    A column's reach is the distance from its median that a tenth of its rows exceed. It has wild
    values if the farthest are over `tolerance` reaches away, or over 10 with a wide gap before
    them. Other columns are left exactly as they are.
    """

    _saved = "columns _medians _fences"

    def __init__(self, sample: Array, tolerance: float) -> None:
        medians = np.quantile(sample, 0.5, axis=0, method="lower")
        distances = np.sort(np.abs(sample - medians).T)  # (columns, rows)
        # In a sparse column, most of the values that differ from the median count as usual.
        few = np.minimum(max(5, len(sample) // 10), (distances > 0).sum(axis=1) // 2)
        reach = distances[np.arange(len(few)), -1 - few]
        tails = np.maximum(distances[:, -2 - few.max(initial=0) :], reach[:, None])
        gap = (tails[:, 1:] / 4 > tails[:, :-1]).any(axis=1)
        self.columns = np.flatnonzero(tails[:, -1] / np.where(gap, 10, tolerance) > reach)
        self._medians, self._fences = medians[self.columns], 2 * reach[self.columns]

    def __call__(self, numbers: Array) -> Array:
        offsets = numbers[:, self.columns] - self._medians
        beyond = np.maximum(np.abs(offsets), self._fences)
        drawn_in = np.sign(offsets) * self._fences * (2 - self._fences / beyond)
        tamed = numbers.copy()
        tamed[:, self.columns] = self._medians + np.where(beyond > self._fences, drawn_in, offsets)
        return tamed


class Unchanged(Saved):
    def __call__(self, numbers: Array) -> Array:
        return numbers


class Standard(Saved):
    _saved = "_mean _deviation _limit"

    def __init__(self, sample: Array, limit: float = 1e300) -> None:
        self._mean, self._limit = sample.mean(axis=0), limit
        deviation = sample.std(axis=0)
        self._deviation = np.where(deviation > 0, deviation, 1)

    def __call__(self, numbers: Array) -> Array:
        scores: Array = (numbers - self._mean) / self._deviation
        return np.clip(scores, -self._limit, self._limit)


class Bins(Saved):
    """Piecewise-linear bins: a ramp from one edge to the next, centred on 0.

    Quantiles of the rows give edges where the data is dense. Quantiles of the distinct values add
    edges in the tails, where rare classes tend to be. Wide tables get fewer, to bound the cost.
    """

    WIDEST = 256 // 12  # columns that get every edge

    _saved = "_columns _starts _widths _mean"

    def __init__(self, sample: Array) -> None:
        count = min(12, 256 // sample.shape[1])
        shares = np.linspace(0, 1, count + 1)
        columns: list[int] = []
        starts: list[float] = []
        widths: list[float] = []
        for index, values in enumerate(sample.T if count > 1 else ()):
            edges = np.union1d(
                np.quantile(values, shares, method="nearest"),
                np.quantile(np.unique(values), shares, method="nearest"),
            )
            columns += [index] * (len(edges) - 1)
            starts += list(edges[:-1])
            widths += list(np.diff(edges))
        self._columns = np.array(columns, int)
        self._starts, self._widths = np.array(starts), np.array(widths)
        self._mean: Array | float = 0.0
        self._mean = self(sample[:: max(1, len(sample) // 5000)]).mean(axis=0)

    def __call__(self, numbers: Array) -> Array:
        ramps = numbers[:, self._columns] - self._starts
        ramps /= self._widths
        return np.asarray(np.clip(ramps, 0, 1, out=ramps) / 2 - self._mean)


class Whitened(Saved):
    """Normal scores, decorrelated: small differences between related columns become visible."""

    WIDEST = 16  # with more columns, the small directions are mostly noise

    _saved = "_knots _standard _matrix"

    def __init__(self, sample: Array) -> None:
        from scipy.special import ndtri

        self._knots = []
        for values in sample.T:
            distinct, counts = np.unique(values, return_counts=True)
            scores = ndtri((np.cumsum(counts) - counts / 2) / len(values))
            # Knots evenly spaced in the score follow the tails as closely as the middle.
            kept = np.unique(np.searchsorted(scores, np.linspace(scores[0], scores[-1], 128)))
            self._knots.append((distinct[kept], scores[kept]))
        self._standard = Standard(self._scores(sample))
        scores = self._standard(self._scores(sample))
        variances, directions = np.linalg.eigh(scores.T @ scores / len(scores))
        self._matrix = directions / np.sqrt(variances + 0.01)

    def __call__(self, numbers: Array) -> Array:
        return np.asarray(np.clip(self._standard(self._scores(numbers)) @ self._matrix, -4, 4))

    def _scores(self, numbers: Array) -> Array:
        pairs = zip(numbers.T, self._knots, strict=True)
        return np.stack([np.interp(values, *knots) for values, knots in pairs], axis=1)


class Components(Saved):
    """The leading principal components, and a row's nearness to typical rows (k-means centres)."""

    COUNT = 40
    _CENTRES = 400

    _saved = "_mean _matrix _centres _reach _usual"

    def __init__(self, sample: Array) -> None:
        from scipy.cluster.vq import kmeans2

        rng = np.random.default_rng(0)
        self._mean = sample.mean(axis=0)
        centred = (sample - self._mean).astype(np.float32)
        # Subspace iteration, which is linear in the number of columns.
        basis = rng.standard_normal((sample.shape[1], self.COUNT + 24), dtype=np.float32)
        for _ in range(4):
            basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
        projected = centred @ basis
        variances, directions = np.linalg.eigh(projected.T @ projected / len(sample))
        self._matrix = basis @ directions[:, -self.COUNT :]
        self._matrix *= 6 / np.sqrt(variances[-self.COUNT :].sum())  # a typical row's length is 6
        points = centred @ self._matrix
        centres = int(np.clip(len(points) // 20, 1, self._CENTRES))
        with warnings.catch_warnings(action="ignore"):  # an empty cluster keeps its centre
            self._centres = kmeans2(points, centres, minit="points", seed=rng)[0]
        some = points[:: max(1, len(points) // 4000)]
        seventh_nearest = np.sort(self._excess(some), axis=1)[:, min(6, centres - 1)]
        self._reach = float(np.median(seventh_nearest)) or 1.0
        self._usual = self._nearness(some).mean(axis=0)

    def __call__(self, numbers: Array) -> Array:
        points = (numbers - self._mean).astype(np.float32) @ self._matrix
        return np.hstack([points, self._nearness(points) - self._usual])

    def _nearness(self, points: Array) -> Array:
        nearness = np.exp(-np.minimum(self._excess(points) / self._reach, 20))
        nearness *= 4 / np.linalg.norm(nearness, axis=1, keepdims=True)
        return np.asarray(nearness)

    def _excess(self, points: Array) -> Array:
        """Squared distances to the centres, less the smallest."""
        distances = (self._centres**2).sum(axis=1) - 2 * points @ self._centres.T
        return np.asarray(distances - distances.min(axis=1, keepdims=True))
