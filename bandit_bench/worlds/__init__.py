"""Worlds keep the truth. A policy gets contexts and the chosen arm's reward, and nothing more."""

from bandit_bench.worlds.bandits import SimulatedBandit
from bandit_bench.worlds.world import Simulated, World

__all__ = ["Simulated", "SimulatedBandit", "World"]
