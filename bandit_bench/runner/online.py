"""The online loop. It knows no algorithm, and leaves the regret to the environment."""

from time import perf_counter

import numpy as np

from bandit_bench.envs.bandits import Bandit
from bandit_bench.policies.base import BlockPolicy
from bandit_bench.problem import Policy
from bandit_bench.runner.task import Outcome, Progress

_STRETCH = 256  # the most rounds between two reports of progress
_HELD = 2**14  # the most contexts held at once


def play(
    policy: Policy, bandit: Bandit, lookahead: bool = True, progress: Progress = lambda _: None
) -> Outcome:
    select, update, pull = policy.select, policy.update, bandit.pull
    preview = policy.preview if lookahead and isinstance(policy, BlockPolicy) else len
    arms, rewards, latencies = [], [], []
    t, seconds = 0, 0.0
    for first in range(0, len(bandit.contexts), _HELD):
        contexts = bandit.contexts[first : first + _HELD]  # encodes them, which is not timed
        began = ready = perf_counter()
        while len(coming := contexts[t - first : t - first + _STRETCH]):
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
    return measures, {
        "arm": np.array(arms, np.int32),
        "reward": np.array(rewards),
        "regret": regrets,
    }
