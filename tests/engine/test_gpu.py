import numpy as np
import pytest
import torch

from bandit_bench.engine.stepper import Stepper
from bandit_bench.evaluation.online import play
from tests.problems import means_learned, policy, problem_of, table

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
