"""Any torch module as the trunk, with its gradients from autograd."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from bandit_bench.engine.backend import Backend, Tensor
from bandit_bench.errors import BenchError


class ModuleNetwork:
    """A trunk and a linear output layer, behind the same flat vectors as the MLP."""

    capturable = False  # a user's module may branch on its data

    def __init__(
        self, trunk: Any, inputs: int, outputs: int, backend: Backend, rng: np.random.Generator
    ) -> None:
        self.backend = backend
        torch.manual_seed(int(rng.integers(2**31)))
        # An instance is copied, so that no run starts from what another has learned.
        module = copy.deepcopy(trunk) if isinstance(trunk, torch.nn.Module) else trunk(inputs)
        if not isinstance(module, torch.nn.Module):
            raise BenchError(f"algo.trunk gave a {type(module).__name__}, not a torch.nn.Module")
        probe = backend.zeros(2, inputs)
        hidden = module.to(probe).eval()(probe)
        if hidden.ndim != 2:
            raise BenchError(
                f"algo.trunk must map (n, {inputs}) to (n, k), and gave {tuple(hidden.shape)}"
            )
        self.width: int = hidden.shape[1]
        head = torch.nn.Linear(self.width, outputs) if outputs else torch.nn.Identity()
        self._training = torch.nn.Sequential(module, head).to(probe).train()
        self._acting = copy.deepcopy(self._training).eval()

        self._trainable = _trainable(self._training)
        self.weights = _flatten(self._trainable)
        self.acting = _flatten(_trainable(self._acting))
        self.gradient = torch.zeros_like(self.weights)
        self.size = len(self.weights)
        self._random_state = torch.get_rng_state()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy's parameters must be views of its own vectors again."""
        vars(self).update(state)
        torch.nn.utils.vector_to_parameters(self.weights, self._trainable)
        torch.nn.utils.vector_to_parameters(self.acting, _trainable(self._acting))

    @contextlib.contextmanager
    def training(self) -> Iterator[None]:
        """Dropout and the like draw from torch's one generator, so this network keeps its own
        place in the CPU's stream."""
        with torch.random.fork_rng(devices=[]):
            torch.set_rng_state(self._random_state)
            yield
            self._random_state = torch.get_rng_state()

    def fill_rates(self, rates: Tensor, relevance: bool) -> None:
        rates[...] = 1

    def forward(self, inputs: Tensor, bounds: Any = None) -> Tensor:
        self._outputs = self._training(inputs)
        return self._outputs.detach()

    def backward(self, delta: Tensor) -> None:
        parts = torch.autograd.grad(self._outputs, self._trainable, delta, materialize_grads=True)
        torch.cat([part.reshape(-1) for part in parts], out=self.gradient)
        del self._outputs  # its graph cannot be copied

    @torch.no_grad()
    def evaluate(self, inputs: Tensor, output: bool) -> Tensor:
        for kept, new in zip(self._acting.buffers(), self._training.buffers(), strict=True):
            kept.copy_(new)
        hidden = self._acting[0](inputs.flatten(0, 1).clone()).unflatten(0, inputs.shape[:2])
        return self._acting[1](hidden) if output else hidden

    def hidden(self, inputs: Tensor, arm: int) -> Tensor:
        return self.evaluate(inputs[:, None], output=False)[:, 0]


def _trainable(module: torch.nn.Module) -> list[torch.nn.Parameter]:
    return [parameter for parameter in module.parameters() if parameter.requires_grad]


def _flatten(parameters: list[torch.nn.Parameter]) -> torch.Tensor:
    """One vector, of which the parameters become views."""
    vector = torch.cat([parameter.detach().reshape(-1) for parameter in parameters])
    torch.nn.utils.vector_to_parameters(vector, parameters)
    return vector
