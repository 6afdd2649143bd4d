"""Kernel ridge regression with an RBF kernel, and the neural tangent kernel."""

import numpy as np
from scipy import linalg

from bandit_bench.interface import Array
from bandit_bench.saving import Saved


def squared_distances(left: Array, right: Array) -> Array:
    distances = left @ (-2 * right.T)
    distances += (left * left).sum(axis=1)[:, None]
    distances += (right * right).sum(axis=1)
    return np.asarray(np.maximum(distances, 0, out=distances))


class KernelRidge(Saved):
    """k(x, y) = exp(−‖x − y‖² / 2σ²)."""

    _saved = "_points _sigma _whiten _weights"

    def __init__(self, points: Array, rewards: Array, lam: float, sigma: float) -> None:
        self._points, self._sigma = points, sigma
        gram = self._kernel(points.astype(np.float64)) + lam * np.eye(len(points))
        root = linalg.cholesky(gram, lower=True)
        self._whiten = linalg.solve_triangular(root, np.eye(len(points)), lower=True)
        self._weights = self._whiten.T @ (self._whiten @ rewards)

    def assess(self, points: Array) -> tuple[Array, Array]:
        """The posterior means and variances."""
        kernel = self._kernel(points)
        whitened = kernel @ self._whiten.T.astype(kernel.dtype)
        explained = np.einsum("ij,ij->i", whitened, whitened)
        return kernel @ self._weights.astype(kernel.dtype), np.maximum(1 - explained, 0)

    def _kernel(self, points: Array) -> Array:
        exponents = squared_distances(points, self._points.astype(points.dtype))
        exponents *= -0.5 / self._sigma**2
        return np.asarray(np.exp(np.maximum(exponents, -30, out=exponents), out=exponents))


def ntk_matrix(cosines: Array, depth: int) -> Array:
    """H of equations 4.1 and 4.2, for `depth` hidden layers and inputs of unit length."""
    sigma = tangent = np.clip(cosines, -1, 1)
    for _ in range(depth):
        angles = np.arccos(np.clip(sigma, -1, 1))
        slopes = 1 - angles / np.pi  # 2·E[σ̇(u)·σ̇(v)]
        sigma = np.sin(angles) / np.pi + slopes * sigma  # 2·E[σ(u)·σ(v)]
        tangent = tangent * slopes + sigma
    return np.asarray((tangent + sigma) / 2)


def effective_dimension(contexts: Array, arms: int, depth: int, lam: float) -> float:
    """log det(I + H/λ) / log(1 + nK/λ), over every arm's input in these n rounds."""
    rows = contexts.reshape(-1, contexts.shape[-1]).astype(np.float64)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    cosines: Array = rows @ rows.T
    np.fill_diagonal(cosines, 1)
    if contexts.ndim == 2:  # different arms' blocks are orthogonal
        cosines = np.kron(cosines, np.eye(arms))
    matrix = np.eye(len(cosines)) + ntk_matrix(cosines, depth) / lam
    return float(np.linalg.slogdet(matrix)[1] / np.log1p(len(matrix) / lam))
