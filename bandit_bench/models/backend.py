"""Where a network's arrays live: in NumPy on the CPU, or in torch on any device.

The networks are written once, in the operations that the two libraries share. NumPy serves the
CPU because its calls cost less and its matrix product is about twice as fast at these sizes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from bandit_bench.problem import Array

Tensor = Any  # a NumPy array or a torch tensor, as the backend has it
Step = Callable[..., None]


class Backend:
    """NumPy. `TorchBackend` overrides what differs."""

    xp: Any = np
    on_host = True  # reading a value costs no synchronisation

    def __init__(self, dtype: str) -> None:
        self.dtype = np.dtype(dtype)
        self._floor = np.zeros(0, self.dtype)

    def zeros(self, *shape: int) -> Tensor:
        return np.zeros(shape, self.dtype)

    def put(self, values: Array) -> Tensor:
        return np.asarray(values, self.dtype)

    def put_indices(self, values: Array) -> Tensor:
        return values

    def get(self, values: Tensor) -> Array:
        return np.asarray(values)

    def relu(self, values: Tensor) -> Tensor:
        # Against a scalar, NumPy's maximum is three times slower than against an array.
        if values.size > len(self._floor):
            self._floor = np.zeros(values.size, self.dtype)
        return np.maximum(values, self._floor[: values.size].reshape(values.shape), out=values)

    def elementwise(self, formula: Step, loop: Step, size: int) -> Step:
        """The faster here of a formula on whole arrays and the compiled loop around it."""
        return loop

    def repeated(self, step: Step) -> Step:
        """`step`, made ready to be called many times on arrays of the same shapes."""
        return step


def backend_for(device: str, dtype: str, needs_torch: bool = False) -> Backend:
    if device == "cpu" and not needs_torch:
        return Backend(dtype)
    from bandit_bench.models.torch_backend import TorchBackend

    return TorchBackend(device, dtype)
