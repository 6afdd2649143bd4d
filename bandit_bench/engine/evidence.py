"""Linear regression whose penalties follow the evidence, so that noise is not taken for an effect.

An arm's mean is its own level, plus a slope that all the arms share, plus a slope of its own.
Each of the three is averaged over ridge penalties, weighted by their marginal likelihood.
"""

from functools import cached_property

import numpy as np

from bandit_bench.engine.copying import Copyable
from bandit_bench.interface import Array
from bandit_bench.saving import Saved

# As multiples of a head's records. The largest keeps a tenth of an effect, as some is plausible.
_PENALTIES = 10 ** np.arange(1, -7, -0.25)
_BUDGET = 2**27  # of heads × D³, which is what a solve costs


class EvidenceRidge(Copyable, Saved):
    _saved = "projection sums origin"

    def __init__(self, heads: int, features: int, widest: int) -> None:
        """More features than are `widest`, or than the budget allows, are projected at random."""
        size = min(features, widest, int((_BUDGET / heads) ** (1 / 3)))
        self.projection: Array | None = None
        if size < features:
            self.projection = np.random.default_rng(0).normal(0, size**-0.5, (features, size))
        self.sums = np.zeros((heads, size + 2, size + 2))  # of the products of (x, reward, 1)
        self.origin: float | None = None  # rewards count from here, so that their squares are small

    def add(self, x: Array, heads: Array, rewards: Array) -> None:
        self.origin = float(rewards.mean()) if self.origin is None else self.origin
        rows = np.column_stack([self._projected(x), rewards - self.origin, np.ones(len(x))])
        order = np.argsort(heads, kind="stable")
        present, firsts = np.unique(heads[order], return_index=True)
        for head, own in zip(present, np.split(rows[order], firsts[1:]), strict=True):
            self.sums[head] += own.T @ own
        vars(self).pop("_solution", None)

    def means(self, x: Array) -> Array:
        """(n, heads)."""
        slopes, intercepts, _, _ = self._solution
        return np.asarray(self._projected(x) @ slopes.T.astype(x.dtype) + intercepts)

    def widths(self, x: Array) -> Array:
        """The means' deviations for noise of 1, under a penalty of 1 whatever the evidence: where
        an arm has never been seen, the absence of an effect elsewhere vouches for nothing."""
        _, _, centres, roots = self._solution
        heads, size = centres.shape
        whitened = self._projected(x) @ roots.swapaxes(0, 1).reshape(size, -1).astype(x.dtype)
        whitened = whitened.reshape(-1, heads, size) - (centres[:, None] @ roots)[:, 0]
        return np.asarray(np.sqrt(np.vecdot(whitened, whitened) + 1 / (1 + self.sums[:, -1, -1])))

    def _projected(self, x: Array) -> Array:
        return x if self.projection is None else x @ self.projection.astype(x.dtype)

    @cached_property
    def _solution(self) -> tuple[Array, Array, Array, Array]:
        counts, totals = self.sums[:, -1, -1:], self.sums[:, -1, :-1]
        centres = totals / np.maximum(counts, 1)
        scatter = self.sums[:, :-1, :-1] - totals[:, :, None] * centres[:, None]
        gram, b, squares = scatter[:, :-1, :-1], scatter[:, -1, :-1], scatter[:, -1, -1].sum()
        freedom = float(np.maximum(counts - 1, 0).sum())

        pooled = np.linalg.eigh(gram.sum(axis=0)[None])
        (shared,) = _slopes(*pooled, b.sum(axis=0)[None], squares, freedom)
        sizes, directions = np.linalg.eigh(gram)
        explained = gram @ shared
        squares -= (2 * b - explained).sum(axis=0) @ shared
        own = _slopes(sizes, directions, b - explained, squares, freedom)
        slopes = shared + own

        # Each head's level is taken at the centre of all the records, so that they can be compared.
        middle = totals.sum(axis=0) / max(counts.sum(), 1)
        gaps = centres[:, -1] - middle[-1] - np.vecdot(slopes, centres[:, :-1] - middle[:-1])
        squares -= np.vdot(2 * (b - explained) - (gram @ own[..., None])[..., 0], own)
        squares += counts[:, 0] @ gaps**2
        levels = _slopes(
            counts, np.ones((len(gaps), 1, 1)), counts * gaps[:, None], squares, freedom
        )
        intercepts = (self.origin or 0.0) + middle[-1] + levels[:, 0] - slopes @ middle[:-1]
        roots = directions / np.sqrt(np.maximum(sizes, 0) + 1)[:, None]
        return slopes, intercepts, centres[:, :-1], roots


def _slopes(sizes: Array, directions: Array, b: Array, squares: float, freedom: float) -> Array:
    """From each head's eigenvalues, eigenvectors and Xᵀr. The heads share penalty and noise."""
    sizes, along = np.maximum(sizes, 0), (b[:, None] @ directions)[:, 0]
    penalties = _PENALTIES[:, None, None] * max(1, freedom / len(sizes))
    inverses = 1 / (sizes + penalties)
    left = np.maximum(
        squares - (along**2 * inverses).sum(axis=(1, 2)), 1e-12 * abs(squares) + 1e-300
    )
    volumes = np.log1p(sizes / penalties).sum(axis=(1, 2))
    evidence = -(freedom * np.log(left) + volumes) / 2
    weights = np.exp(evidence - evidence.max())
    shrunk = along * np.tensordot(weights / weights.sum(), inverses, 1)
    return np.asarray(directions @ shrunk[..., None])[..., 0]
