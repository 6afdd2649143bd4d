"""Where a network's arrays live: in NumPy on the CPU, or in torch on any device.

The networks are written once, in the operations that the two libraries share. NumPy serves the
CPU because its calls cost less and its matrix product is about twice as fast at these sizes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import blas

from bandit_bench.engine.compiled import compiled
from bandit_bench.interface import Array

Tensor = Any  # a NumPy array or a torch tensor, as the backend has it
Step = Callable[..., None]


class Backend:
    """NumPy. `TorchBackend` overrides what differs."""

    xp: Any = np
    on_host = True  # reading a value costs no synchronisation

    def __init__(self, dtype: str) -> None:
        self.dtype = np.dtype(dtype)

    def zeros(self, *shape: int) -> Tensor:
        return np.zeros(shape, self.dtype)

    def put(self, values: Array) -> Tensor:
        return np.asarray(values, self.dtype)

    def put_indices(self, values: Array) -> Tensor:
        return values

    def get(self, values: Tensor) -> Array:
        return np.asarray(values)

    def rows(self, values: Tensor, indices: Tensor) -> Tensor:
        return values.take(indices, axis=0)  # twice as fast as indexing

    def add_product(self, total: Tensor, left: Tensor, right: Tensor) -> None:
        """total += leftᵀ·right. A total too large for the cache is passed over only once."""
        if total.size < 2**16:
            total += left.T @ right
        elif len(left):
            gemm = blas.sgemm if total.itemsize == 4 else blas.dgemm
            gemm(1.0, right.T, left.T, 1.0, total.T, 0, 1, 1)

    def rectify(self, values: Tensor, bias: Tensor | None, gain: float) -> None:
        """A hidden layer's last step, in place: gain·max(values + bias, 0)."""
        _rectify(values, bias, gain)

    def gate(self, delta: Tensor, activations: Tensor, gain: float) -> None:
        """Takes `delta` back through `rectify`, in place. Activations may be shared by the arms."""
        _gate(delta, activations, gain)

    def elementwise(self, formula: Step, loop: Step, size: int) -> Step:
        """The faster here of a formula on whole arrays and the compiled loop around it."""
        return loop

    def repeated(self, step: Step) -> Step:
        """`step`, made ready to be called many times on arrays of the same shapes."""
        return step


def backend_for(device: str, dtype: str, needs_torch: bool = False) -> Backend:
    if device == "cpu" and not needs_torch:
        return Backend(dtype)
    from bandit_bench.engine.torch_backend import TorchBackend

    return TorchBackend(device, dtype)


@compiled
def _rectify(values: Array, bias: Array | None, gain: float) -> None:
    rows = values.reshape(-1, values.shape[-1])
    zero, factor = values.dtype.type(0), values.dtype.type(gain)
    for i in range(len(rows)):
        for j in range(rows.shape[1]):
            value = rows[i, j] if bias is None else rows[i, j] + bias[j]
            rows[i, j] = zero if value < zero else factor * value  # a NaN stays one


@compiled
def _gate(delta: Array, activations: Array, gain: float) -> None:
    rows, gates = delta.reshape(-1, delta.shape[-1]), activations.reshape(-1, delta.shape[-1])
    zero, factor, copies = delta.dtype.type(0), delta.dtype.type(gain), len(rows) // len(gates)
    for i in range(len(rows)):
        row, gate = rows[i], gates[i // copies]
        for j in range(len(row)):
            row[j] *= factor if gate[j] > zero else zero
