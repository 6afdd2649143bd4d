"""Replays a saved uniform log with a peer's LinUCB. This runs in the peers' own environment."""

import functools
import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Replay = Callable[[], float]  # returns the mean reward; what makes it is not timed


def _coba(log: Any) -> Replay:
    import coba

    actions = [tuple(row) for row in np.eye(log["arms"].max() + 1, dtype=int).tolist()]
    columns = log["x"].tolist(), log["arms"].tolist(), log["rewards"].tolist()

    class Log:
        def read(self) -> Any:
            for x, arm, reward in zip(*columns, strict=True):
                own = {"action": actions[arm], "reward": reward, "probability": 1 / len(actions)}
                yield {"context": x, "actions": actions} | own

    learner = coba.LinUCBLearner(float(log["alpha"]), features=["a", "ax"])
    rounds = coba.RejectionCB(seed=1).evaluate(Log(), learner)
    return lambda: float(np.mean([each["reward"] for each in rounds]))


def _contextualbandits(batch: int, log: Any) -> Replay:
    from contextualbandits.evaluation import evaluateRejectionSampling
    from contextualbandits.online import LinUCB

    policy = LinUCB(int(log["arms"].max()) + 1, alpha=float(log["alpha"]), random_state=1, njobs=1)
    columns = log["x"], log["arms"], log["rewards"]
    options = {"partial_fit": True, "start_point_online": 0, "batch_size": batch}
    return lambda: float(evaluateRejectionSampling(policy, *columns, **options)[0])


PEERS: dict[str, Callable[[Any], Replay]] = {
    "coba": _coba,
    "contextualbandits": functools.partial(_contextualbandits, 1),
    "contextualbandits, in batches of ten": functools.partial(_contextualbandits, 10),
}


def main(name: str, log: str, result: str) -> None:
    warnings.simplefilter("ignore")
    replay = PEERS[name](dict(np.load(log)))
    began = time.perf_counter()
    value = replay()
    Path(result).write_text(json.dumps({"seconds": time.perf_counter() - began, "value": value}))


if __name__ == "__main__":
    main(*sys.argv[1:])
