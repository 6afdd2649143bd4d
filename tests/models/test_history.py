import numpy as np
import pytest

from bandit_bench.models.history import draw_batches
from tests.problems import network_spec


@pytest.mark.parametrize("played", [1, 10, 256, 700, 5000])
def test_shuffled_batches_see_every_round_once_before_any_twice(played):
    rows = draw_batches(network_spec(), played, 10, 14, np.random.default_rng(0))
    assert rows.shape == (14, 128)
    for start in range(0, rows.size, played):
        one_pass = rows.ravel()[start : start + played]
        assert len(set(one_pass)) == len(one_pass)
    assert rows.min() >= 0
    assert rows.max() < played
