"""A network's layers: φ(x; w), f(x; w) and ∇f for every arm."""

import itertools
from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from bandit_bench import engine, machine
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem
from bandit_bench.part import Count
from bandit_bench.parts.features import Features
from bandit_bench.user_code import locate


class Layers(Features):
    """They stay as they start; `Network` trains them. There are five layouts.

    heads:   one context, one trunk, an output for each arm
    blocks:  one context, placed in block a of a K·d input for arm a; one output
    onehot:  one context, followed by a one-hot of the arm; one output
    items:   one context, followed by the arm's item; one output
    per arm: each arm's own context; one output
    """

    L: Count = 2  # hidden layers
    m: Count = 100  # their width
    k: Count = 100  # the last one's width
    layout: Literal["blocks", "heads", "onehot"] = "heads"
    init: Literal["paper", "symmetric", "he"] = "he"
    dtype: Literal["float32", "float64"] = "float32"
    trunk: Any = None  # a torch module in place of the MLP, something that makes one, or its name
    device: str = "cpu"

    is_network: ClassVar[bool] = True
    small: ClassVar[dict[str, Any]] = {"m": 4, "k": 4, "trunk": None}

    _saved = "core"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.layout == "blocks" and self.init == "he":
            raise BenchError("algo.layout=blocks has no biases: use it with algo.init=paper")
        if self.init == "symmetric" and self.m % 2:
            raise BenchError("algo.init=symmetric needs an even algo.m")

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        if per_arm:
            yield "layout", "where each arm has its own context or item"
        if self.trunk is not None:
            yield "L m k init", "with algo.trunk"
        if self.L == 1 and self.init == "he":
            yield "m", "with algo.L=1: the width is algo.k"

    def image_encoding(self) -> str | None:
        return None if self.trunk is None else "pixels"

    def code(self) -> list[Any]:
        named = (
            "bandit_bench.engine.convolution.Convolution" if self.trunk == "conv" else self.trunk
        )
        return [] if named is None else [locate(named, "algo.trunk")]

    def size(self, problem: Problem) -> tuple[int, bool]:
        return self.k, problem.shared or self.layout != "heads"

    def seconds(self, problem: Problem, asked: int) -> float:
        copies = problem.arms if self.size(problem)[1] else 1
        return 2 * copies * (problem.rounds + 4 * asked) * self.pass_seconds(problem)

    def pass_seconds(self, problem: Problem) -> float:
        """The time for one operation on each weight that an arm's input meets."""
        shapes = itertools.pairwise([problem.arm_features, *self.widths])
        return sum(rows * columns for rows, columns in shapes) / machine.flops(self.device)

    @property
    def widths(self) -> list[int]:
        return [self.m] * (self.L - 1) + [self.k]

    def begin(self, problem: Problem, rng: np.random.Generator, output: bool = True) -> None:
        super().begin(problem, rng)
        self.heads = not self.size(problem)[1]
        self.outputs = (problem.arms if self.heads else 1) if output else 0
        self.blocks = problem.arms if self.layout == "blocks" and not problem.shared else 1
        self.onehot = self.layout == "onehot" and not problem.shared
        self.bias = self.init == "he"  # then the features end in a constant too
        self.backend = engine.backend.backend_for(self.device, self.dtype, self.trunk is not None)
        self.inputs = self.arm_inputs(np.zeros(problem.context_shape), 0).size
        self.core: engine.optimisers.Trainable
        if self.trunk is None:
            self.core, self.width = self._mlp(), self.k
        else:
            (trunk,) = self.code()
            core = engine.module.ModuleNetwork(trunk, self.inputs, self.outputs, self.backend, rng)
            self.core, self.width = core, core.width

    @property
    def mlp(self) -> engine.mlp.MLP:
        if not isinstance(self.core, engine.mlp.MLP):
            raise BenchError("gradient features need the built-in MLP, not algo.trunk")
        return self.core

    def transform(self, contexts: Array) -> Array:
        """The last hidden layer in float64."""
        return self.as_features(self._evaluate(contexts, output=False))

    def of_arms(self, contexts: Array, arms: Array) -> Array:
        if not self.problem.shared or type(self).transform is not Layers.transform:
            return super().of_arms(contexts, arms)
        inputs = self.backend.put(self.own_inputs(contexts, arms)[:, None])
        return self.as_features(self.core.evaluate(inputs, output=False))[:, 0]

    def predict(self, contexts: Array) -> Array:
        """f, (n, K)."""
        return self._as_predictions(self._evaluate(contexts, output=True))

    def gradients(self, contexts: Array) -> tuple[Array, list[engine.mlp.Factor]]:
        """f, and ∇f layer by layer."""
        outputs, factors = self.mlp.factors(self._put(contexts))
        return self._as_predictions(outputs), factors

    def input_columns(self, contexts: Array, columns: Array) -> Array:
        """Some of every arm's inputs, (n, 1 or K, columns). None may be a one-hot of the arm."""
        if self.onehot:
            return self.own_inputs(contexts, np.zeros(len(contexts), int))[:, None, columns]
        if self.problem.items is None:
            return self._all_inputs(contexts).take(columns, axis=2)
        x, z = self._apart(contexts, self.problem.items)
        return np.asarray(np.add(x[..., columns], z[:, columns], dtype=self.dtype))

    def own_inputs(self, contexts: Array, arms: Array) -> Array:
        """`arm_inputs` for many rounds."""
        rows = self.problem.of_arms(contexts, arms[:, None])[:, 0]
        marks = [np.arange(self.problem.arms) == arms[:, None]] * self.onehot
        return self.as_inputs(np.hstack([rows, *marks]))

    def arm_inputs(self, context: Array, arm: int) -> Array:
        if self.problem.items is not None:
            return self.as_inputs(np.concatenate([context, self.problem.items[arm]]))
        if self.onehot:
            return self.as_inputs(np.append(context, np.arange(self.problem.arms) == arm))
        return self.as_inputs(context[arm] if self.problem.per_arm else context)

    def as_inputs(self, contexts: Array) -> Array:
        if self.init == "symmetric":  # assumption 4.1
            return np.asarray(np.concatenate([contexts, contexts], -1) / 2**0.5)
        return contexts

    def as_features(self, hidden: engine.backend.Tensor) -> Array:
        features = np.empty((*hidden.shape[:-1], self.width + self.bias))
        features[..., : self.width] = self.backend.get(hidden)
        features[..., self.width :] = 1
        return features

    def _as_predictions(self, outputs: engine.backend.Tensor) -> Array:
        return self.backend.get(outputs).reshape(len(outputs), -1).astype(np.float64)

    def _evaluate(self, contexts: Array, output: bool) -> engine.backend.Tensor:
        items, core = self.problem.items, self.core
        if items is None or not isinstance(core, engine.mlp.MLP):
            return core.evaluate(self._put(contexts), output)
        x, z = self._apart(contexts, items)
        return core.evaluate(self.backend.put(x), output, self.backend.put(z))

    def _apart(self, contexts: Array, items: Array) -> tuple[Array, Array]:
        """(n, 1, inputs) and (K, inputs), whose sum is every arm's inputs."""
        x = self.as_inputs(np.pad(contexts, [(0, 0), (0, items.shape[1])])[:, None])
        z = self.as_inputs(np.pad(items, [(0, 0), (self.problem.features, 0)]))
        return x, z - self.as_inputs(np.zeros(self.problem.arm_features))  # a shift counts once

    def _put(self, contexts: Array) -> engine.backend.Tensor:
        return self.backend.put(self._all_inputs(contexts))

    def _all_inputs(self, contexts: Array) -> Array:
        """`arm_inputs` for every arm, (n, 1 or K, inputs)."""
        rows, arms = contexts if self.problem.per_arm else contexts[:, None], self.problem.arms
        if self.problem.items is not None:
            rows = self.problem.of_arms(contexts)
        if self.onehot:
            marks = np.broadcast_to(np.eye(arms, dtype=bool), (len(rows), arms, arms))
            rows = np.concatenate([rows.repeat(arms, axis=1), marks], axis=-1)
        return self.as_inputs(rows)

    def _mlp(self) -> engine.mlp.MLP:
        sizes = [self.blocks * self.inputs, *self.widths] + [self.outputs] * (self.outputs > 0)
        gain = 1.0 if self.bias else self.m**0.5
        shape = engine.mlp.Shape(sizes, self.L, self.bias, gain, self.blocks)
        size = sum(shape.layer_sizes) * self.backend.dtype.itemsize
        copies = 7 if self.backend.on_host else 1
        machine.require_memory(copies * size, "the network", "Lower algo.m or algo.L.")
        mlp = engine.mlp.MLP(shape, self.backend)
        mlp.load(self._initial_weights(list(itertools.pairwise(sizes))))
        return mlp

    def _initial_weights(self, shapes: list[tuple[int, int]]) -> list[Array]:
        """w⁰, as an (inputs, outputs) matrix for each layer."""

        def normal(rows: int, columns: int, variance: float) -> Array:
            weights = self.rng.standard_normal((rows, columns), dtype=np.float32)
            weights *= np.float32(variance**0.5)
            return weights

        if self.init == "he":  # at half of He's scale
            return [normal(rows, columns, 0.5 / rows) for rows, columns in shapes]
        if self.init == "paper":
            hidden = [normal(rows, columns, 2 / self.m) for rows, columns in shapes[: self.L]]
        else:  # section 3.2 to the letter: [[W, 0], [0, W]] in each layer, and [V, -V] in the last
            hidden = [
                np.kron(np.eye(2), normal(rows // 2, columns // 2, 4 / self.m))
                for rows, columns in shapes[: self.L - 1]
            ]
            half = normal(shapes[self.L - 1][0] // 2, self.k, 2 / self.m)
            hidden.append(np.vstack([half, -half]))
            # From [all blocks, all blocks again] to each block twice in a row.
            halves = hidden[0].reshape(2, self.blocks, self.inputs // 2, -1)
            hidden[0] = halves.swapaxes(0, 1).reshape(shapes[0])
        return hidden + [normal(rows, columns, 1 / rows) for rows, columns in shapes[self.L :]]
