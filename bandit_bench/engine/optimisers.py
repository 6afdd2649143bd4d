"""Gradient descent and AdamW, on a network's flat vectors."""

from contextlib import AbstractContextManager
from functools import cached_property
from typing import Protocol

import numpy as np
from numba.extending import overload, register_jitable

from bandit_bench.engine.backend import Backend, Step, Tensor
from bandit_bench.engine.compiled import compiled
from bandit_bench.engine.copying import Copyable
from bandit_bench.engine.mlp import MLP
from bandit_bench.interface import Array
from bandit_bench.saving import Saved

_UNWATCHED = 50  # steps on a GPU between two looks at whether descent has stopped


class Trainable(Protocol):
    """What training needs of a network."""

    backend: Backend
    capturable: bool  # a step may be recorded once and replayed
    size: int
    weights: Tensor
    gradient: Tensor
    acting: Tensor

    def training(self) -> AbstractContextManager[None]: ...

    def fill_rates(self, rates: Tensor, relevance: bool) -> None: ...

    def forward(self, inputs: Tensor, bounds: Array | None = None) -> Tensor: ...

    def backward(self, delta: Tensor) -> None: ...

    def evaluate(self, inputs: Tensor, output: bool) -> Tensor: ...

    def hidden(self, inputs: Tensor, arm: int) -> Tensor: ...


class Descent(Copyable, Saved):
    """w ← w − η·∇L (Algorithm 2), until the loss moves less than the tolerance.

    Stopping sets the step size to 0 on the device, so that a GPU is seldom waited for.
    """

    def __init__(self, network: MLP, eta: float, tolerance: float) -> None:
        self.network, self.eta, self.tolerance = network, eta, tolerance
        self._backend = network.backend
        self._state = self._backend.zeros(3)  # 1 while descending; the last loss; steps taken

    @cached_property
    def _scale(self) -> Step:
        return self._backend.elementwise(_scale_step, _compiled_scale_step, 0)

    def begin(self, steps: int) -> Tensor:
        """Starts a training, and returns each step's coefficients."""
        self._state[...] = self._backend.put(np.array([1, np.inf, 0]))
        return self._backend.put(np.tile([-self.eta, self.tolerance], (steps, 1)))

    def step(self, loss: Tensor, delta: Tensor, coefficients: Tensor) -> None:
        self._scale(self._state, loss, delta, coefficients)
        self.network.backward(delta, descend=True)

    def stopped(self, taken: int) -> bool:
        return (self._backend.on_host or not taken % _UNWATCHED) and not self._state[0]

    def end(self) -> int:
        """Ends a training, and returns the steps that it took."""
        return int(self._state[2])


class AdamW(Copyable, Saved):
    """AdamW with a rate for each weight, and the running average, in one pass over memory."""

    MEMORY = 0.5, 0.99  # β₁ and β₂: short, because a training is only some tens of steps

    _saved = "_m _v _taken"

    def __init__(self, network: Trainable, eta: float, relevance: bool) -> None:
        self.network, self.eta, self._relevance = network, eta, relevance
        self.decay = self.average = 0.0  # to be set before each training
        if network.acting is network.weights:
            network.acting = network.weights * 1
        self._m, self._v, self._rates = (network.backend.zeros(network.size) for _ in range(3))
        moments = self._m, self._v
        self._vectors = network.weights, network.gradient, *moments, network.acting, self._rates
        self._taken = self._planned = 0

    @cached_property
    def _apply(self) -> Step:
        return self.network.backend.elementwise(_adamw_arrays, _adamw_loop, self.network.size)

    def begin(self, steps: int) -> Tensor:
        self._planned, (first, second) = steps, self.MEMORY
        self.network.fill_rates(self._rates, self._relevance)
        t = self._taken + np.arange(1, steps + 1)
        columns = np.broadcast_arrays(
            self.eta / (1 - first**t),
            1 / (1 - second**t),
            *np.array([1 - self.eta * self.decay, 1 - self.average]),
            *np.array([1 - first, 1 - second, 1e-8, 1e-17]),
        )
        return self.network.backend.put(np.stack(columns, axis=-1))  # (steps, 8)

    def step(self, loss: Tensor, delta: Tensor, coefficients: Tensor) -> None:
        self.network.backward(delta)
        self._apply(*self._vectors, coefficients)

    def stopped(self, taken: int) -> bool:
        return False

    def end(self) -> int:
        self._taken += self._planned
        return self._planned


# Each formula serves single numbers in a compiled loop on the CPU, and whole tensors elsewhere.
# Constants come in as coefficients because a literal would turn float32 arithmetic into float64.


@register_jitable
def _adamw(
    w: Tensor, g: Tensor, m: Tensor, v: Tensor, average: Tensor, rate: Tensor, coefficients: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    eta, unbias, decay, blend, forget_m, forget_v, epsilon, floor = coefficients
    g = g + floor  # or a dead unit's numbers decay into subnormals, which are 100 times slower
    m = m + forget_m * (g - m)
    v = v + forget_v * (g * g - v)
    w = w * decay - eta * rate * m / (_sqrt(v * unbias) + epsilon)
    return w, m, v, average + blend * (w - average)


def _sqrt(values: Tensor) -> Tensor:
    return values.sqrt()


@overload(_sqrt)
def _compiled_sqrt(values):  # type: ignore[no-untyped-def]  # Numba matches the two signatures
    return lambda values: np.sqrt(values)


def _adamw_arrays(
    w: Tensor, g: Tensor, m: Tensor, v: Tensor, average: Tensor, rate: Tensor, c: Tensor
) -> None:
    w[...], m[...], v[...], average[...] = _adamw(w, g, m, v, average, rate, c.unbind())


@compiled
def _adamw_loop(
    w: Array, g: Array, m: Array, v: Array, average: Array, rate: Array, c: Array
) -> None:
    coefficients = c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7]
    for i in range(len(w)):
        w[i], m[i], v[i], average[i] = _adamw(
            w[i], g[i], m[i], v[i], average[i], rate[i], coefficients
        )


def _scale_step(state: Tensor, loss: Tensor, delta: Tensor, coefficients: Tensor) -> None:
    """Multiplies the loss's derivative by −η, or by 0 from the step in which descent stops."""
    state[0] *= ~(abs(loss - state[1]) < coefficients[1])
    state[1] = loss + 0
    state[2] += state[0]
    delta *= coefficients[0] * state[0]


_compiled_scale_step = compiled(_scale_step)
