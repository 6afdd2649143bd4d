"""The online loop. It knows no algorithm, and leaves the regret to the environment."""

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np

from bandit_bench.envs.bandits import Bandit
from bandit_bench.policies.base import BlockPolicy
from bandit_bench.problem import Array, Policy

Outcome = tuple[dict[str, Any], dict[str, Array]]  # a run's measures and its steps
Progress = Callable[[int], None]  # is told how many rounds have been played

_STRETCH = 256  # the most rounds between two reports of progress


def play(
    policy: Policy, bandit: Bandit, lookahead: bool = True, progress: Progress = lambda _: None
) -> Outcome:
    contexts, pull = bandit.contexts, bandit.pull
    select, update = policy.select, policy.update
    preview = policy.preview if lookahead and isinstance(policy, BlockPolicy) else len
    arms, rewards, latencies = [], [], []
    t = 0
    began = ready = perf_counter()
    while t < len(contexts):
        coming = contexts[t : t + _STRETCH]
        for context in coming[: preview(coming)]:
            arm = select(context)
            latencies.append(perf_counter() - ready)
            reward = pull(t, arm)
            update(context, arm, reward)
            arms.append(arm)
            rewards.append(reward)
            t += 1
            ready = perf_counter()
        progress(t)
    seconds = perf_counter() - began

    regrets = bandit.regrets(np.array(arms))
    own = {"train_seconds": 0.0} | getattr(policy, "measures", dict)()
    median, slowest = np.percentile(latencies, [50, 99]).tolist()
    measures = {
        "regret": float(regrets.sum()),
        "seconds": seconds,
        "select_seconds": sum(latencies),
        "update_seconds": seconds - sum(latencies) - own["train_seconds"],
        **own,
        "select_median_seconds": median,
        "select_p99_seconds": slowest,
    }
    return measures, {
        "arm": np.array(arms, np.int32),
        "reward": np.array(rewards),
        "regret": regrets,
    }
