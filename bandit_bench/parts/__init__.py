"""What policies are made of. docs/own-algorithm.md shows how to combine these and add to them."""

from bandit_bench.interface import Problem, Records
from bandit_bench.parts.blend import Blended
from bandit_bench.parts.cached import Cached
from bandit_bench.parts.estimate import Estimate
from bandit_bench.parts.features import Features, Linear
from bandit_bench.parts.layers import Layers
from bandit_bench.parts.model import RewardModel
from bandit_bench.parts.network import Network
from bandit_bench.parts.neural import Gradients, Predictions
from bandit_bench.parts.pessimism import LCB, Pessimist
from bandit_bench.parts.policy import Policy
from bandit_bench.parts.ridge import Ridge
from bandit_bench.parts.rules import UCB, EpsilonGreedy, InverseGap, Rule, Thompson
from bandit_bench.parts.schedules import Epochs, ForcedPulls
from bandit_bench.parts.trees import Trees

__all__ = [
    "LCB", "UCB", "Blended", "Cached", "Epochs", "EpsilonGreedy", "Estimate", "Features",
    "ForcedPulls", "Gradients", "InverseGap", "Layers", "Linear", "Network", "Pessimist", "Policy",
    "Predictions", "Problem", "Records", "RewardModel", "Ridge", "Rule", "Thompson", "Trees",
]  # fmt: skip
