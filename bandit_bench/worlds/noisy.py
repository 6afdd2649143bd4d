"""The field's standard simulated problems, in which the arms share one context."""

import numpy as np

from bandit_bench.interface import Array
from bandit_bench.machine import require_memory
from bandit_bench.part import Fraction, NonNegative
from bandit_bench.worlds.bandits import SimulatedBandit
from bandit_bench.worlds.world import Simulated


class Noisy(Simulated):
    """Contexts are standard normal, and a reward is 1 with the expected chance, or else 0."""

    def contexts(self, rounds: int, rng: np.random.Generator) -> Array:
        return rng.standard_normal((rounds, self.features), np.float32)

    def expected(self, x: Array, rng: np.random.Generator) -> Array:
        """(rounds, K). `rng` draws whatever a seed fixes about the task."""
        raise NotImplementedError

    def paid(self, expected: Array, rng: np.random.Generator) -> Array:
        return rng.random((len(expected), 1)) < expected

    def draw(self, rounds: int, rng: np.random.Generator) -> SimulatedBandit:
        require_memory(rounds * (4 * self.features + 24 * self.arms), "the rounds", "Lower rounds.")
        task, contexts, luck = rng.spawn(3)  # so that a short run is the start of a long one
        x = self.contexts(rounds, contexts)
        expected = self.expected(x, task)
        return SimulatedBandit(x, expected, self.paid(expected, luck))

    def _scores(self, x: Array, rng: np.random.Generator) -> Array:
        """xᵀθₐ, with θₐ from N(0, I/d)."""
        return np.asarray(x @ rng.normal(0, self.features**-0.5, (self.features, self.arms)))


class Linear(Noisy):
    arms, features = 8, 10
    noise: NonNegative = 1.0

    def expected(self, x: Array, rng: np.random.Generator) -> Array:
        return self._scores(x, rng)

    def paid(self, expected: Array, rng: np.random.Generator) -> Array:
        return expected + self.noise * rng.standard_normal((len(expected), 1))


class Logistic(Noisy):
    arms, features = 8, 10

    def expected(self, x: Array, rng: np.random.Generator) -> Array:
        logits = -3 + 0.7 * self._scores(x, rng) + 0.3 * rng.standard_normal(self.arms)
        return np.asarray(1 / (1 + np.exp(-logits)))


class Flat(Noisy):
    """The contexts say nothing."""

    arms, features = 10, 10

    def expected(self, x: Array, rng: np.random.Generator) -> Array:
        return np.tile(rng.permutation(np.linspace(0.02, 0.08, self.arms)), (len(x), 1))


class Wheel(Noisy):
    """Of Riquelme, Tucker and Snoek (2018). Arm 0 is safe, and the others have a quadrant each."""

    arms, features = 5, 2
    delta: Fraction = 0.95  # beyond this radius, the quadrant's arm pays 50

    _fixed = frozenset({"arms", "features"})

    def contexts(self, rounds: int, rng: np.random.Generator) -> Array:
        area, turn = rng.random((rounds, 2)).T
        points = np.sqrt(area) * np.exp(2j * np.pi * turn)
        return np.stack([points.real, points.imag], axis=1, dtype=np.float32)

    def expected(self, x: Array, rng: np.random.Generator) -> Array:
        expected = np.tile([1.2, 1, 1, 1, 1], (len(x), 1))
        rim = np.flatnonzero(np.hypot(*x.T) >= self.delta)
        expected[rim, 1 + 2 * (x[rim, 0] < 0) + (x[rim, 1] < 0)] = 50
        return expected

    def paid(self, expected: Array, rng: np.random.Generator) -> Array:
        noise = np.where(expected == 50, 0.01, 0.05)
        return np.asarray(expected + noise * rng.standard_normal((len(expected), 1)))
