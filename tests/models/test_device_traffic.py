"""No training step touches the host. Torch's meta device stands in for a GPU: it has no values."""

import dataclasses

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from bandit_bench.models import torch_backend
from bandit_bench.models.convolution import Convolution
from bandit_bench.models.losses import cross_entropy, squared_error
from bandit_bench.models.network import LearningNetwork
from bandit_bench.models.stepper import Stepper
from bandit_bench.problem import Problem
from tests.problems import network_spec

STEPS = 3


class Traffic(TorchDispatchMode):
    """Notes the operations that involve a tensor on the host. Reading a value raises."""

    def __init__(self):
        super().__init__()
        self.seen, self.on_host = 0, set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        self.seen += 1
        if any(torch.is_tensor(t) and t.is_cpu for t in tree_leaves((args, kwargs, result))):
            self.on_host.add(str(operation))
        return result


class EnoughError(Exception):
    pass


@pytest.mark.parametrize(
    ("words", "trunk", "loss"),
    [
        ("", None, squared_error),
        ("", None, cross_entropy),
        ("", Convolution, squared_error),
        ("protocol=paper algo.replay=sample", None, squared_error),
        ("protocol=paper algo.replay=epoch", None, squared_error),
        ("protocol=paper algo.replay=history", None, squared_error),
    ],
)
def test_a_training_step_stays_on_the_device(words, trunk, loss, monkeypatch):
    run, traffic = Stepper.run, Traffic()

    def watched(self, batch, steps):
        def watched_batch(step):
            if step == 0:
                traffic.__enter__()
            if step == STEPS:
                raise EnoughError
            return batch(step)

        try:
            run(self, watched_batch, steps)
        finally:
            traffic.__exit__(None, None, None)

    monkeypatch.setattr(Stepper, "run", watched)
    monkeypatch.setattr(torch_backend, "open_device", lambda _: torch.device("meta"))
    spec = network_spec(f"{words} algo.H=20 algo.steps=10 algo.start=0")
    spec = dataclasses.replace(spec, device="cuda", trunk=trunk)
    rng = np.random.default_rng(0)
    network = LearningNetwork(Problem(3, 64, 40, False), spec, rng, loss=loss)
    for t in range(20):
        network.record(rng.random(64), t % 3, t % 2)
    with pytest.raises(EnoughError):
        network.train()
    assert traffic.seen > 10 * STEPS
    assert not traffic.on_host
