"""TETS (Nilsson, Johansson, Åkerblom and Chehreghani 2024): Thompson sampling on boosted trees."""

from bandit_bench.parts import Policy, Thompson, Trees


class TreeTS(Policy):
    model = Trees()
    rule = Thompson(alpha=0.5)
