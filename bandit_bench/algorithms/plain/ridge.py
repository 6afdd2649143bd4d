"""A, b and θ = A⁻¹b, with one matrix inverse a round."""

import numpy as np
import torch
from torch import Tensor


class PlainRidge:
    def __init__(self, arms: int, dimension: int, lam: float, shared: bool) -> None:
        self.shared, self.lam = shared, lam
        heads = 1 if shared else arms
        self.A = lam * torch.eye(dimension, dtype=torch.float64).repeat(heads, 1, 1)
        self.b = torch.zeros(heads, dimension, dtype=torch.float64)
        self.n, self.squares = np.zeros(heads), np.zeros(heads)
        self.inverse, self.theta = self.A / lam**2, self.b.clone()
        self._stale: set[int] = set()

    def head(self, arm: int) -> int:
        return 0 if self.shared else arm

    def add(self, arm: int, phi: Tensor, rewards: Tensor) -> None:
        """Line 6, for rounds (n, D) of one arm."""
        head = self.head(arm)
        self.A[head] += phi.T @ phi
        self.b[head] += rewards @ phi
        self.n[head] += len(rewards)
        self.squares[head] += float(rewards @ rewards)
        self._stale.add(head)

    def move_prior(self, amount: float) -> None:
        """Of the intercept."""
        self.b[:, -1] += self.lam * amount
        self._stale.update(range(len(self.b)))

    def solve(self) -> None:
        """Line 7. Only a head that has changed is inverted again."""
        while self._stale:
            head = self._stale.pop()
            self.inverse[head] = torch.linalg.inv(self.A[head])
            self.theta[head] = self.inverse[head] @ self.b[head]

    def means(self, phi: Tensor) -> Tensor:
        return (self.theta * phi).sum(dim=1)

    def widths(self, phi: Tensor) -> Tensor:
        return (phi[:, None] @ self.inverse @ phi[:, :, None]).flatten().clamp(min=0).sqrt()

    def sample(self, phi: Tensor, scale: Tensor | float, rng: np.random.Generator) -> Tensor:
        """The arms' scores under θ ~ N(A⁻¹b, scale²·A⁻¹)."""
        z = torch.from_numpy(rng.standard_normal(len(phi)))
        if not self.shared:
            return self.means(phi) + scale * self.widths(phi) * z
        covariance = phi @ self.inverse[0] @ phi.T
        root = torch.linalg.cholesky(covariance + 1e-13 * covariance.trace() * torch.eye(len(phi)))
        return torch.as_tensor(self.means(phi) + scale * (root @ z))
