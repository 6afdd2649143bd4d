"""The online loop. It knows no algorithm, and leaves the regret to the world."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bandit_bench.evaluation.feedback import Feedback, Late
from bandit_bench.interface import Array, OnlinePolicy, Outcome, Progress
from bandit_bench.parts import Policy
from bandit_bench.worlds.bandits import Bandit

_STRETCH = 256  # contexts between two reports of progress, and two readings of the clock
_HELD = 2**14  # the most contexts held at once


def play(
    policy: OnlinePolicy,
    bandit: Bandit,
    lookahead: bool = True,
    progress: Progress = int,
    feedback: Feedback | None = None,
) -> Outcome:
    learner: Any = Late(policy, feedback) if feedback and feedback.changed() else policy
    update, pull, clock, rounds = learner.update, bandit.pull, bandit.clock, bandit.rounds
    preview = getattr(learner, "preview", iter) if lookahead and not bandit.live else iter
    # A built-in policy is spared the last reward, which could only start a training for nothing.
    spared = isinstance(policy, Policy)
    arms: list[int] = []
    rewards: list[float] = []
    latencies: list[float] = []
    readings, seconds, held = {0: 0.0}, 0.0, 1 if bandit.live else _HELD
    for first in range(0, len(bandit.contexts), held):
        contexts = bandit.contexts[first : first + held]  # encodes them, which is not timed
        select = _selecting(policy, bandit.offered(slice(first, first + held)))
        coming, began = preview(contexts), clock() - seconds
        for start in range(first, first + len(contexts), _STRETCH):
            ready = clock()
            for t, context in zip(range(start, start + _STRETCH), coming, strict=False):
                arm = select(context)
                latencies.append(clock() - ready)
                if (reward := pull(t, arm)) is not None:
                    arms.append(arm)
                    rewards.append(reward)
                    if len(arms) == rounds:
                        break
                    update(context, arm, reward)
                ready = clock()
            if len(arms) == rounds and not spared:
                update(context, arm, reward)
            seconds = clock() - began
            if not start % _STRETCH or len(arms) == rounds:
                readings[len(arms)] = seconds
                progress(len(arms))
            if len(arms) == rounds:
                break
        if len(arms) == rounds:
            break

    steps = {"arm": np.array(arms, np.int32), "reward": np.array(rewards)}
    outcome, added = bandit.outcome(steps["arm"], steps["reward"])
    own = {"train_seconds": 0.0} | getattr(policy, "measures", dict)()
    selecting, (median, slowest) = math.fsum(latencies), np.percentile(latencies, [50, 99]).tolist()
    measures = outcome | {
        "seconds": seconds,
        "select_seconds": selecting,
        "update_seconds": seconds - selecting - own["train_seconds"],
        **own,
        "select_median_seconds": median,
        "select_p99_seconds": slowest,
    }
    times = np.interp(np.arange(1, rounds + 1), [*readings], [*readings.values()])
    return measures, steps | added | {"seconds": times.astype(np.float32)}


def _selecting(policy: Any, offered: Array | None) -> Callable[[Array], int]:
    """The policy's `select`, which takes these offers in turn."""
    if offered is None:
        return policy.select  # type: ignore[no-any-return]
    offers = iter(offered)
    return lambda context: policy.select(context, next(offers))
