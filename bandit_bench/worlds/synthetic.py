"""The synthetic tasks of NeuralUCB's and NeuraLCB's papers."""

from typing import ClassVar

import numpy as np

from bandit_bench.interface import Array
from bandit_bench.machine import require_memory
from bandit_bench.part import NonNegative
from bandit_bench.worlds.bandits import SimulatedBandit
from bandit_bench.worlds.world import Simulated


class Sphere(Simulated):
    """Each arm has its own context, uniform on the unit sphere. The seed draws θ and A too."""

    arms, features = 30, 20
    noise: NonNegative = 0.1
    per_arm: ClassVar[bool] = True

    def expected(self, x: Array, theta: Array, matrix: Array) -> Array:
        raise NotImplementedError

    def draw(self, rounds: int, rng: np.random.Generator) -> SimulatedBandit:
        arms, d = self.arms, self.features
        require_memory(12 * (rounds * arms + d) * d, "the contexts", "Lower rounds.")
        task, contexts, noises = rng.spawn(3)  # so that a short run is the start of a long one
        theta = _unit(task.standard_normal(d, np.float32))
        matrix = task.standard_normal((d, d), np.float32)
        x = _unit(contexts.standard_normal((rounds, arms, d), np.float32))
        expected = self.expected(x.reshape(-1, d), theta, matrix).reshape(rounds, arms)
        noise = self.noise * noises.standard_normal((rounds, 1))
        return SimulatedBandit(x, expected, expected + noise)


class Quadratic(Sphere):
    def expected(self, x: Array, theta: Array, matrix: Array) -> Array:
        return np.asarray(10 * (x @ theta) ** 2)


class QuadraticForm(Sphere):
    def expected(self, x: Array, theta: Array, matrix: Array) -> Array:
        return np.asarray(((x @ matrix.T) ** 2).sum(axis=-1))


class Cosine(Sphere):
    def expected(self, x: Array, theta: Array, matrix: Array) -> Array:
        return np.asarray(np.cos(3 * (x @ theta)))


def _unit(vectors: Array) -> Array:
    vectors /= np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    return vectors
