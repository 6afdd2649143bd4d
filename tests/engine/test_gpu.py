import numpy as np
import pandas as pd
import pytest
import torch

import bandit_bench
from bandit_bench.engine.stepper import Stepper
from bandit_bench.evaluation.online import play
from tests.problems import ENSEMBLES, means_learned, played, policy, problem_of, small, table

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(
    "words",
    [
        "algo=neural_linucb algo.H=50 algo.steps=10",
        "algo=neural_linucb protocol=paper algo.H=50 algo.start=0 algo.steps=10",
        "algo=neural_ucb protocol=paper algo.H=50 algo.steps=10",
    ],
)
def test_no_training_step_waits_for_the_gpu(words, monkeypatch):
    run, checked = Stepper.run, []

    def watched(self, batch, steps):
        def strict_batch(step):
            # The first two steps warm up and record the graph; the last is followed by a read.
            torch.cuda.set_sync_debug_mode("error" if 2 <= step < steps - 1 else "default")
            checked.append(step)
            return batch(step)

        return run(self, strict_batch, steps)

    monkeypatch.setattr(Stepper, "run", watched)
    bandit = table()
    try:
        play(policy(f"{words} device=cuda", problem_of(bandit)), bandit)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert len(checked) == 30


@pytest.mark.parametrize("words", ["algo=neuralcb protocol=paper", "algo=neuralcb", "algo=cloning"])
def test_offline_learners_predict_the_same_on_a_gpu(words):
    means = [means_learned(words, device) for device in ("cpu", "cuda")]
    np.testing.assert_allclose(*means, atol=1e-6)


@pytest.mark.parametrize(
    "words",
    [
        *(small(algo) for algo in ("neural_ts", "neural_greedy", "squarecb", *ENSEMBLES)),
        *(small(algo, "preprint") for algo in ("neural_linucb", "neural_linear", "neural_ucb")),
        f"{small('neural_linucb', 'preprint')} algo.steps=200 algo.tolerance=1e-4",
        f"{small('neural_linucb')} algo.window=60",
        f"{small('neural_linucb')} data=cosine",
        f"{small('neural_ucb')} feedback.delay=7",
    ],
)
def test_a_gpu_takes_the_same_steps_and_arms_as_the_cpu(words):
    cpu, gpu = (played(f"{words} rounds=200 device={device}") for device in ("cpu", "cuda"))
    assert cpu[0]["train_steps"] == gpu[0]["train_steps"] > 0
    np.testing.assert_array_equal(cpu[1]["arm"], gpu[1]["arm"])


@pytest.mark.parametrize("algo", ["neuralcb", "neural_linucb", "bootstrap"])
def test_a_policy_that_learned_on_a_gpu_answers_the_same_on_a_cpu(algo, offers):
    log = {"data": offers[:400], "action": "shown", "reward": "bought", "propensity": "p"}
    learned = bandit_bench.learn("algo.dtype=float64", algo=algo, device="cuda", quiet=True, **log)
    learned.save("kept")
    loaded, new = bandit_bench.load_policy("kept"), offers[400:450]
    pd.testing.assert_frame_equal(learned.scores(new), loaded.scores(new), atol=1e-9)
