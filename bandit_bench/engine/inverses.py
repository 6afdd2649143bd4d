"""Two ways to hold each ridge head's A = λI + Σφφᵀ and its inverse P, for narrow and wide φ.

Features are (rounds, 1 or K, D): shared by the arms, or each arm's own.
"""

import numpy as np
from scipy.linalg import blas, lapack

from bandit_bench.engine import rounds
from bandit_bench.engine.compiled import compiled
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array
from bandit_bench.saving import Saved


class Stacked(Saved):
    """Every P in one array, so that one matrix product serves all the arms."""

    _saved = "_a p"

    def __init__(self, heads: int, dimension: int, lam: float) -> None:
        self._lam = lam
        self._a = np.zeros((heads, dimension, dimension))  # Σφφᵀ; only the lower triangle is read
        self.p = np.zeros((heads, dimension, dimension))
        self.p[:, range(dimension), range(dimension)] = 1 / lam

    def prepare(self, features: Array, theta: Array) -> Array:
        """The variances of rounds whose Pφ will then be read from `gains[row, arm]`."""
        return self.variances(features)

    def variances(self, features: Array) -> Array:
        """φᵀPφ, (n, K)."""
        n, copies, dimension = features.shape
        if copies == 1 or len(self.p) == 1:
            product = features.reshape(-1, dimension) @ self.p.reshape(-1, dimension).T
            self.gains = product.reshape(n, -1, dimension)
        else:
            self.gains = np.ascontiguousarray((features.swapaxes(0, 1) @ self.p).swapaxes(0, 1))
        return rounds.dots(self.gains, features)

    def times(self, features: Array, owners: Array) -> Array:
        """Pφ for rows (n, D), each with its owner's P alone."""
        return _times(self.p, features, owners)

    def fold(self, u: Array, features: Array, owners: Array, sign: float) -> None:
        """P −= sign·uuᵀ and A += sign·φφᵀ, for each row's owner. One of −1 has none."""
        _fold(self.p, self._a, u, features, owners, sign)

    def clear(self) -> None:
        self._a[...] = 0

    def accumulate(self, head: int, features: Array) -> None:
        """A += φφᵀ. P is out of date until `solve`."""
        _add_products(self._a[head], features, 1.0)

    def solve(self, head: int, b: Array) -> Array:
        """Works P out afresh, and returns A⁻¹b."""
        factor = _cholesky(self._a[head], self._lam)
        theta: Array = lapack.dpotrs(factor, b)[0]
        root = lapack.dtrtri(factor, overwrite_c=True)[0]
        np.matmul(root, root.T, out=self.p[head])
        return theta


class Separate(Saved):
    """For wide features, where each head is work enough for BLAS by itself.

    φᵀPφ costs half as much as Pφ, and columns that are constant in a block are read once. Pφ is
    needed for the chosen arm alone, so it is worked out ahead just for the likeliest arm.
    """

    _saved = "_heads"

    def __init__(self, heads: int, dimension: int, lam: float) -> None:
        self._heads = [_Head(dimension, lam) for _ in range(heads)]
        self._gains: dict[tuple[int, int], Array] = {}  # Pφ, by row and arm
        _lower_half(np.ones((1, 1)), np.arange(1))  # loads the compiled code before a run is timed

    def prepare(self, features: Array, theta: Array) -> Array:
        self._features = np.broadcast_to(features, (len(features), *theta.shape))
        if len(features) == 1:  # too little work to repay packing, so every arm's Pφ is found
            pairs = zip(self._heads, self._features.swapaxes(0, 1), strict=True)
            gains = np.concatenate([head.times(phi) for head, phi in pairs])
            self._gains = {(0, arm): gain for arm, gain in enumerate(gains)}
            return np.asarray(np.vecdot(gains, features))
        self._likely, self._gains = np.vecdot(features, theta).argmax(axis=1), {}
        return self.variances(features)

    def variances(self, features: Array) -> Array:
        # φ = x + c, where c holds the constant columns and x the rest.
        varies = (features != features[0, 0]).any(axis=(0, 1))
        varies[-1] = True  # an intercept alone does not repay the split
        used, constant = np.flatnonzero(varies), np.where(varies, 0.0, features[0, 0])
        packed = features.take(used, axis=2)
        variances = np.empty((len(features), len(self._heads)))
        for arm, head in enumerate(self._heads):
            x = packed[:, min(arm, packed.shape[1] - 1)]
            variances[:, arm] = head.variances(x, used)
            if constant.any():
                (gain,) = head.times(constant[None])
                variances[:, arm] += 2 * (x @ gain[used]) + constant @ gain
        return variances

    @property
    def gains(self) -> Separate:
        return self

    def __getitem__(self, row_and_arm: tuple[int, int]) -> Array:
        if not self._gains:  # not before, since late rewards may never need them
            rows = np.arange(row_and_arm[0], len(self._likely))
            arms = self._likely[rows]
            gains = self.times(self._features[rows, arms], arms)
            self._gains = dict(
                zip(zip(rows.tolist(), arms.tolist(), strict=True), gains, strict=True)
            )
        if (gain := self._gains.get(row_and_arm)) is not None:
            return gain
        return np.asarray(self._heads[row_and_arm[1]].times(self._features[row_and_arm][None])[0])

    def times(self, features: Array, owners: Array) -> Array:
        gains = np.empty(features.shape)
        for owner in np.unique(owners):
            gains[owners == owner] = self._heads[owner].times(features[owners == owner])
        return gains

    def fold(self, u: Array, features: Array, owners: Array, sign: float) -> None:
        for owner in np.unique(owners[owners >= 0]):
            mine, head = np.flatnonzero(owners == owner), self._heads[owner]
            (head.fold if sign > 0 else head.remove)(u[mine], features[mine])

    def clear(self) -> None:
        self._heads = [_Head(head.dimension, head.lam) for head in self._heads]

    def accumulate(self, head: int, features: Array) -> None:
        self._heads[head].accumulate(features)

    def solve(self, head: int, b: Array) -> Array:
        return self._heads[head].solve(b)


class _Head(Saved):
    """Until it has D/2 rounds, P is I/λ − UᵀU and no D × D matrix exists."""

    _saved = "_u _rows _a _p"

    def __init__(self, dimension: int, lam: float) -> None:
        self.dimension, self.lam = dimension, lam
        self._u = self._no_rows = np.zeros((0, dimension))
        self._rows = [self._no_rows]  # the φ that `_a` lacks, in parts
        self._a: Array | None = None  # of both matrices, only the lower triangle is kept
        self._p: Array | None = None

    def variances(self, packed: Array, used: Array) -> Array:
        """φᵀPφ, for φ that are 0 outside the `used` columns and are given without them."""
        if self._p is None:
            projected = packed @ self._u.take(used, axis=1).T
            return np.asarray(
                np.vecdot(packed, packed) / self.lam - np.vecdot(projected, projected)
            )
        half = blas.dtrmm(2.0, _lower_half(self._p, used).T, packed.T)
        return np.asarray(np.vecdot(half.T, packed))

    def times(self, features: Array) -> Array:
        if self._p is None:
            return np.asarray(features / self.lam - (features @ self._u.T) @ self._u)
        if len(features) == 1:
            return np.asarray(blas.dsymv(1.0, self._p.T, features[0])[None])
        return np.asarray(blas.dsymm(1.0, self._p.T, features.T).T)

    def fold(self, u: Array, features: Array) -> None:
        self.accumulate(features)
        self._u = np.vstack([self._u, u])
        if self._a is not None:
            if self._p is None:
                self._p = np.diag(np.full(self.dimension, 1 / self.lam))
            _add_products(self._p, self._u, -1.0)
            self._u = self._no_rows

    def remove(self, u: Array, features: Array) -> None:
        if self._a is not None and self._p is not None:
            _add_products(self._a, features, -1.0)
            _add_products(self._p, u, 1.0)
            return
        rows = np.vstack(self._rows)
        for phi in features:
            rows = np.delete(rows, (rows == phi).all(axis=1).argmax(), axis=0)
        self._rows = [rows]
        self.solve(np.zeros(self.dimension))

    def accumulate(self, features: Array) -> None:
        self._rows.append(features)
        if 2 * sum(map(len, self._rows)) >= self.dimension:
            self._settle()

    def solve(self, b: Array) -> Array:
        if self._a is None:  # Woodbury's identity, which needs only the rows' own products
            rows = np.vstack(self._rows)
            factor = _cholesky(rows @ rows.T, self.lam)
            self._u = blas.dtrsm(self.lam**-0.5, factor, rows.T, side=True).T
            return np.asarray(self.times(b[None])[0])
        factor = _cholesky(self._settle(), self.lam)
        theta: Array = lapack.dpotrs(factor, b)[0]
        self._p, self._u = lapack.dpotri(factor, overwrite_c=True)[0].T, self._no_rows
        return theta

    def _settle(self) -> Array:
        if self._a is None:
            self._a = np.zeros((self.dimension, self.dimension))
        _add_products(self._a, np.vstack(self._rows), 1.0)
        self._rows = [self._no_rows]
        return self._a


def _add_products(total: Array, rows: Array, sign: float) -> None:
    """Adds ±rowsᵀ·rows to the lower triangle."""
    if len(rows):
        blas.dsyrk(sign, rows.T, beta=1.0, c=total.T, overwrite_c=True)


def _cholesky(products: Array, lam: float) -> Array:
    """The upper triangular R with RᵀR = products + λI, from their lower triangle."""
    matrix = products.T.copy(order="F")
    matrix.flat[:: len(matrix) + 1] += lam
    factor, failed = lapack.dpotrf(matrix, overwrite_a=True)
    if failed:
        raise BenchError(
            f"the ridge matrix is singular at this scale: raise algo.lam (now {lam:g})"
        )
    return np.asarray(factor)


@compiled
def _lower_half(p: Array, used: Array) -> Array:
    """The lower triangular T with T + Tᵀ = P, on the used rows and columns."""
    half = np.empty((len(used), len(used)))
    columns = used.astype(np.uint64)  # unsigned indices need no check, so the loop vectorises
    for i in range(len(used)):
        source, target = p[used[i]], half[i]
        for j in range(i + 1):
            target[j] = source[columns[j]]
        target[i] /= 2
    return half


@compiled
def _times(p: Array, features: Array, owners: Array) -> Array:
    gains = np.empty(features.shape)
    for head in np.unique(owners):
        mine = np.flatnonzero(owners == head)
        gains[mine] = features[mine] @ p[head]
    return gains


@compiled
def _fold(p: Array, a: Array, u: Array, features: Array, owners: Array, sign: float) -> None:
    for head in range(len(p)):
        mine = np.flatnonzero(owners == head)
        if len(mine):
            _add_gram(p[head], u[mine], -sign)
            _add_gram(a[head], features[mine], sign)


@compiled
def _add_gram(total: Array, rows: Array, sign: float) -> None:
    # In strips, so that the product is still in the cache when it is added.
    columns = np.ascontiguousarray(rows.T)
    for start in range(0, len(total), 64):
        strip = columns[start : start + 64] @ rows
        for i in range(len(strip)):
            for j in range(strip.shape[1]):
                total[start + i, j] += sign * strip[i, j]
