"""Vowpal Wabbit itself, through its public interface."""

from collections import defaultdict

import numpy as np

from bandit_bench.errors import BenchError
from bandit_bench.interface import Array, Problem
from bandit_bench.parts.scale import RewardRange


class VowpalWabbit:
    """The context is the namespace `s`, and an arm's name, own context or item is `a`."""

    def __init__(
        self, problem: Problem, rng: np.random.Generator, flags: str, rescale: bool
    ) -> None:
        import vowpalwabbit

        self._problem, self._rng, self._rescale = problem, rng, rescale
        self._seen, self._mean, self._count = RewardRange(), 0.0, 0
        seed = f"--random_seed {rng.integers(2**31)}" * ("--random_seed" not in flags)
        try:
            self._vw = vowpalwabbit.Workspace(f"--cb_explore_adf --quiet {seed} {flags}")
        except RuntimeError as error:
            raise BenchError(f"Vowpal Wabbit refuses algo.flags={flags}: {error}") from None
        self._format = _format(problem.features)
        self._arms = [f"|a arm{arm}" for arm in range(problem.arms)]
        if (items := problem.items) is not None:
            self._arms = [f"|a one {_format(len(item)) % tuple(item.tolist())}" for item in items]
        # It learns with the chance that the arm had, and among the arms that were on offer.
        self._asked: dict[tuple[int, int], list[tuple[Array, float]]] = defaultdict(list)
        self._last: tuple[bytes, list[str]] = b"", []

    def select(self, context: Array, offered: Array | None = None) -> int:
        arms = np.arange(self._problem.arms) if offered is None else np.flatnonzero(offered)
        chances = np.array(self._vw.predict(self._lines(context, arms)))
        if not np.isfinite(chances).all():
            raise BenchError("Vowpal Wabbit's chances are not numbers: change algo.flags")
        place = int((chances.cumsum() > self._rng.random() * chances.sum()).argmax())
        self._asked[hash(context.tobytes()), int(arms[place])].append((arms, chances[place]))
        return int(arms[place])

    def update(self, context: Array, arm: int, reward: float) -> None:
        asked = self._asked.pop(key := (hash(context.tobytes()), arm), None)
        arms, chance = asked.pop() if asked else (np.arange(len(self._arms)), 1 / len(self._arms))
        if asked:
            self._asked[key] = asked
        lines, place = self._lines(context, arms), 1 + int(np.searchsorted(arms, arm))
        lines[place] = f"0:{self._cost(reward):.8g}:{chance:.8g} {lines[place]}"
        self._vw.learn(lines)

    def _cost(self, reward: float) -> float:
        """An untried arm is expected to cost 0. Among graded rewards that must not mean the worst,
        or the first middling arm would be kept for good."""
        if not self._rescale:
            return -reward
        self._seen.add(reward)
        self._count += 1
        self._mean += (reward - self._mean) / self._count
        origin = self._mean if self._seen.graded else self._seen.origin
        return (origin - reward) / self._seen.unit

    def _lines(self, context: Array, arms: Array) -> list[str]:
        if (content := context.tobytes()) != self._last[0]:
            if self._problem.per_arm:
                lines = [
                    "shared |s one",
                    *(f"|a {self._format % tuple(x)}" for x in context.tolist()),
                ]
            else:
                lines = [f"shared |s one {self._format % tuple(context.tolist())}", *self._arms]
            self._last = content, lines
        lines = self._last[1]
        return [lines[0], *(lines[1 + arm] for arm in arms.tolist())]


def _format(features: int) -> str:
    return " ".join(f"{index}:%.6g" for index in range(1, features + 1))
