"""Who writes a simulated log."""

import math

import numpy as np

from bandit_bench.algorithms.linucb import LinUCB
from bandit_bench.interface import Array, Bandit, Problem, Records
from bandit_bench.part import NonNegative, Part, Positive, Share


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
    ) -> tuple[Records, float]:
        """The first n rounds, and their coverage κ: the largest 1/μ(best arm) among them.

        `view` has the contexts as the LinUCB sees them, which does not depend on who will learn.
        """
        best, strays = bandit.best[:n], rng.random(n) < self.epsilon
        others = rng.integers(bandit.arms, size=n)
        if view is not None:
            problem = Problem(bandit.arms, view.shape[-1], n, view.ndim == 3)
            policy = LinUCB(problem, rng, lam=self.lam, alpha=self.alpha, intercept=False, warmup=0)
            for t, context in enumerate(policy.preview(view)):
                others[t] = policy.select(context)
                arm = int(others[t] if strays[t] else best[t])
                policy.update(context, arm, bandit.pull(t, arm))

        def chance(arms: Array) -> Array:
            stray = 1 / bandit.arms if view is None else arms == others
            return np.asarray((1 - self.epsilon) * (arms == best) + self.epsilon * stray)

        arms, least = np.where(strays, others, best), float(chance(best).min())
        rewards = np.array([bandit.pull(t, arm) for t, arm in enumerate(arms.tolist())])
        log = Records(bandit.contexts[:n], arms, rewards, chance(arms), np.arange(n))
        return log, 1 / least if least else math.inf
