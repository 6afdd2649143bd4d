"""NeuralTS (Zhang, Zhou, Li and Gu 2021): each arm's score is drawn from N(f, α²·gᵀZ⁻¹g/m)."""

from bandit_bench.parts import Gradients, Policy, Thompson


class NeuralTS(Policy):
    model = Gradients(lam=0.1)
    rule = Thompson(alpha=0.01)
