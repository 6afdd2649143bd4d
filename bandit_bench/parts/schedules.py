"""Schedules: which arms are pulled first, and when a network is trained on what."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from bandit_bench.interface import Array, Problem
from bandit_bench.part import Count, Natural
from bandit_bench.parts.needs import PolicyPart


class ForcedPulls(PolicyPart):
    """The arms take turns until `warmup` rewards an arm have come, however long that takes."""

    warmup: Natural | Literal["auto"] = "auto"

    small: ClassVar[dict[str, Any]] = {"warmup": 0}

    def begin(self, problem: Problem) -> None:
        # `auto` is one pull of each arm. Where each arm has its own context, these are the only
        # contexts taken at random, and too few of them can hide a whole region that pays well.
        auto = max(problem.arms, min(4 * problem.features, 400) * problem.per_arm)
        self.rounds = auto if self.warmup == "auto" else self.warmup * problem.arms
        self.pulled, self.rewarded = np.zeros((2, problem.arms))

    def next_arm(self, offered: Array) -> int:
        """Of these arms, the first that has had the fewest turns, here or in anyone's records."""
        return int(offered[np.maximum(self.pulled, self.rewarded)[offered].argmin()])

    def pull(self, offered: Array) -> int:
        arm = self.next_arm(offered)
        self.pulled[arm] = max(self.pulled[arm], self.rewarded[arm]) + 1
        return arm


class Epochs(PolicyPart):
    H: Count | Literal["auto"] = "auto"  # rounds in an epoch
    start: Natural = 0  # no training before this round
    steps: Natural | Literal["auto"] = "auto"  # n, the steps after an epoch
    replay: Literal["epoch", "history", "sample", "shuffle"] = "shuffle"  # what a step sees
    batch: Count | Literal["H"] = 128  # how many rounds, when they are sampled or shuffled

    small: ClassVar[dict[str, Any]] = {"H": 8, "start": 0, "steps": 2}

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        if self.replay in ("epoch", "history"):
            yield "batch", "unless algo.replay=sample or shuffle"
        if self.steps == 0:
            yield "start replay batch", "with algo.steps=0"

    def length(self, played: int) -> int:
        """Epochs that grow with the history keep a whole run linear in T."""
        return max(10, played // 25) if self.H == "auto" else self.H

    def steps_after(self, played: int, length: int) -> int:
        if played < self.start:
            return 0
        return max(14, length // 5) if self.steps == "auto" else self.steps

    def batch_size(self, played: int, length: int) -> int:
        size = self.length(0) if self.batch == "H" else self.batch
        return {"epoch": length, "history": played}.get(self.replay, size)

    def fixed_batch(self) -> int:
        """Its size, if that is the same in every training and all the steps see it. Otherwise 0."""
        return self.H if self.replay == "epoch" and self.H != "auto" else 0

    def batches(self, played: int, length: int, steps: int, rng: np.random.Generator) -> Array:
        """The rounds that each step sees: (steps, batch), or one row if all see the same."""
        size = self.batch_size(played, length)
        if self.replay == "sample":
            return rng.integers(played, size=(steps, size))
        if self.replay == "shuffle":  # no round is seen again before every round has been
            passes, rest = divmod(steps * size, played)
            whole = rng.permuted(np.tile(np.arange(played), (passes, 1)), axis=1)
            return np.append(whole, rng.choice(played, rest, replace=False)).reshape(steps, -1)
        return np.arange(played - size, played)[None]

    def totals(self, rounds: int) -> tuple[int, int]:
        """The steps in a run, and the rows that they see."""
        steps = rows = played = 0
        while (played := played + (length := self.length(played))) < rounds:
            taken = self.steps_after(played, length)
            steps, rows = steps + taken, rows + taken * self.batch_size(played, length)
        return steps, rows
