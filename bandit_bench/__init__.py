"""A benchmark harness for neural contextual bandits. docs/own-algorithm.md shows it in use."""

__version__ = "0.1.0"
