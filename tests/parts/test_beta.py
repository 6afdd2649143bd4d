import numpy as np

from bandit_bench.interface import Records
from bandit_bench.parts.beta import BetaChooser, lower_bounds


def test_beta_grows_when_an_unlogged_arms_prediction_has_jumped_since_it_was_judged():
    n, chooser = 400, BetaChooser()
    log = Records(np.zeros((n, 1)), np.zeros(n, int), (np.arange(n) % 10 > 0) * 1.0, np.ones(n))
    widths = np.tile([[0.1], [1.0]], (n, 1, 1))
    chooser.add(np.tile([0.9, 0.5], (n, 1)), widths, log, 2 * n)
    assert chooser.best((np.tile([0.9, 0.5], (n, 1)), widths)) == 0
    jumped = np.tile([0.9, 1.4], (n, 1))
    assert not lower_bounds(jumped, widths, chooser.best((jumped, widths))).argmax(axis=1).any()
