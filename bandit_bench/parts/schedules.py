"""Schedules: which arms are pulled first, and when a network is trained on what."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import numpy as np

from bandit_bench.interface import Array, Problem
from bandit_bench.part import Count, Natural
from bandit_bench.parts.needs import PolicyPart
from bandit_bench.parts.scale import RewardRange

_GOLDEN = (5**0.5 - 1) / 2  # its multiples' fractions spread evenly, however few are taken
_QUOTA = 30  # times t^0.3, among all the arms: at most 5% of 10,000 rounds
_LOWS = 10  # one bad reward beside a safe arm's looks two-valued too, so it must come this often


class ForcedPulls(PolicyPart):
    """The arms take turns until `warmup` rewards an arm have come, however long that takes.

    If turns were lost, because an arm was not on offer or its record was dropped, it gets more.

    Unless rewards are two-valued, a rare and far better one may exist, of which no model's width
    knows. So `auto` then keeps each arm's pulls up to a quota that grows slowly.
    """

    warmup: Natural | Literal["auto"] = "auto"

    small: ClassVar[dict[str, Any]] = {"warmup": 0}

    _saved = "open _turns _rewarded _left _playing _seen _lows _quota"

    def begin(self, problem: Problem) -> None:
        # `auto` is one pull of each arm. Where each arm has its own context, these are the only
        # contexts taken at random, and too few of them can hide a whole region that pays well.
        auto = max(problem.arms, min(4 * problem.features, 400) * problem.per_arm)
        self._turns, self._rewarded = np.zeros((2, problem.arms))
        if problem.items is not None:  # one item speaks for those like it, so a few are enough
            auto = min(problem.arms, 4 * problem.items.shape[1])
            self._turns += np.arange(problem.arms) * _GOLDEN % 1  # from all over a sorted catalogue
        self.rounds = auto if self.warmup == "auto" else self.warmup * problem.arms
        self._each = 0 if problem.shared else self.rounds // problem.arms
        self._left, self._playing, self.open = self.rounds, False, self.rounds > 0
        self._seen = RewardRange() if self.warmup == "auto" and not problem.shared else None
        self._quota = self._lows = 0  # pulls an arm; how often the lowest reward has come

    def next_arm(self, offered: Array) -> int | None:
        """The first that has had the fewest turns, here or in anyone's records, if any is due."""
        owed = offered[self._rewarded[offered] < self._each]
        due = owed if len(owed) or self._left <= 0 else offered
        turns = np.maximum(self._turns, self._rewarded)
        due = due if len(due) else offered[turns[offered] < self._quota]
        return int(due[turns[due].argmin()]) if self.open and len(due) else None

    def pull(self, offered: Array) -> int | None:
        if (arm := self.next_arm(offered)) is not None:
            self._turns[arm] = max(self._turns[arm], self._rewarded[arm]) + 1
            self._playing = True
        return arm

    def waive(self) -> None:
        """After a log, an arm that it lacks is owed no turn."""
        self._playing, self.open, self._seen, self._quota = False, self._left > 0, None, 0

    def reward(self, arm: int, reward: float) -> None:
        self._rewarded[arm] += 1
        self._left -= 1
        if (seen := self._seen) is not None:
            if not seen.graded and reward != seen.low and reward != seen.high:
                self._lows *= bool(reward > seen.low)
                seen.add(reward)
            if self._lows < _LOWS and reward == seen.low:
                self._lows += 1
            if seen.graded or (self._lows < _LOWS and not {seen.low, seen.high} <= {0, 1}):
                quota = int(_QUOTA * (self.rounds - self._left) ** 0.3 / len(self._turns))
                self.open, self._quota = self.open or quota > self._quota, quota
            elif self._quota:
                self._quota = 0
        if self.open:
            first = self._left > 0 or (self._playing and self._rewarded.min() < self._each)
            self.open = bool(first or np.maximum(self._turns, self._rewarded).min() < self._quota)


class Epochs(PolicyPart):
    H: Count | Literal["auto"] = "auto"  # rounds in an epoch
    start: Natural = 0  # no training before this round
    steps: Natural | Literal["auto"] = "auto"  # n, the steps after an epoch
    replay: Literal["epoch", "history", "sample", "shuffle"] = "shuffle"  # what a step sees
    batch: Count | Literal["H"] = 128  # how many rounds, when they are sampled or shuffled
    window: Count | None = None  # only so many recent rounds are trained on

    small: ClassVar[dict[str, Any]] = {"H": 8, "start": 0, "steps": 2}

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        if self.replay in ("epoch", "history"):
            yield "batch", "unless algo.replay=sample or shuffle"
        if self.steps == 0:
            yield "start replay batch", "with algo.steps=0"

    def length(self, played: int) -> int:
        """Epochs that grow with the history keep a whole run linear in T."""
        return max(10, self.kept(played) // 25) if self.H == "auto" else self.H

    def kept(self, played: int) -> int:
        return min(played, self.window or played)

    def steps_after(self, played: int, length: int) -> int:
        if played < self.start:
            return 0
        return max(14, length // 5) if self.steps == "auto" else self.steps

    def batch_size(self, played: int, length: int) -> int:
        size = self.length(0) if self.batch == "H" else self.batch
        return {"epoch": min(length, played), "history": played}.get(self.replay, size)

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
            steps, rows = steps + taken, rows + taken * self.batch_size(self.kept(played), length)
        return steps, rows
