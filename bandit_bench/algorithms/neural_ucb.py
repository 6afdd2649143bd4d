"""NeuralUCB (Zhou, Li and Gu 2020): an arm's width is √(gᵀZ⁻¹g/m), with g = ∇f."""

from bandit_bench.parts import UCB, Gradients, Policy


class NeuralUCB(Policy):
    model = Gradients(lam=0.1)
    rule = UCB(alpha=0.12)
