"""LMC-TS (Xu, Zheng, Mazumdar, Azizzadenesheli and Anandkumar 2022).

Noise in each training step makes the weights a sample of their posterior, by Langevin Monte Carlo.
The policy is greedy under that sample. The paper's β⁻¹ is `temperature`.
"""

from collections.abc import Iterator

from bandit_bench.part import NonNegative
from bandit_bench.parts import Network, Policy, Predictions


class LangevinNetwork(Network):
    temperature: NonNegative = 0.01

    def unused(self, per_arm: bool) -> Iterator[tuple[str, str]]:
        yield from super().unused(per_arm)
        if self.epochs.steps == 0:
            yield "temperature", "with algo.steps=0"

    def noise(self) -> float:
        """√(2ηβ⁻¹). A step's loss is that of a batch and not of all t rounds, so β grows as t."""
        return float((2 * self.eta * self.temperature / self.history.count) ** 0.5)


class LMCTS(Policy):
    model = Predictions(features=LangevinNetwork(average=0.0))
