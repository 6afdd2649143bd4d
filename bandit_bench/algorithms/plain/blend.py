"""The linear model that `algo.linear` blends in, with an explicit inverse for each penalty."""

from typing import Any

import numpy as np

from bandit_bench.interface import Array


class PlainBlend:
    def __init__(self, policy: Any, noisy_widths: bool) -> None:
        self.network, self.problem, self.noisy_widths = policy.network, policy.problem, noisy_widths
        self.heads = 1 if self.problem.per_arm else self.problem.arms
        columns = list(self.problem.columns or range(self.problem.features))
        size = min(len(columns), 128, int((2**27 / self.heads) ** (1 / 3)))
        self.reading = np.eye(self.problem.features)[:, columns]
        if size < len(columns):
            projection = np.random.default_rng(0).normal(0, size**-0.5, (len(columns), size))
            self.reading = self.reading @ projection
        self.growth = np.clip(len(columns) / 300, 0.1, 0.5)
        self.rounds: list[tuple[Array, int, float]] = []
        self.errors: list[tuple[float, float]] = []  # the network's and the linear model's
        self.sums, self.fitted, self.share, self.reach = np.zeros(2), 0, 0.0, 0.0

    def moments(self, context: Array) -> tuple[Array, Array]:
        """Each arm's mean, and its width for noise of 1."""
        x = np.broadcast_to(context @ self.reading, (self.problem.arms, self.reading.shape[1]))
        z = x - self.centres
        means = np.clip(self.levels + (self.slopes * z).sum(axis=1), *self.bounds)
        variances = (z[:, None] @ self.covariances @ z[:, :, None]).ravel()
        return means, np.sqrt(variances + 1 / (self.counts + 100))

    def blended(self, context: Array, means: Array, widths: Array) -> tuple[Array, Array]:
        if not self.share:
            return means, widths
        linear, spread = self.moments(context)
        linear = (linear - self.network.centre) / self.network.unit
        own = 1 - self.share
        return own * means + self.share * linear, own * widths + self.reach * spread

    def update(self, context: Array, arm: int, reward: float, error: float) -> None:
        own = context[arm] if self.problem.per_arm else context
        self.rounds.append((own @ self.reading, arm % self.heads, reward))
        if self.fitted:
            self.errors.append((error, reward - self.moments(context)[0][arm]))
        if (t := len(self.rounds)) != self.network.epoch_began:
            return
        self.sums *= (t / (t + len(self.errors))) ** 0.5
        for network, linear in self.errors:
            self.sums += network * (network - linear), (network - linear) ** 2
        self.errors = []
        earned = np.clip(self.sums[0] / (self.sums[1] or 1), 0, 1)
        if t - self.fitted >= t * (self.growth if earned > 0.25 else 0.5):
            self.fit(*map(np.array, zip(*self.rounds, strict=True)))
        self.share = earned * t / (t + 80)
        self.reach = np.clip(2 * self.share - 0.6, 0, 1) * 6.5 * (t / 1000) ** -0.15
        self.reach *= self.noise / self.network.unit if self.noisy_widths else 1

    def fit(self, x: Array, heads: Array, r: Array) -> None:
        mine = heads == np.arange(self.heads)[:, None]
        self.fitted, self.bounds, self.counts = len(r), (r.min(), r.max()), mine.sum(axis=1)
        self.centres = np.array([(x[own] if own.any() else x).mean(axis=0) for own in mine])
        self.levels = (mine @ r + 100 * r.mean()) / (self.counts + 100)
        z, y = x - self.centres[heads], r - (mine @ r / np.maximum(self.counts, 1))[heads]
        gram = np.array([z[own].T @ z[own] for own in mine])
        b = np.array([z[own].T @ y[own] for own in mine])
        freedom, eye = len(r) - (self.counts > 0).sum() + 1, np.eye(x.shape[1])

        inverses, squares, evidence = [], [], []
        for lam in 10 ** np.arange(2.5, -7, -0.25) * max(1, freedom / self.heads):
            inverses.append(np.linalg.inv(gram + lam * eye))
            explained = np.einsum("hi,hij,hj->", b, inverses[-1], b)
            squares.append(max(y @ y - explained, 0) + self.network.unit**2 / 4)
            volume = np.linalg.slogdet(eye + gram / lam)[1].sum()
            evidence.append(-(freedom * np.log(squares[-1]) + volume + np.log(max(lam, 1))) / 2)
        weights = np.exp(np.array(evidence) - max(evidence))
        self.covariances = np.average(inverses, axis=0, weights=weights)
        self.slopes = np.einsum("hij,hj->hi", self.covariances, b)
        self.noise = np.sqrt(np.average(squares, weights=weights) / freedom)
