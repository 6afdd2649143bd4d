"""Who writes a simulated log."""

import math
from collections.abc import Iterable

import numpy as np

from bandit_bench.algorithms.linucb import LinUCB
from bandit_bench.interface import Array, Problem, Records
from bandit_bench.machine import require_memory
from bandit_bench.part import NonNegative, Part, Positive, Share
from bandit_bench.worlds.bandits import Bandit


class Behaviour(Part):
    """Takes the best arm, but with chance ε another: one at random or, given λ and α, the arm of
    a LinUCB that learns from the log."""

    name: str = ""
    epsilon: Share
    lam: Positive | None = None
    alpha: NonNegative | None = None

    @property
    def adaptive(self) -> bool:
        return self.lam is not None

    def log(
        self, bandit: Bandit, n: int, rng: np.random.Generator, view: Array | None = None
    ) -> tuple[Records, Array]:
        """The first n rounds, and the chance that the best arm had in each.

        `view` has the contexts as the LinUCB sees them, which does not depend on who will learn.
        """
        strays, others = rng.random(n) < self.epsilon, rng.integers(bandit.arms, size=n)
        offered, choices = bandit.offered(slice(n)), np.full(n, bandit.arms)
        if offered is not None:
            choices = offered.sum(axis=1)
            others = (
                offered.cumsum(axis=1, dtype=np.int16) > rng.integers(choices)[:, None]
            ).argmax(1)

        shape = (bandit.contexts[:0] if view is None else view).shape[1:]
        require_memory(8 * n * math.prod(shape) * bandit.live, "the contexts", "Lower rounds.")
        contexts = np.zeros((n, *shape)) if bandit.live else bandit.contexts[:n]
        best = np.zeros(n, np.int64) if bandit.live else bandit.best[:n]
        seen: Iterable[Array] = contexts if view is None else view
        if self.adaptive:
            problem = Problem(bandit.arms, shape[-1], n, len(shape) == 2)
            plain = {"intercept": False, "rescale": False, "warmup": 0}
            policy = LinUCB(problem, rng, lam=self.lam, alpha=self.alpha, **plain)
            seen = seen if bandit.live else policy.preview(np.asarray(seen))
        arms, rewards = np.zeros(n, np.int64), np.zeros(n)
        for t, context in enumerate(seen):
            if bandit.live:
                context[...] = bandit.contexts[t : t + 1][0]
                best[t] = bandit.expected(slice(t, t + 1)).argmax()
            if self.adaptive:
                others[t] = policy.select(context, None if offered is None else offered[t])
            arms[t] = arm = int(others[t] if strays[t] else best[t])
            rewards[t] = bandit.pull(t, arm)
            if self.adaptive:
                policy.update(context, arm, float(rewards[t]))

        def chance(arms: Array) -> Array:
            stray = arms == others if self.adaptive else 1 / choices
            return np.asarray((1 - self.epsilon) * (arms == best) + self.epsilon * stray)

        return Records(contexts, arms, rewards, chance(arms), np.arange(n), offered), chance(best)
