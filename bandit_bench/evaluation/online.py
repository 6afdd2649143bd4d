"""The online loop. It knows no algorithm, and leaves the regret to the world."""

from time import perf_counter

import numpy as np

from bandit_bench.interface import Bandit, OnlinePolicy, Outcome, Progress
from bandit_bench.parts import Policy

_STRETCH = 256  # rounds between two reports of progress
_HELD = 2**14  # the most contexts held at once


def play(
    policy: OnlinePolicy, bandit: Bandit, lookahead: bool = True, progress: Progress = int
) -> Outcome:
    select, update, pull = policy.select, policy.update, bandit.pull
    preview = getattr(policy, "preview", iter) if lookahead else iter
    rounds = len(bandit.contexts)
    # A built-in policy is spared the last reward, which could only start a training for nothing.
    taught = rounds - isinstance(policy, Policy)
    arms, rewards, latencies, seconds = [], [], [], 0.0
    for first in range(0, rounds, _HELD):
        contexts = bandit.contexts[first : first + _HELD]  # encodes them, which is not timed
        coming, began = preview(contexts), perf_counter()
        for start in range(first, first + len(contexts), _STRETCH):
            ready = perf_counter()
            for t, context in zip(range(start, start + _STRETCH), coming, strict=False):
                arms.append(arm := select(context))
                latencies.append(perf_counter() - ready)
                rewards.append(reward := pull(t, arm))
                if t < taught:
                    update(context, arm, reward)
                ready = perf_counter()
            progress(len(arms))
        seconds += perf_counter() - began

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
    steps = {"arm": np.array(arms, np.int32), "reward": np.array(rewards), "regret": regrets}
    return measures, steps
