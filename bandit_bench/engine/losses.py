"""Losses, each with its derivative, for NumPy and torch alike."""

from collections.abc import Callable
from typing import Any

from bandit_bench.engine.backend import Tensor

# (array library, last layer, readouts, targets) -> the loss, and its derivative in the last layer
Loss = Callable[[Any, Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]


def squared_error(
    xp: Any, outputs: Tensor, readouts: Tensor, targets: Tensor
) -> tuple[Tensor, Tensor]:
    """Equation 3.3."""
    errors = xp.einsum("ij,ij->i", outputs, readouts) - targets
    return errors @ errors, readouts * (errors + errors)[:, None]


def mean_squared_error(
    xp: Any, outputs: Tensor, readouts: Tensor, targets: Tensor
) -> tuple[Tensor, Tensor]:
    loss, derivative = squared_error(xp, outputs, readouts, targets)
    return loss / len(targets), derivative / len(targets)


def cross_entropy(
    xp: Any, outputs: Tensor, readouts: Tensor, targets: Tensor
) -> tuple[Tensor, Tensor]:
    """For imitating a log, where the rewards play no part. A readout is 1 for the logged arm, and
    −1 for an arm that was not on offer."""
    logits = outputs.reshape(readouts.shape) + 1e9 * readouts.clip(max=0)
    readouts = readouts.clip(min=0)
    odds = xp.exp(logits - xp.amax(logits, 1)[:, None])
    chances = odds / odds.sum(1)[:, None]
    loss = -xp.log((chances * readouts).sum(1) + 1e-30).sum()
    return loss, (chances - readouts).reshape(outputs.shape)
