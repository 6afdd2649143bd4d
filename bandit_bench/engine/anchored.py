"""The step of NeuraLCB's slides: w ← w − η·(error·∇f + pull·(w − w⁰)), with pull = mλ."""

from functools import cached_property

import numpy as np
from numba.extending import register_jitable

from bandit_bench.engine.backend import Step, Tensor
from bandit_bench.engine.compiled import compiled
from bandit_bench.engine.copying import Copyable
from bandit_bench.engine.mlp import MLP
from bandit_bench.interface import Array
from bandit_bench.saving import Saved


class AnchoredDescent(Copyable, Saved):
    """With block inputs, the other arms' blocks only shrink towards w⁰. They do so when they
    are next needed, so that a step costs the same however many arms there are."""

    _saved = "_initial _owed"

    def __init__(self, network: MLP) -> None:
        self._network, self._initial = network, network.weights * 1
        self._owed = np.ones(network.shape.blocks)  # a factor for each block's w − w⁰

    @cached_property
    def _apply(self) -> Step:
        return self._network.backend.elementwise(_anchor_arrays, _anchor_loop, self._network.size)

    def step(self, arm: int, eta: float, error: float, pull: float) -> None:
        self._move(self._network.shape.spans_of(arm), eta * error, eta * pull)
        if len(self._owed) > 1:
            self._owed *= 1 - eta * pull
            self._owed[arm] = 1

    def catch_up(self, arm: int) -> None:
        """Must come before any use of this arm's block."""
        if len(self._owed) > 1 and self._owed[arm] != 1:
            self._move(self._network.shape.spans_of(arm)[:1], 0.0, 1 - self._owed[arm])
            self._owed[arm] = 1

    def _move(self, spans: list[slice], rate: float, pull: float) -> None:
        network = self._network
        rates = network.backend.put(np.array([rate, pull]))
        for span in spans:
            self._apply(network.weights[span], network.gradient[span], self._initial[span], rates)


@register_jitable
def _anchor(w: Tensor, g: Tensor, initial: Tensor, rate: Tensor, pull: Tensor) -> Tensor:
    return w - rate * g - pull * (w - initial)


def _anchor_arrays(w: Tensor, g: Tensor, initial: Tensor, rates: Tensor) -> None:
    w[...] = _anchor(w, g, initial, rates[0], rates[1])


@compiled
def _anchor_loop(w: Array, g: Array, initial: Array, rates: Array) -> None:
    rate, pull = rates[0], rates[1]
    for i in range(len(w)):
        w[i] = _anchor(w[i], g[i], initial[i], rate, pull)
