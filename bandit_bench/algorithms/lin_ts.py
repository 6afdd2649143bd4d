"""Linear Thompson sampling (Agrawal and Goyal 2013): θ ~ N(A⁻¹b, α²A⁻¹)."""

from bandit_bench.parts import Policy, Ridge, Thompson


class LinTS(Policy):
    model = Ridge(lam=1.0)
    rule = Thompson(alpha=0.05)
