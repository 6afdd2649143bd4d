"""Neural-Linear (Riquelme, Tucker and Snoek 2018): Thompson sampling on the last layer.

Each arm has a normal-inverse-gamma posterior: σ² ~ IG(a₀ + n/2, b₀ + (Σr² − θᵀb)/2), and then
θ ~ N(A⁻¹b, σ²A⁻¹). α scales the spread, and is 1 for the posterior itself.
"""

import numpy as np

from bandit_bench.algorithms.neural_linucb import LastLayer
from bandit_bench.interface import Array
from bandit_bench.part import Positive
from bandit_bench.parts import Blended, Policy, Thompson


class BayesianLastLayer(LastLayer):
    a0: Positive = 6.0
    b0: Positive = 6.0

    samples_noise = True
    estimate = Blended.estimate  # from the prior at first, and not from θ₀

    def may_share_theta(self) -> bool:
        return self.problem.shared

    def noise(self, rng: np.random.Generator, size: tuple[int, ...]) -> Array:
        counts, residuals = self.regression.counts, self.regression.residuals
        gammas = rng.standard_gamma(self.a0 + counts / 2, (*size, len(counts)))
        return np.asarray(np.sqrt((self.b0 + residuals / 2) / gammas))


class NeuralLinear(Policy):
    model = BayesianLastLayer(lam=0.3).fixed(readout="learned", rebuild=True)
    rule = Thompson(alpha=0.1)
