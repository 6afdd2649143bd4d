"""The random choices of a training: which rounds each step sees, and the noise on them."""

import numpy as np

from bandit_bench.models.spec import NetworkSpec
from bandit_bench.problem import Array

_NOISE_STARTS = 1024


class Batches:
    def __init__(self, spec: NetworkSpec, inputs: tuple[int, ...], rng: np.random.Generator):
        self._spec, self._rng = spec, rng
        # Fresh normal numbers would cost more than the step, so a step takes a window of these.
        rows = _NOISE_STARTS + spec.batch_size if spec.noise else 0
        self.noise = spec.noise * rng.standard_normal((rows, *inputs), dtype=np.float32)

    def draw(self, played: int, epoch_length: int, steps: int) -> tuple[Array, Array]:
        """Rounds (steps, or 1 if every step sees the same, batch), and each step's noise window."""
        spec = self._spec
        if spec.replay != "sample":
            first = played - epoch_length if spec.replay == "epoch" else 0
            return np.arange(first, played)[None], np.zeros(steps, np.int64)
        rows = self._rng.integers(played, size=(steps, spec.batch_size))
        return rows, self._rng.integers(_NOISE_STARTS, size=steps)
