"""The built-in ReLU network, with one explicit backward pass for training and for gradients."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bandit_bench.engine import blocks
from bandit_bench.engine.backend import Backend, Tensor
from bandit_bench.engine.copying import Copyable
from bandit_bench.interface import Array
from bandit_bench.saving import Saved


class Layer(NamedTuple):
    weights: Tensor  # (inputs, outputs)
    bias: Tensor | None  # (outputs,)


class Factor(NamedTuple):
    """A layer's part of each arm's gradient, which is inputs ⊗ deltas."""

    inputs: Array  # (n, 1 or K, inputs), with a closing 1 where the layer has a bias
    deltas: Array  # (n, K, outputs)
    blocked: bool  # each arm has weights of its own in this layer


@dataclass(frozen=True)
class Shape:
    sizes: Sequence[int]  # the inputs, then each layer's outputs
    hidden: int  # L; a further layer is linear
    bias: bool
    gain: float  # on the last hidden layer: √m in equation 2.4
    blocks: int  # K where arm a's input is x in block a of a K·d vector, otherwise 1

    @property
    def layer_sizes(self) -> list[int]:
        return [(rows + self.bias) * columns for rows, columns in itertools.pairwise(self.sizes)]

    @property
    def spans(self) -> list[slice]:
        """Where each layer lies in the flat vector."""
        ends = itertools.accumulate(self.layer_sizes, initial=0)
        return [slice(start, stop) for start, stop in itertools.pairwise(ends)]

    def gain_at(self, depth: int) -> float:
        return self.gain if depth == self.hidden else 1.0

    def block(self, arm: int) -> slice:
        """The rows of the first layer that this arm's input meets."""
        rows, index = self.sizes[0] // self.blocks, min(arm, self.blocks - 1)
        return slice(index * rows, (index + 1) * rows)

    def spans_of(self, arm: int) -> list[slice]:
        """Where in the flat vector this arm's gradient lies: its block, and the shared rest."""
        rows, width = self.block(arm), self.sizes[1]
        return [slice(rows.start * width, rows.stop * width), slice(self.sizes[0] * width, None)]


class MLP(Copyable, Saved):
    """All the weights are views of one flat vector, which is what an optimiser sees.

    `weights` is trained, and `acting` decides. They are one vector, unless an optimiser that
    averages gives `acting` its own before the first use.
    """

    _saved = "weights acting"

    def __init__(self, shape: Shape, backend: Backend) -> None:
        self.shape, self.backend = shape, backend
        self.capturable = shape.blocks == 1  # which blocks a step touches varies with the batch
        self.size = sum(shape.layer_sizes)
        self.weights, self.gradient = backend.zeros(self.size), backend.zeros(self.size)
        self.acting = self.weights
        self._activations: list[Tensor] = []
        self.sparse = False  # whether `blocks` should skip the inputs' zeros

    layers = cached_property(lambda self: self._views(self.weights))
    _acting_layers = cached_property(lambda self: self._views(self.acting))
    _gradient_layers = cached_property(lambda self: self._views(self.gradient))

    def training(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def load(self, matrices: Sequence[Array]) -> None:
        for layer, matrix in zip(self.layers, matrices, strict=True):
            layer.weights[...] = self.backend.put(matrix)

    def fill_rates(self, rates: Tensor, relevance: bool) -> None:
        """A factor for Adam's step in each weight.

        Adam moves each weight by about the same amount, so a unit's input moves in proportion
        to the width below it. Dividing by that width lets one step size serve every m.

        With `relevance`, an input's weights move in proportion to their size. Against the decay,
        the inputs that have proved useful then grow, and the rest fade.
        """
        for span, width in zip(self.shape.spans, [1, *self.shape.sizes[1:-1]], strict=True):
            rates[span] = min(1.0, 100 / width)
        if relevance:
            squares = (self._acting_layers[0].weights ** 2).sum(1)
            sizes = (squares / squares.mean()) ** 0.5
            self._views(rates)[0].weights[...] = sizes.clip(0.1, 4)[:, None]

    def forward(self, inputs: Tensor, bounds: Array | None = None, arm: int = 0) -> Tensor:
        """The last layer for a training batch.

        With blocks, arm a has the rows bounds[a:a+2]. Without `bounds` all are this `arm`'s, and
        `backward` then fills only `shape.spans_of(arm)`.
        """
        self._bounds, self._block, first = bounds, self.shape.block(arm), self.layers[0].weights
        if bounds is None:
            product = inputs @ first[self._block]
        else:
            product = self.backend.zeros(len(inputs), first.shape[1])
            blocks.add_products(self.backend, self.sparse, inputs, bounds, first, product, False)
        self._activations = self._activate(self.layers, inputs, product)
        return self._activations[-1]

    def backward(self, delta: Tensor, descend: bool = False) -> None:
        """Fills `gradient`, given the loss's derivative in what `forward` last returned.

        With `descend`, it is added to the weights instead, which saves two passes over memory.
        """
        backend, layers = self.backend, self.layers if descend else self._gradient_layers
        ones = backend.xp.ones_like(delta[:, :1]) if self.shape.bias else None

        def put(total: Tensor, left: Tensor, right: Tensor) -> None:
            if descend:
                backend.add_product(total, left, right)
            else:
                backend.xp.matmul(left.T, right, out=total)

        for index, layer_delta in self._deltas(self.layers, self._activations, delta):
            (weights, bias), x = layers[index], self._activations[index]
            if index or self._bounds is None:
                put(weights if index else weights[self._block], x, layer_delta)
            else:
                if not descend:
                    weights[...] = 0
                blocks.add_products(
                    backend, self.sparse, x, self._bounds, weights, layer_delta, True
                )
            if bias is not None:
                put(bias[None], ones, layer_delta)  # faster than a sum

    def differentiate(self, inputs: Array, arm: int, output: int) -> float:
        """One output for one row. Its gradient is left in `shape.spans_of(arm)` of `gradient`."""
        outputs = self.forward(self.backend.put(inputs[None]), arm=arm)
        seed = self.backend.zeros(1, self.shape.sizes[-1])
        seed[0, output] = 1
        self.backward(seed)
        return float(outputs[0, output])

    def evaluate(self, inputs: Tensor, output: bool, added: Tensor | None = None) -> Tensor:
        """The last layer or the last hidden one, (n, 1 or K, ·), for inputs (n, 1 or K, d).

        Each arm's row of `added`, (K, d), is added to its inputs. That sum is never formed.
        """
        return self._every_arm(inputs, None if output else self.shape.hidden, added)[-1]

    def hidden(self, inputs: Tensor, arm: int) -> Tensor:
        """The last hidden layer for one arm, (n, ·), for inputs (n, d)."""
        product = inputs @ self._acting_layers[0].weights[self.shape.block(arm)]
        return self._activate(self._acting_layers[: self.shape.hidden], inputs, product)[-1]

    def factors(self, inputs: Tensor, arms: Array | None = None) -> tuple[Tensor, list[Factor]]:
        """The outputs, and their gradients in all the weights, without forming any gradient.

        With `arms`, each row's gradient is for that arm alone.
        """
        activations = self._every_arm(inputs)
        n, copies, outputs = activations[-1].shape
        if arms is None:
            seed = self.backend.put(np.tile(np.eye(outputs), (n, copies, 1)))
        else:
            seed = self.backend.put(np.arange(outputs) == arms[:, None, None] * (outputs > 1))
            if copies > 1:
                own = self.backend.put_indices(np.arange(n)), self.backend.put_indices(arms)
                activations[1:] = [each[own][:, None] for each in activations[1:]]
        factors = []
        for index, delta in self._deltas(self._acting_layers, activations, seed):
            below, deltas = self.backend.get(activations[index]), self.backend.get(delta)
            if self.shape.bias:
                below = np.concatenate([below, np.ones_like(below[..., :1])], axis=-1)
            factors.append(Factor(below, deltas, index == 0 and self.shape.blocks > 1))
        return activations[-1], factors[::-1]

    def _every_arm(
        self, inputs: Tensor, depth: int | None = None, added: Tensor | None = None
    ) -> list[Tensor]:
        first, arms = self._acting_layers[0].weights, self.shape.blocks
        if arms == 1:
            product = _times(inputs, first)
            product = product if added is None else product + added @ first
        else:
            by_arm = inputs[:, 0] @ first.reshape(arms, -1, first.shape[1])  # (K, n, m)
            product = by_arm.swapaxes(0, 1).reshape(-1).reshape(len(inputs), arms, -1)
        return self._activate(self._acting_layers[:depth], inputs, product)

    def _activate(self, layers: list[Layer], inputs: Tensor, product: Tensor) -> list[Tensor]:
        """The inputs and each layer's outputs, given the first layer's matrix product."""
        activations = [inputs]
        for depth, (weights, bias) in enumerate(layers, start=1):
            values = product if depth == 1 else _times(activations[-1], weights)
            if depth <= self.shape.hidden:
                self.backend.rectify(values, bias, self.shape.gain_at(depth))
            elif bias is not None:
                values += bias
            activations.append(values)
        return activations

    def _deltas(
        self, layers: list[Layer], activations: list[Tensor], delta: Tensor
    ) -> Iterator[tuple[int, Tensor]]:
        """Back-propagation: the derivative in each layer's linear output, last layer first."""
        for index in reversed(range(len(layers))):
            if index < self.shape.hidden:
                self.backend.gate(delta, activations[index + 1], self.shape.gain_at(index + 1))
            below = _times(delta, layers[index].weights.T) if index else None
            yield index, delta  # only now, since the caller may change this layer's weights
            delta = below

    def _views(self, vector: Tensor) -> list[Layer]:
        matrices = [
            vector[span].reshape(-1, columns)
            for span, columns in zip(self.shape.spans, self.shape.sizes[1:], strict=True)
        ]
        return [Layer(m[:-1], m[-1]) if self.shape.bias else Layer(m, None) for m in matrices]


def _times(values: Tensor, matrix: Tensor) -> Tensor:
    """One matrix product over all the leading axes; NumPy would loop over the first."""
    if matrix.shape[0] == 1:
        return values * matrix  # BLAS is slow at an outer product
    if values.ndim == 2:
        return values @ matrix
    return (values.reshape(-1, values.shape[-1]) @ matrix).reshape(*values.shape[:-1], -1)
