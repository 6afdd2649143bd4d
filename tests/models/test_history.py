import numpy as np
import pytest

from bandit_bench.models.history import draw_batches
from bandit_bench.models.spec import NetworkSpec
from tests.problems import settings


@pytest.mark.parametrize("played", [1, 10, 256, 700, 5000])
def test_shuffled_batches_see_every_round_once_before_any_twice(played):
    params = settings("algo=neural_greedy").algo.params
    spec = NetworkSpec(**{k: v for k, v in params.items() if k not in ("epsilon", "warmup")})
    rows = draw_batches(spec, played, 10, 14, np.random.default_rng(0))
    assert rows.shape == (14, 128)
    for start in range(0, rows.size, played):
        one_pass = rows.ravel()[start : start + played]
        assert len(set(one_pass)) == len(one_pass)
    assert rows.min() >= 0
    assert rows.max() < played
