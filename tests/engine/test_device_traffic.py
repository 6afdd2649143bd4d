"""No training step touches the host. Torch's meta device stands in for a GPU: it has no values."""

import pytest
import torch
from numpy.random import default_rng
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from bandit_bench.engine import torch_backend
from bandit_bench.engine.convolution import Convolution
from bandit_bench.engine.losses import cross_entropy, mean_squared_error, squared_error
from bandit_bench.engine.stepper import Stepper
from bandit_bench.interface import Problem
from tests.problems import settings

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
        ("protocol=preprint algo.m=8 algo.k=8", None, mean_squared_error),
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
    words = f"algo=neural_greedy {words} algo.H=30 algo.steps=10 algo.start=0 device=cuda"
    network, rng = settings(words).algo.recipe.model.features.replace(trunk=trunk), default_rng(0)
    network.begin(Problem(3, 64, 40, False), rng, True, loss)
    for t in range(30):
        network.history.add(rng.random(network.inputs), t % 3, t % 2)
    network.rounds_left = 0
    with pytest.raises(EnoughError):
        network.train()
    assert traffic.seen > 10 * STEPS
    assert not traffic.on_host
