"""Plays one peer on saved rows, one round at a time. This runs in the peers' own environment.

Each peer is a generator: it yields an arm and is sent the reward. Its first yield marks the end of
its imports and set-up, which are not timed. Its last is the training steps that it took.
"""

import functools
import json
import logging
import sys
import time
import warnings
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import numpy as np

Loop = Generator[int, float]


def _calvera(kind: str, x: np.ndarray, arms: int, alpha: float) -> Loop:
    import lightning
    import torch
    from calvera import bandits
    from calvera.utils.data_storage import AllDataRetrievalStrategy, TensorDataBuffer
    from torch import nn

    logging.disable(logging.WARNING)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    inputs = arms * x.shape[1]
    layers = [nn.Linear(inputs, 100), nn.ReLU(), nn.Linear(100, 100), nn.ReLU()]
    options: dict[str, Any] = {
        "buffer": TensorDataBuffer(AllDataRetrievalStrategy()),
        "train_batch_size": 128,
        "learning_rate": 3e-3,
        "early_stop_threshold": None,
        "min_samples_required_for_training": 250,
        "initial_train_steps": 1000,
    }
    if kind == "linear":
        bandit = bandits.NeuralLinearBandit(nn.Sequential(*layers), n_embedding_size=100, **options)
    else:
        network = nn.Sequential(*layers, nn.Linear(100, 1))
        options |= {"exploration_rate": 1.0, "weight_decay": 1e-5}
        bandit = bandits.NeuralUCBBandit(inputs, network, **options)
    quiet = dict.fromkeys(("logger", "enable_checkpointing", "enable_progress_bar"), False)
    steps = 0
    yield 0
    for t, row in enumerate(torch.from_numpy(x), start=1):
        actions = torch.block_diag(*[row] * arms)[None]
        arm = int(bandit.forward(actions)[0].argmax())
        reward = yield arm
        bandit.record_feedback(actions[:, [arm]], torch.tensor([[reward]]))
        # One pass over the history at these rounds makes about as many steps as we take.
        if t < len(x) and t % (50 if t <= 1000 else 250) == 0:
            trainer = lightning.Trainer(max_epochs=1, enable_model_summary=False, **quiet)
            trainer.fit(bandit)
            steps += trainer.fit_loop.total_batch_idx
    yield steps


def _coba(x: np.ndarray, arms: int, alpha: float) -> Loop:
    from coba.learners import LinUCBLearner

    learner = LinUCBLearner(alpha, features=["a", "ax"])
    actions = [tuple(row) for row in np.eye(arms, dtype=int).tolist()]
    rows = x.tolist()
    yield 0
    for row in rows:
        action, chance = learner.predict(row, actions)
        learner.learn(row, action, (yield actions.index(action)), chance)
    yield 0


def _contextualbandits(x: np.ndarray, arms: int, alpha: float) -> Loop:
    from contextualbandits.online import LinUCB

    policy = LinUCB(arms, alpha=alpha, random_state=1, njobs=1)
    yield 0
    for t in range(len(x)):
        row = x[t : t + 1]
        arm = policy.predict(row)
        policy.partial_fit(row, arm, np.array([(yield int(arm[0]))]))
    yield 0


def _refitted(kind: str, x: np.ndarray, arms: int, alpha: float) -> Loop:
    """contextualbandits at its quickest: fitted again when the history has grown by 13%, as our
    trees are, and asked about all the rounds until then at once."""
    from contextualbandits import online
    from lightgbm import LGBMClassifier
    from sklearn.neural_network import MLPClassifier

    same: dict[str, Any] = {"nchoices": arms, "random_state": 1}
    resampled = same | {"njobs_arms": 1, "njobs_samples": 1, "nsamples": 5}
    trees = {"n_estimators": 30, "num_leaves": 16, "learning_rate": 0.25, "min_child_samples": 3}
    policy = {
        "tree": lambda: online.PartitionedTS(njobs=1, min_samples_leaf=3, **same),
        "trees": lambda: online.BootstrappedTS(
            LGBMClassifier(n_jobs=1, verbose=-1, max_bin=63, **trees), **resampled
        ),
        "networks": lambda: online.BootstrappedTS(
            MLPClassifier((100, 100), max_iter=50), **resampled
        ),
        "logistic": lambda: online.LogisticTS(njobs=1, **same),
    }[kind]()
    x = x.astype(np.float64)  # its logistic model takes nothing else
    taken: list[int] = []
    rewards: list[float] = []
    yield 0
    while (t := len(taken)) < len(x):
        if t:
            policy.fit(x[:t], np.array(taken), np.array(rewards))
        for arm in policy.predict(x[t : t + max(10, int(0.13 * t))]).tolist():
            taken.append(arm)
            rewards.append((yield arm))
    yield 0


def _vowpal_wabbit(private: bool, x: np.ndarray, arms: int, alpha: float) -> Loop:
    import vowpalwabbit

    vw = vowpalwabbit.Workspace("--cb_explore_adf --squarecb --gamma_scale 1000 -q sa --quiet")
    draws, rows = np.random.default_rng(0).random(len(x)).tolist(), x.tolist()
    actions = [f"|a arm{arm}" for arm in range(arms)]
    yield 0
    for row, draw in zip(rows, draws, strict=True):
        shared = "shared |s one " + " ".join(f"{i}:{v:.5g}" for i, v in enumerate(row) if v)
        lines = [shared, *actions]
        if private:
            examples = vw._parse("\n".join(lines))
            vw.predict_multi(examples)
            chances = examples[0].get_action_scores()
            vw._finish_example_multi_ex(examples)
        else:
            chances = vw.predict(lines)
        arm = 0
        while arm < arms - 1 and (draw := draw - chances[arm]) > 0:
            arm += 1
        lines[arm + 1] = f"0:{-(yield arm)}:{chances[arm]} {actions[arm]}"
        if private:
            examples = vw._parse("\n".join(lines))
            vw.learn_multi(examples)
            vw._finish_example_multi_ex(examples)
        else:
            vw.learn(lines)
    yield 0


def _mabwiser(x: np.ndarray, arms: int, alpha: float) -> Loop:
    """With our intercept and our forced first pulls, so that the arms can be compared."""
    from mabwiser.mab import MAB, LearningPolicy

    policy = MAB(list(range(arms)), LearningPolicy.LinUCB(alpha=alpha, l2_lambda=1.0))
    x = np.hstack([x, np.ones((len(x), 1))])
    yield 0
    for t in range(len(x)):
        arm = t if t < arms else policy.predict(x[t : t + 1])
        policy.partial_fit([arm], [(yield arm)], x[t : t + 1])
    yield 0


PEERS: dict[str, Callable[..., Loop]] = {
    "calvera NeuralLinear": functools.partial(_calvera, "linear"),
    "calvera NeuralUCB": functools.partial(_calvera, "ucb"),
    "coba LinUCB": _coba,
    "contextualbandits LinUCB": _contextualbandits,
    "vowpalwabbit SquareCB, public API": functools.partial(_vowpal_wabbit, False),
    "vowpalwabbit SquareCB, private calls": functools.partial(_vowpal_wabbit, True),
    "PartitionedTS, one tree an arm": functools.partial(_refitted, "tree"),
    "BootstrappedTS, five LightGBM models an arm": functools.partial(_refitted, "trees"),
    "BootstrappedTS, five networks an arm": functools.partial(_refitted, "networks"),
    "LogisticTS": functools.partial(_refitted, "logistic"),
    "mabwiser LinUCB": _mabwiser,
}


def main(name: str, rows: str, result: str) -> None:
    warnings.simplefilter("ignore")
    np.random.seed(0)  # noqa: NPY002  # for the networks of scikit-learn
    saved = np.load(rows)
    labels = saved["y"].tolist()
    loop = PEERS[name](saved["x"], int(saved["arms"]), float(saved["alpha"]))
    next(loop)
    began = time.perf_counter()
    arms = [next(loop)]
    for label in labels:
        arms.append(loop.send(float(arms[-1] == label)))
    seconds, steps = time.perf_counter() - began, arms.pop()
    regret = int(np.sum(np.array(arms) != labels))
    measures = {"seconds": seconds, "regret": regret, "steps": steps, "arms": arms}
    Path(result).write_text(json.dumps(measures))


if __name__ == "__main__":
    main(*sys.argv[1:])
