"""The first layer for block inputs, where each arm's rows of a batch meet only its own block.

BLAS gets a few rows at a time there, and is slow at that. On the CPU, rows that are short or
mostly 0, as pixels are, go through a loop that reads only the weights that they need.
"""

import itertools

import numpy as np

from bandit_bench.engine.backend import Backend, Tensor
from bandit_bench.engine.compiled import compiled
from bandit_bench.interface import Array


def are_sparse(rows: Array) -> bool:
    return bool(np.count_nonzero(rows) / len(rows) <= max(32, rows.shape[1] / 3))


def add_products(
    backend: Backend, sparse: bool, x: Tensor, bounds: Array, weights: Tensor, y: Tensor, back: bool
) -> None:
    """y += x·W or, going `back`, W += xᵀ·y. Arm a has the rows bounds[a:a+2], and block a of W."""
    if sparse:
        _add_sparse_products(x, bounds, weights, y, back)
        return
    blocks = weights.reshape(len(bounds) - 1, x.shape[1], -1)
    for block, (start, stop) in zip(blocks, itertools.pairwise(bounds.tolist()), strict=True):
        if back:
            backend.add_product(block, x[start:stop], y[start:stop])
        else:
            y[start:stop] += x[start:stop] @ block


@compiled
def _add_sparse_products(x: Array, bounds: Array, weights: Array, y: Array, back: bool) -> None:
    d = x.shape[1]
    for arm in range(len(bounds) - 1):
        rows, block = slice(bounds[arm], bounds[arm + 1]), weights[arm * d : (arm + 1) * d]
        if back:
            _add_sparse_product(block, x[rows].T, y[rows])
        else:
            _add_sparse_product(y[rows], x[rows], block)


@compiled
def _add_sparse_product(total: Array, left: Array, right: Array) -> None:
    """Four terms at a time, so that a row of the total is read and written a quarter as often."""
    values, at = np.zeros(len(right) + 4, left.dtype), np.zeros(len(right) + 4, np.uint64)
    for i in range(len(left)):
        count = np.uint64(0)
        for j in range(len(right)):  # without a branch, which could not be predicted
            values[count], at[count] = left[i, j], j
            count += np.uint64(left[i, j] != 0)
        terms = np.int64(count)
        values[terms] = values[terms + 1] = values[terms + 2] = 0
        for n in range(0, terms, 4):
            a, b, c, d = values[n], values[n + 1], values[n + 2], values[n + 3]
            p, q, r, s = at[n], at[n + 1], at[n + 2], at[n + 3]
            for k in range(total.shape[1]):
                total[i, k] += a * right[p, k] + b * right[q, k] + c * right[r, k] + d * right[s, k]
