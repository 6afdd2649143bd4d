"""A network as the policies see it: contexts in, features out, and training when an epoch ends."""

import itertools
from collections.abc import Iterator
from time import perf_counter

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.machine import require_memory
from bandit_bench.models.backend import Backend, Tensor, backend_for
from bandit_bench.models.history import History, reward_scale
from bandit_bench.models.initial import initial_weights
from bandit_bench.models.losses import Loss, squared_error
from bandit_bench.models.mlp import MLP, Factor, Shape
from bandit_bench.models.optimisers import Trainable
from bandit_bench.models.ridge import Ridge
from bandit_bench.models.spec import Architecture, NetworkSpec
from bandit_bench.models.trainer import Trainer
from bandit_bench.problem import Array, Problem

_CHUNK = 1024  # rows in a forward pass over the history: enough for BLAS, few enough for the cache


class Network:
    """φ(x; w), f(x; w) and ∇f for every arm, in any of three layouts.

    heads:   one context, one trunk, an output for each arm
    blocks:  one context, placed in block a of a K·d input for arm a; one output
    per arm: each arm's own context; one output
    """

    def __init__(
        self, problem: Problem, spec: Architecture, rng: np.random.Generator, output: bool = True
    ) -> None:
        self.problem, self.spec = problem, spec
        self.heads = spec.layout == "heads" and not problem.per_arm
        self.outputs = (problem.arms if self.heads else 1) if output else 0
        self.constant = spec.init == "he"  # with biases, the features end in a constant too
        self.backend = backend_for(spec.device, spec.dtype, needs_torch=spec.trunk is not None)
        self._doubled = spec.init == "symmetric"  # assumption 4.1: x becomes [x, x]/√2
        self.blocks = 1 if self.heads or problem.per_arm else problem.arms
        self.inputs = problem.features
        self.core: Trainable
        if spec.trunk is None:
            self.core, self.width = self._build(self.backend, rng), spec.k
        else:
            from bandit_bench.models.module import ModuleNetwork

            module = ModuleNetwork(spec.trunk, self.inputs, self.outputs, self.backend, rng)
            self.core, self.width = module, module.width

    def _build(self, backend: Backend, rng: np.random.Generator) -> MLP:
        spec, inputs = self.spec, self.blocks * self.inputs
        sizes = [inputs, *spec.widths] + [self.outputs] * (self.outputs > 0)
        gain = 1.0 if spec.init == "he" else spec.m**0.5
        if self._doubled:
            sizes[0] = 2 * inputs
            self.inputs *= 2
        shape = Shape(sizes, spec.L, self.constant, gain, self.blocks)
        size = sum(shape.layer_sizes) * backend.dtype.itemsize * (7 if backend.on_host else 1)
        require_memory(size, "the network", "Lower algo.m or algo.L.")
        averaged = isinstance(spec, NetworkSpec) and spec.optimiser == "adamw"
        mlp = MLP(shape, backend, averaged)
        matrices = initial_weights(spec, sizes[0], self.outputs, rng)
        if self._doubled:  # from [all blocks, all blocks again] to each block twice in a row
            halves = matrices[0].reshape(2, self.blocks, self.problem.features, -1)
            matrices[0] = halves.swapaxes(0, 1).reshape(sizes[0], -1)
        mlp.load(matrices)
        return mlp

    @property
    def mlp(self) -> MLP:
        if not isinstance(self.core, MLP):
            raise BenchError("gradient features need the built-in MLP, not algo.trunk")
        return self.core

    @property
    def dimension(self) -> int:
        return self.width + self.constant

    def features(self, contexts: Array) -> Array:
        """φ in float64: (n, 1, dimension) with heads, otherwise (n, K, dimension)."""
        return self.as_features(self.core.evaluate(self._put(contexts))[0])

    def predict(self, contexts: Array) -> Array:
        """f, (n, K)."""
        return self._as_predictions(self.core.evaluate(self._put(contexts))[1])

    def gradients(self, contexts: Array) -> tuple[Array, list[Factor]]:
        """f, and ∇f layer by layer."""
        outputs, factors = self.mlp.factors(self._put(contexts))
        return self._as_predictions(outputs), factors

    def differentiate(self, context: Array, arm: int) -> float:
        """f for one arm. Its gradient is left in the arm's spans of `mlp.gradient`."""
        inputs = self.as_inputs(context[arm] if self.problem.per_arm else context)
        outputs = self.mlp.forward_arm(self.backend.put(inputs[None]), arm)
        seed, column = self.backend.zeros(1, self.outputs), arm if self.heads else 0
        seed[0, column] = 1
        self.mlp.backward(seed)
        return float(outputs[0, column])

    def ridge(self, lam: float, shared: bool) -> Ridge:
        """A ridge model of φ, with one θ for all the arms or one for each."""
        return Ridge(self.problem, self.dimension, lam, shared, "Lower algo.k.")

    def as_inputs(self, contexts: Array) -> Array:
        return np.concatenate([contexts, contexts], -1) / 2**0.5 if self._doubled else contexts

    def as_features(self, hidden: Tensor) -> Array:
        features = np.empty((*hidden.shape[:-1], self.dimension))
        features[..., : self.width] = self.backend.get(hidden)
        features[..., self.width :] = 1
        return features

    def _as_predictions(self, outputs: Tensor) -> Array:
        return self.backend.get(outputs).reshape(len(outputs), -1).astype(np.float64)

    def _put(self, contexts: Array) -> Tensor:
        inputs = self.as_inputs(contexts)
        return self.backend.put(inputs if self.problem.per_arm else inputs[:, None])


class LearningNetwork(Network):
    """Keeps the history, and is trained on it after each epoch (lines 8 to 13 of Algorithm 1)."""

    spec: NetworkSpec

    def __init__(
        self,
        problem: Problem,
        spec: NetworkSpec,
        rng: np.random.Generator,
        output: bool = True,
        loss: Loss = squared_error,
        candidates: int = 0,
    ) -> None:
        """`candidates` is how many contexts a round stores, where the loss compares several."""
        super().__init__(problem, spec, rng, output)
        inputs = (candidates, self.inputs) if candidates else (self.inputs,)
        readout = candidates or self.outputs or self.width
        self.history = History(problem.rounds, inputs, readout, self.backend)
        self._trainer = Trainer(self.core, spec, self.history, rng, problem.arms, loss)
        self._epoch_length = self.rounds_left = spec.epoch_length(0)
        self.centre, self.unit = (0.5, 1.0) if spec.rescale else (0.0, 1.0)
        self.train_seconds, self.train_steps = 0.0, 0

    def target(self, reward: float) -> float:
        """A reward on the scale that the network predicts."""
        return (reward - self.centre) / self.unit

    def record(self, context: Array, arm: int, reward: float, theta: Array | None = None) -> None:
        history = self.history
        t = history.count
        history.inputs[t] = self.as_inputs(context[arm] if self.problem.per_arm else context)
        history.arms[t], history.rewards[t] = arm, reward
        if self.outputs:
            history.readouts[t, arm if self.heads else 0] = 1
        elif theta is not None:
            history.readouts[t] = theta[: self.width]
            history.offsets[t] = theta[-1] if self.constant else 0
        history.count += 1
        self.rounds_left -= 1

    def record_candidates(self, contexts: Array) -> None:
        """Stores the logged arm's context, and after it those that it was preferred to."""
        history = self.history
        history.inputs[history.count], history.readouts[history.count, 0] = contexts, 1
        history.count += 1
        self.rounds_left -= 1

    def train(self) -> bool:
        """Closes the epoch, wherever it stands. Returns whether the weights were trained."""
        played, length = self.history.count, self._epoch_length - self.rounds_left
        self._epoch_length = self.rounds_left = self.spec.epoch_length(played)
        steps = self.spec.steps_after(played, length)
        if not steps or not length:
            return False
        began = perf_counter()
        if self.spec.rescale:
            self.centre, self.unit = reward_scale(self.history.rewards[:played])
        targets = self._targets() - self.history.offsets[:played]
        self.train_steps += self._trainer.train(targets, length, steps)  # waits for the device
        self.train_seconds += perf_counter() - began
        return True

    def measures(self) -> dict[str, float]:
        return {"train_seconds": self.train_seconds, "train_steps": self.train_steps}

    def past(self) -> Iterator[tuple[int, Array, Array]]:
        """The history under today's weights, in chunks of (arm, its rounds' φ, their targets)."""
        history, targets = self.history, self._targets()
        inputs, _ = history.on_device()
        order = np.argsort(history.arms[: history.count], kind="stable")
        bounds = np.searchsorted(history.arms[order], np.arange(self.problem.arms + 1))
        for arm, (start, stop) in enumerate(itertools.pairwise(bounds)):
            for first in range(start, stop, _CHUNK):
                rows = order[first : min(first + _CHUNK, stop)]
                chosen = self.backend.rows(inputs, self.backend.put_indices(rows))
                hidden = self.core.hidden(chosen, arm)
                yield arm, self.as_features(hidden), targets[rows]

    def _targets(self) -> Array:
        return (self.history.rewards[: self.history.count] - self.centre) / self.unit
