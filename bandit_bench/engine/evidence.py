"""Linear regression whose penalties follow the evidence, so that noise is not taken for an effect.

A slope is averaged over ridge penalties, each weighted by its marginal likelihood.
"""

from functools import cached_property
from typing import Any

import numpy as np

from bandit_bench.engine.copying import Copyable
from bandit_bench.interface import Array
from bandit_bench.saving import Saved

_BUDGET = 2**27  # of heads × D³, which is what a solve costs
_LEVEL_PRIOR = 100  # in rounds


class _Heads(Copyable, Saved):
    """A linear model for each head. Too many features are projected at random to fewer."""

    _solution: Any  # slopes (heads, D), intercepts, centres of the records, and roots of A⁻¹

    _saved = "projection"

    def __init__(self, heads: int, features: int, widest: int = 128) -> None:
        self._heads, self._size = heads, min(features, widest, int((_BUDGET / heads) ** (1 / 3)))
        self.projection: Array | None = None
        if self._size < features:
            rng = np.random.default_rng(0)
            self.projection = rng.normal(0, self._size**-0.5, (features, self._size))

    def means(self, x: Array) -> Array:
        """(n, heads)."""
        slopes, intercepts, _, _ = self._solution
        return np.asarray(self._projected(x) @ slopes.T.astype(x.dtype) + intercepts)

    def _leverages(self, x: Array) -> Array:
        """The variances that come of the slopes, for noise of 1."""
        _, _, centres, roots = self._solution
        heads, size = centres.shape
        whitened = self._projected(x) @ roots.swapaxes(0, 1).reshape(size, -1).astype(x.dtype)
        whitened = whitened.reshape(-1, heads, size)
        whitened -= (centres[:, None] @ roots)[:, 0].astype(x.dtype)
        return np.asarray(np.vecdot(whitened, whitened))

    def _products(self, x: Array, heads: Array, rewards: Array) -> Array:
        """Each head's sums of the products of (x, reward, 1)."""
        sums = np.zeros((self._heads, self._size + 2, self._size + 2))
        order = np.argsort(heads, kind="stable")
        rows = np.column_stack([self._projected(x[order]), rewards[order], np.ones(len(x))])
        present, firsts = np.unique(heads[order], return_index=True)
        for head, own in zip(present, np.split(rows, firsts[1:]), strict=True):
            sums[head] = own.T @ own
        return sums

    def _projected(self, x: Array) -> Array:
        return x if self.projection is None else x @ self.projection.astype(x.dtype)


class EvidenceRidge(_Heads):
    """For a log. A head's mean is its own level, plus a slope that all the heads share, plus a
    slope of its own, and the evidence shrinks each of the three."""

    _saved = "sums origin"

    def __init__(self, heads: int, features: int, widest: int = 128) -> None:
        super().__init__(heads, features, widest)
        self.sums = np.zeros((heads, self._size + 2, self._size + 2))
        self.origin: float | None = None  # rewards count from here, so that their squares are small

    def add(self, x: Array, heads: Array, rewards: Array) -> None:
        self.origin = float(rewards.mean()) if self.origin is None else self.origin
        self.sums += self._products(x, heads, rewards - self.origin)
        vars(self).pop("_solution", None)

    def widths(self, x: Array) -> Array:
        """The means' deviations for noise of 1, under a penalty of 1 whatever the evidence: where
        an arm has never been seen, the absence of an effect elsewhere vouches for nothing."""
        return np.asarray(np.sqrt(self._leverages(x) + 1 / (1 + self.sums[:, -1, -1])))

    @cached_property
    def _solution(self) -> tuple[Array, Array, Array, Array]:
        counts, centres, gram, b, squares, freedom = _centred(self.sums)

        def fitted(sizes: Array, directions: Array, b: Array) -> Array:
            # The largest penalty keeps a tenth of an effect, as some is plausible.
            return _shrunk(sizes, directions, b, squares, freedom, largest=1)[0]

        (shared,) = fitted(*np.linalg.eigh(gram.sum(axis=0)[None]), b.sum(axis=0)[None])
        sizes, directions = np.linalg.eigh(gram)
        explained = gram @ shared
        squares -= (2 * b - explained).sum(axis=0) @ shared
        own = fitted(sizes, directions, b - explained)
        slopes = shared + own

        # Each head's level is taken at the centre of all the records, so that they can be compared.
        middle = counts @ centres / max(counts.sum(), 1)
        gaps = centres[:, -1] - middle[-1] - np.vecdot(slopes, centres[:, :-1] - middle[:-1])
        squares -= np.vdot(2 * (b - explained) - (gram @ own[..., None])[..., 0], own)
        squares += counts @ gaps**2
        levels = fitted(counts[:, None], np.ones((len(gaps), 1, 1)), (counts * gaps)[:, None])
        intercepts = (self.origin or 0.0) + middle[-1] + levels[:, 0] - slopes @ middle[:-1]
        roots = directions / np.sqrt(np.maximum(sizes, 0) + 1)[:, None]
        return slopes, intercepts, centres[:, :-1], roots


class Posterior(_Heads):
    """For a policy that explores. Its rounds are uneven, so the heads share no slope. A head's
    level starts from the mean reward earned, which is hopeful for an arm that is seldom tried."""

    _saved = "_solution _counts noise"

    def __init__(self, heads: int, features: int) -> None:
        super().__init__(heads, features)
        self._solution, self._counts, self.noise = None, np.zeros(heads), 0.0

    def fit(self, x: Array, heads: Array, rewards: Array, unit: float) -> None:
        """Forgets all other rounds. The noise's prior is one error of half a `unit`."""
        sums = self._products(x, heads, rewards - (earned := rewards.mean()))
        counts, centres, gram, b, squares, freedom = _centred(sums)
        sizes, directions = np.linalg.eigh(gram)
        slopes, inverses, self.noise = _shrunk(
            sizes, directions, b, squares + unit**2 / 4, freedom + 1, largest=2.5, doubt=0.5
        )
        levels = earned + centres[:, -1] * counts / (counts + _LEVEL_PRIOR)
        centres, self._counts = centres[:, :-1], counts
        centres[counts == 0] = counts @ centres / counts.sum()
        roots = directions * np.sqrt(inverses)[:, None]
        self._solution = slopes, levels - np.vecdot(slopes, centres), centres, roots

    def widths(self, x: Array) -> Array:
        """The means' deviations for noise of 1."""
        return np.asarray(np.sqrt(self._leverages(x) + 1 / (self._counts + _LEVEL_PRIOR)))


def _centred(sums: Array) -> tuple[Array, Array, Array, Array, float, float]:
    """Each head's count, mean of (x, reward), XᵀX and Xᵀr; and rᵀr with its degrees of freedom."""
    counts, totals = sums[:, -1, -1].copy(), sums[:, -1, :-1]
    centres = totals / np.maximum(counts, 1)[:, None]
    scatter = sums[:, :-1, :-1] - totals[:, :, None] * centres[:, None]
    gram, b, squares = scatter[:, :-1, :-1], scatter[:, -1, :-1], scatter[:, -1, -1].sum()
    return counts, centres, gram, b, squares, float(np.maximum(counts - 1, 0).sum())


def _shrunk(
    sizes: Array, directions: Array, b: Array, squares: float, freedom: float,
    largest: float, doubt: float = 0.0,
) -> tuple[Array, Array, float]:  # fmt: skip
    """From each head's eigenvalues, eigenvectors and Xᵀr: its slopes, the eigenvalues of A⁻¹, and
    the noise's deviation. The heads share penalty and noise.

    Penalties run up to 10^largest times a head's records. One above 1 has the prior λ^−doubt.
    """
    sizes, along = np.maximum(sizes, 0), (b[:, None] @ directions)[:, 0]
    penalties = 10 ** np.arange(largest, -7, -0.25) * max(1, freedom / len(sizes))
    inverses = 1 / (sizes + penalties[:, None, None])
    left = np.maximum(
        squares - (along**2 * inverses).sum(axis=(1, 2)), 1e-12 * abs(squares) + 1e-300
    )
    volumes = np.log1p(sizes / penalties[:, None, None]).sum(axis=(1, 2))
    evidence = -(freedom * np.log(left) + volumes) / 2 - doubt * np.log(np.maximum(penalties, 1))
    weights = np.exp(evidence - evidence.max())
    weights /= weights.sum()
    inverse = np.tensordot(weights, inverses, 1)
    slopes = (directions @ (along * inverse)[..., None])[..., 0]
    return slopes, inverse, float(np.sqrt(weights @ left / max(freedom, 1)))
