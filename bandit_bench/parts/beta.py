"""Chooses β from the log alone, on records that the model had not yet been trained on."""

from collections import deque

import numpy as np

from bandit_bench.interface import Array, Records
from bandit_bench.saving import Saved

_MULTIPLES = 2.0 ** np.arange(-5, 7)
_STANDARD_ERRORS = 2.0
_DRIFT = 0.3  # what a changed arm is taken to lose, in standard deviations of the rewards


def lower_bounds(means: Array, widths: Array, beta: Array) -> Array:
    kind = int(beta.argmax())
    return np.asarray(means - beta[kind] * widths[..., kind])


class BetaChooser(Saved):
    """Keeps the later half of the log, as the model scored it before learning from it.

    No record is lost to training, and none judges a model that has seen it.
    """

    _saved = "_pieces"

    def __init__(self) -> None:
        self._pieces: deque[tuple[Array, ...]] = deque()

    def __len__(self) -> int:
        return sum(len(piece[0]) for piece in self._pieces)

    def add(self, means: Array, widths: Array, records: Records, seen: int) -> None:
        """Means (n, K) and widths (n, K, kinds); `seen` counts the log so far, these included."""
        offered = np.ones(means.shape, bool) if records.offered is None else records.offered
        chances = 1 / offered.sum(axis=1) if records.propensities is None else records.propensities
        if np.isnan(chances).any():  # they are not known, so these records can judge nothing
            return
        self._pieces.append((means, widths, offered, records.arms, records.rewards, chances))
        while len(self._pieces) > 1 and len(self) - len(self._pieces[0][0]) >= seen / 2:
            self._pieces.popleft()

    def best(self, today: tuple[Array, Array]) -> Array:
        """The β whose policy has the highest lower end of a doubly robust estimate of its value.

        There is one for each kind of width, and all but one are 0. `today` has the present model's
        means and widths for the newest records.
        """
        means, widths, offered, arms, rewards, propensities = map(
            np.concatenate, zip(*self._pieces, strict=True)
        )
        # Candidates run from a penalty that barely matters to one that overrules the means.
        typical = np.median(widths, axis=(0, 1))
        spread = rewards.std() or means.std() or 1.0
        units = np.diag(spread / np.where(typical > 0, typical, 1))
        betas = np.vstack([0 * units[0], *(multiple * units for multiple in _MULTIPLES)])
        picks = _picks(means, widths, offered, betas)
        weights = (picks == arms) / propensities
        # A log with no failure in it says nothing for the arms that it avoids.
        floor, rows = rewards.min() - (np.ptp(rewards) == 0), np.arange(len(arms))
        predicted = np.clip(means[rows, picks], floor, rewards.max()) - floor
        weighted, control = weights * (rewards - floor), predicted * (1 - weights)

        # The model's share is whatever lessens the variance most. It is near 1 on a uniform log,
        # and near 0 where the behaviour is good and its rare slips carry huge weights.
        covariance = np.mean(_centred(weighted) * _centred(control))
        share = np.clip(-covariance / (np.mean(_centred(control) ** 2) or 1), 0, 1)
        values = weighted + share * control
        # Weights average 1 where the log covers the policy. What it does not cover earns nothing.
        uncovered = 1 - weights.mean(axis=1) - _STANDARD_ERRORS * _error(weights)
        lost = share * predicted.mean(axis=1) * np.maximum(uncovered, 0)
        # A policy that happened to meet no reward shows no variance, though it has as much as any.
        variance = np.mean((rewards - np.clip(means[rows, arms], floor, rewards.max())) ** 2)
        noise = np.sqrt(variance) * np.sqrt(np.mean(weights**2, axis=1) / len(arms))
        lower = values.mean(axis=1) - lost - _STANDARD_ERRORS * np.maximum(_error(values), noise)
        # The best of many candidates is partly the luckiest, by the noise where they differ.
        strays = np.mean((weights * (picks != picks[0])) ** 2, axis=1)
        lower -= _STANDARD_ERRORS * np.sqrt(variance * strays / len(arms))
        # A β was judged with an older model, which does not vouch for arms that have since changed.
        now = _picks(*today, offered[-len(today[0]) :], betas)
        drift = (now != picks[:, -now.shape[1] :]).mean(axis=1)
        return np.asarray(
            betas[np.argmax(lower - _DRIFT * min(spread, rewards.mean() - floor) * drift)]
        )


def _picks(means: Array, widths: Array, offered: Array, betas: Array) -> Array:
    means = means if offered.all() else np.where(offered, means, -np.inf)
    return np.stack([lower_bounds(means, widths, beta).argmax(axis=1) for beta in betas])


def _centred(values: Array) -> Array:
    return np.asarray(values - values.mean(axis=-1, keepdims=True))


def _error(values: Array) -> Array:
    return np.asarray(values.std(axis=-1) / np.sqrt(values.shape[-1]))
