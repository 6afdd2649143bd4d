"""The backend for GPUs and for torch modules. Importing torch takes seconds, so this loads late."""

import functools
import importlib.util
import os
import shutil

import numpy as np
import torch

from bandit_bench import machine
from bandit_bench.engine.backend import Backend, Step, Tensor
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array

# Below this many weights, launches cost more than memory traffic and compiling does not pay.
_WORTH_COMPILING = 10_000_000


def open_device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0][:200]
        raise BenchError(f"device={name} is not available here ({reason})") from None
    device = torch.device(name)
    return torch.device("cpu") if device.type == "cpu" else device  # moving to cpu:0 would copy


class TorchBackend(Backend):
    xp = torch

    def __init__(self, device: str, dtype: str) -> None:
        super().__init__(dtype)
        self.device = open_device(device)
        if self.device.type == "mps" and dtype == "float64":
            raise BenchError(f"device={device} has no float64: use algo.dtype=float32")
        self.on_host = self.device.type == "cpu"
        if self.device.type == "cuda":  # TF32 products: several times faster, and ample for SGD
            torch.backends.cuda.matmul.allow_tf32 = True
        self.torch_dtype: torch.dtype = getattr(torch, dtype)

    def zeros(self, *shape: int) -> Tensor:
        return torch.zeros(shape, dtype=self.torch_dtype, device=self.device)

    def put(self, values: Array) -> Tensor:
        return torch.from_numpy(np.require(values, self.dtype, ["C", "W"])).to(self.device)

    def put_indices(self, values: Array) -> Tensor:
        return torch.from_numpy(values).to(self.device)

    def get(self, values: Tensor) -> Array:
        return np.asarray(values.cpu())

    def rows(self, values: Tensor, indices: Tensor) -> Tensor:
        return values[indices]

    def add_product(self, total: Tensor, left: Tensor, right: Tensor) -> None:
        total.addmm_(left.T, right)

    def rectify(self, values: Tensor, bias: Tensor | None, gain: float) -> None:
        if bias is not None:
            values += bias
        values.relu_()
        if gain != 1:
            values *= gain

    def gate(self, delta: Tensor, activations: Tensor, gain: float) -> None:
        delta *= activations > 0
        if gain != 1:
            delta *= gain

    def elementwise(self, formula: Step, loop: Step, size: int) -> Step:
        if self.on_host:
            return lambda *tensors: loop(*(tensor.numpy() for tensor in tensors))
        if self.device.type == "cuda" and size >= _WORTH_COMPILING and _can_compile():
            return torch.compile(formula, dynamic=False)
        return formula

    def repeated(self, step: Step) -> Step:
        return _Graph(step, self.device) if self.device.type == "cuda" else step


def _can_compile() -> bool:
    """`torch.compile` needs Triton, which needs one of these C compilers."""
    compilers = [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"]
    return bool(importlib.util.find_spec("triton")) and any(map(shutil.which, compilers))


@functools.cache
def _capture_stream(card: int) -> torch.cuda.Stream:
    """Torch's own lies on the first card that was used, whichever card the graph is for."""
    return torch.cuda.Stream(card)


class _Graph:
    """Replays a step as one CUDA graph, which saves the launch of each of its kernels."""

    def __init__(self, step: Step, device: torch.device) -> None:
        self._step, self._device = step, device
        self._arguments: list[torch.Tensor] = []
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, *arguments: torch.Tensor) -> None:
        if [a.shape for a in arguments] != [a.shape for a in self._arguments]:
            # The first step on new shapes runs as it is, which warms the libraries up.
            self._arguments, self._graph = [a.clone() for a in arguments], None
            self._step(*arguments)
            return
        for kept, new in zip(self._arguments, arguments, strict=True):
            kept.copy_(new)
        if self._graph is None:
            self._graph = torch.cuda.CUDAGraph()
            with (
                machine.collector_paused(),  # freeing an old graph spoils a capture
                torch.cuda.device(self._device),
                torch.cuda.graph(self._graph, stream=_capture_stream(torch.cuda.current_device())),
            ):
                self._step(*self._arguments)
        self._graph.replay()
