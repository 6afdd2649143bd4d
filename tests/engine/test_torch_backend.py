"""What a GPU would run, as far as a CPU can run it: whole-tensor formulas, and separate copies."""

import numpy as np
import pytest

from bandit_bench.engine.optimisers import Descent
from bandit_bench.engine.torch_backend import TorchBackend
from tests.problems import arms_of, means_learned, played, small, table


@pytest.fixture(autouse=True)
def _as_if_remote(monkeypatch):
    start, put = TorchBackend.__init__, TorchBackend.put

    def remote(self, *arguments):
        start(self, *arguments)
        self.on_host = False

    monkeypatch.setattr(TorchBackend, "__init__", remote)
    monkeypatch.setattr(TorchBackend, "put", lambda self, values: put(self, values).clone())


@pytest.mark.parametrize("protocol", ["paper", "tuned"])
@pytest.mark.parametrize("algo", ["neural_linucb", "neural_linear", "neural_ucb"])
def test_the_path_for_a_device_chooses_the_same_arms_as_numpy(algo, protocol):
    words = small(algo, protocol)
    np.testing.assert_array_equal(
        arms_of(words, table()), arms_of(f"{words} device=cpu:0", table())
    )


@pytest.mark.parametrize("protocol", ["paper", "tuned"])
def test_the_path_for_a_device_learns_the_same_from_a_log(protocol):
    words = f"algo=neuralcb protocol={protocol}"
    means = [means_learned(words, device) for device in ("cpu", "cpu:0")]
    np.testing.assert_allclose(*means, atol=1e-6)


def test_a_device_soon_ends_a_descent_that_has_stopped_and_learns_the_same(monkeypatch):
    words = f"{small('neural_linucb', 'preprint')} rounds=100 algo.steps=1000 algo.tolerance=1e-3"
    measures, steps = played(words)
    step, made = Descent.step, []
    monkeypatch.setattr(Descent, "step", lambda *given: made.append(step(*given)))
    remote = played(f"{words} device=cpu:0")
    assert remote[0]["train_steps"] == measures["train_steps"] < len(made) < 1000
    np.testing.assert_array_equal(remote[1]["arm"], steps["arm"])
