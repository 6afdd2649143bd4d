"""The rounds learned so far, kept as a training set."""

import math
from typing import Any

import numpy as np

from bandit_bench.engine.backend import Backend, Tensor
from bandit_bench.interface import Array
from bandit_bench.machine import require_memory
from bandit_bench.saving import Saved

_COLUMNS = ("inputs", "readouts", "arms", "rewards", "offsets")


class History(Saved):
    """A round's prediction is its readout · the network's last layer, plus its offset.

    The readout picks the chosen arm's output, or is that round's θᵢ in equation 3.3.
    """

    _saved = "count inputs readouts arms rewards offsets"

    def __init__(self, rounds: int, inputs: tuple[int, ...], readout: int, backend: Backend):
        self._backend = backend
        self.count = self._sent = 0
        self.inputs = np.zeros((0, *inputs), backend.dtype)
        self.readouts = np.zeros((0, readout), backend.dtype)
        self.arms, self.rewards, self.offsets = np.zeros(0, np.int64), np.zeros(0), np.zeros(0)
        self._copies: tuple[Tensor, Tensor] | None = None
        self._reserve(rounds)

    def add(self, inputs: Tensor, arm: int, reward: float) -> int:
        """Returns the new row, whose readout and offset are 0."""
        row = self.count
        if row == len(self.arms):
            self._reserve(2 * row + 1)
        self.inputs[row], self.arms[row], self.rewards[row] = inputs, arm, reward
        self.count += 1
        return row

    def keep_last(self, count: int) -> None:
        if (first := self.count - count) > 0:
            for column in (getattr(self, name) for name in _COLUMNS):
                column[:count] = column[first : self.count]
                column[count : self.count] = 0
            self.count, self._sent = count, 0

    def transform(self, shift: Array, scale: Array) -> None:
        self.inputs[: self.count] = (self.inputs[: self.count] - shift) / scale
        self._sent = 0

    def on_device(self) -> tuple[Tensor, Tensor]:
        """The inputs and the readouts. On the CPU they are the same memory."""
        put, new = self._backend.put, slice(self._sent, self.count)
        if self._backend.on_host:
            return put(self.inputs), put(self.readouts)
        if self._copies is None:
            self._copies = put(self.inputs), put(self.readouts)
        for copy, source in zip(self._copies, (self.inputs, self.readouts), strict=True):
            copy[new] = put(source[new])
        self._sent = self.count
        return self._copies

    def state(self) -> dict[str, Any]:
        return super().state() | {name: getattr(self, name)[: self.count] for name in _COLUMNS}

    def _reserve(self, rounds: int) -> None:
        width = math.prod(self.inputs.shape[1:]) + self.readouts.shape[1]
        require_memory(rounds * width * self.inputs.itemsize, "the history", "Lower rounds.")
        for name in _COLUMNS:
            old = getattr(self, name)
            setattr(self, name, np.zeros((rounds, *old.shape[1:]), old.dtype))
            getattr(self, name)[: self.count] = old
        self._copies = None
