"""A network that keeps its history, and is trained on it after each epoch."""

import itertools
from collections.abc import Iterator
from time import perf_counter
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge, Lt

from bandit_bench import engine
from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.part import NonNegative, Positive, Share
from bandit_bench.parts.layers import Layers
from bandit_bench.parts.scale import reward_scale
from bandit_bench.parts.schedules import Epochs

_CHUNK = 1024  # rows in a forward pass over the history: enough for BLAS, few enough for the cache
_LARGE = 10  # an input whose typical size is above this is standardised
_YOUNG = 4000  # rounds; from here on, `auto` lets the decay fall and the average lengthen
_STEP_SECONDS = 4e-5  # the interpreter's share of a training step
_STEP_PASSES = 100  # the optimiser is bound by memory, and costs about so many operations a weight


class Network(Layers):
    """The defaults are those of `protocol=tuned`."""

    epochs: Epochs = Epochs()
    restart: Share = 0.04  # how far back to w⁰ the weights move before each training
    rescale: bool = True  # rewards are centred and scaled, and so are inputs that are large
    optimiser: Literal["descent", "adamw"] = "adamw"
    loss: Literal["sum", "mean"] = "sum"  # of the squared errors, which sets descent's scale
    eta: Positive = 3e-3  # η
    tolerance: NonNegative = 0.0  # descent stops when the loss moves less than this
    weight_decay: NonNegative | Literal["auto"] = "auto"
    average: Annotated[float, Ge(0), Lt(1)] | Literal["auto"] = "auto"  # the weights' memory
    relevance: bool = True  # AdamW moves each input's weights in proportion to their size

    _saved = "history played _trainer _epoch_length _standard"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.trunk is not None and (self.init, self.optimiser) != ("he", "adamw"):
            raise BenchError("algo.trunk needs protocol=tuned")
        if self.weight_decay != "auto" and self.eta * self.weight_decay >= 1:
            raise BenchError("algo.eta × algo.weight_decay must be below 1, or training diverges")

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        yield from super().unused(per_arm)
        if self.optimiser == "adamw":
            yield "tolerance loss", "unless algo.optimiser=descent"
        else:
            yield "weight_decay average relevance", "unless algo.optimiser=adamw"
        if self.trunk is not None:
            yield "relevance", "with algo.trunk"
        if self.epochs.steps == 0:
            yield (
                "restart optimiser loss eta tolerance weight_decay average relevance",
                "with algo.steps=0",
            )

    def seconds(self, problem: Problem, asked: int) -> float:
        steps, rows = self.epochs.totals(problem.rounds)
        training = (6 * rows + _STEP_PASSES * steps) * self.pass_seconds(problem)
        return super().seconds(problem, asked) + training + steps * _STEP_SECONDS

    def measures(self) -> dict[str, float]:
        return {"train_seconds": self._seconds, "train_steps": self._steps}

    def begin(
        self,
        problem: Problem,
        rng: np.random.Generator,
        output: bool = True,
        objective: engine.losses.Loss | None = None,
        candidates: int = 0,
    ) -> None:
        """`candidates` is how many contexts a round stores, where the loss compares several."""
        self._standard: tuple[Array, Array] | None = None  # a shift and a scale for each input
        super().begin(problem, rng, output)
        inputs = (candidates, self.inputs) if candidates else (self.inputs,)
        readout = candidates or self.outputs or self.width
        rounds = self.epochs.kept(problem.rounds)
        self.history = engine.history.History(rounds, inputs, readout, self.backend)
        squares = {"sum": engine.losses.squared_error, "mean": engine.losses.mean_squared_error}
        loss, fixed = objective or squares[self.loss], self.epochs.fixed_batch()
        self._stepping = self._optimiser()
        self._trainer = engine.trainer.Trainer(
            self._stepping, loss, self.history, self.restart, fixed
        )
        self._epoch_length = self.rounds_left = self.epochs.length(0)
        self.centre = 0.5 if self.rescale else 0.0
        self.played, self._seconds, self._steps = 0, 0.0, 0

    def as_inputs(self, contexts: Array) -> Array:
        inputs = super().as_inputs(contexts)
        return (
            inputs if self._standard is None else (inputs - self._standard[0]) / self._standard[1]
        )

    def update(self, context: Array, arm: int, reward: float, theta: Array | None = None) -> bool:
        """Without an output layer, the round is predicted through its own θᵢ (equation 3.3)."""
        history, row = self.history, self.add(context, arm, reward)
        if theta is not None and not self.outputs:
            history.readouts[row] = theta[: self.width]
            history.offsets[row] = theta[-1] if self.bias else 0
        return self.end_round()

    def add(
        self, context: Array, arm: int, reward: float, counts: bool = True, offset: float = 0.0
    ) -> int:
        """Returns its row in the history. The output is trained to the target less `offset`."""
        history = self.history
        row = history.add(self.arm_inputs(context, arm), arm, reward)
        if self.outputs:
            history.readouts[row, arm if self.heads else 0], history.offsets[row] = counts, offset
        return row

    def fit(self, records: Records) -> bool:
        for record in zip(
            records.contexts, records.arms.tolist(), records.rewards.tolist(), strict=True
        ):
            self.update(*record)
        self.train()
        return True

    def end_round(self) -> bool:
        self.rounds_left -= 1
        return not self.rounds_left and self.train()

    def train(self) -> bool:
        """Closes the epoch, wherever it stands. Returns whether the weights were trained."""
        length = self._epoch_length - self.rounds_left
        self.played += length
        self._epoch_length = self.rounds_left = self.epochs.length(self.played)
        self.history.keep_last(played := self.epochs.kept(self.played))
        steps = self.epochs.steps_after(self.played, length)
        if not steps or not length:
            return False
        began = perf_counter()
        if self.rescale:
            self.centre, self.unit = reward_scale(self.history.rewards[:played])
            self._standardise(min(length, played))
        if isinstance(self._stepping, engine.optimisers.AdamW):
            self._stepping.decay, self._stepping.average = self._regularisers(played)
        rows = self.epochs.batches(played, length, steps, self.rng)
        targets = self._targets() - self.history.offsets[:played]
        self._steps += self._trainer.train(rows, targets, steps, self.noise(), self.rng)
        self._seconds += perf_counter() - began
        return True

    def noise(self) -> float:
        """The deviation of what is added to every weight before each step."""
        return 0.0

    def past(self) -> Iterator[tuple[int, Array, Array]]:
        history, targets = self.history, self._targets()
        inputs, _ = history.on_device()
        arms = history.arms[: history.count] * (self.problem.items is None)  # items need no sorting
        order = np.argsort(arms, kind="stable")
        bounds = np.searchsorted(arms[order], np.arange(self.problem.arms + 1))
        for arm, (start, stop) in enumerate(itertools.pairwise(bounds)):
            for first in range(start, stop, _CHUNK):
                rows = order[first : min(first + _CHUNK, stop)]
                chosen = self.backend.rows(inputs, self.backend.put_indices(rows))
                yield arm, self.as_features(self.core.hidden(chosen, arm)), targets[rows]

    def _standardise(self, newest: int) -> None:
        """A simulator's contexts come unencoded, and may be in any unit."""
        inputs = self.history.inputs[: self.history.count]
        sizes = np.abs(inputs[-min(newest, 64) :]).reshape(-1, self.inputs)
        if sizes.max() <= _LARGE or not (large := np.median(sizes, axis=0) > _LARGE).any():
            return
        rows = inputs.reshape(-1, self.inputs)
        mean, deviation = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
        shift, scale = mean * large, np.where(large, deviation + 1e-3 * np.abs(mean), 1)
        self.history.transform(shift, scale)
        before = self._standard or (np.zeros(1), np.ones(1))
        self._standard = before[0] + before[1] * shift, before[1] * scale

    def _targets(self) -> Array:
        return (self.history.rewards[: self.history.count] - self.centre) / self.unit

    def _optimiser(self) -> engine.optimisers.AdamW | engine.optimisers.Descent:
        if self.optimiser == "descent":
            return engine.optimisers.Descent(self.mlp, self.eta, self.tolerance)
        return engine.optimisers.AdamW(self.core, self.eta, self.relevance)

    def _regularisers(self, kept: int) -> tuple[float, float]:
        """The decay is a prior, so it gives way to evidence; and longer trainings can be averaged
        over more steps. With more arms, each output has less history to hold it against decay."""
        youth = min(1, _YOUNG / kept)
        decay, average = (0.5 + 4 / self.problem.arms) * youth, 1 - 0.03 * youth
        return (
            decay if self.weight_decay == "auto" else self.weight_decay,
            average if self.average == "auto" else self.average,
        )
