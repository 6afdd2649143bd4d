"""The rounds played so far, kept as a training set."""

import numpy as np

from bandit_bench.machine import require_memory
from bandit_bench.models.backend import Backend, Tensor
from bandit_bench.models.spec import NetworkSpec
from bandit_bench.problem import Array


class History:
    """A round's prediction is its readout · the network's last layer.

    The readout picks the chosen arm's output, or is that round's θᵢ in equation 3.3.
    """

    def __init__(self, rounds: int, inputs: tuple[int, ...], readout: int, backend: Backend):
        size = rounds * (np.prod(inputs) + readout) * backend.dtype.itemsize
        require_memory(float(size), "the history", "Lower rounds.")
        self._backend = backend
        self.count = self._sent = 0
        self.inputs = np.zeros((rounds, *inputs), backend.dtype)
        self.readouts = np.zeros((rounds, readout), backend.dtype)
        self.arms = np.zeros(rounds, np.int64)
        self.rewards = np.zeros(rounds)
        self.offsets = np.zeros(rounds)  # the constant in θᵢ, where there is one
        self._copies = backend.put(self.inputs), backend.put(self.readouts)

    def on_device(self) -> tuple[Tensor, Tensor]:
        """The inputs and the readouts. On the CPU they are the same memory."""
        if not self._backend.on_host:
            new = slice(self._sent, self.count)
            for copy, source in zip(self._copies, (self.inputs, self.readouts), strict=True):
                copy[new] = self._backend.put(source[new])
            self._sent = self.count
        return self._copies


def draw_batches(
    spec: NetworkSpec, played: int, epoch_length: int, steps: int, rng: np.random.Generator
) -> Array:
    """The rounds that each step sees: (steps, batch), or one row if all see the same."""
    if spec.replay == "sample":
        return rng.integers(played, size=(steps, spec.batch_size))
    if spec.replay == "shuffle":  # no round is seen again before every round has been
        passes, rest = divmod(steps * spec.batch_size, played)
        whole = rng.permuted(np.tile(np.arange(played), (passes, 1)), axis=1)
        return np.append(whole, rng.choice(played, rest, replace=False)).reshape(steps, -1)
    return np.arange(played - epoch_length if spec.replay == "epoch" else 0, played)[None]


def reward_scale(rewards: Array) -> tuple[float, float]:
    """A centre and a unit: midway between, and the gap between, the high and the low rewards.

    High and low mean above and below the average. Rewards of 0 and 1 become ∓½ however rare
    either is, and other rewards get the same spread in whatever unit they come.
    """
    high = rewards > rewards.mean()
    if high.all() or not high.any():
        return 0.5, 1.0
    top, bottom = float(rewards[high].mean()), float(rewards[~high].mean())
    return (top + bottom) / 2, top - bottom
