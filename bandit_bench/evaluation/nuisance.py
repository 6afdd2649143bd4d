"""The models behind an estimate on a log: of the rewards, and if need be of the behaviour.

Both are cross-fitted, so that no row is predicted by a model that has seen it or its unit.
"""

import copy
from typing import Any

import numpy as np

from bandit_bench import engine
from bandit_bench.algorithms.cloning import Cloning
from bandit_bench.interface import Array
from bandit_bench.worlds.logs import Log

# Every setting is spelled out, so that retuning the learners' defaults does not move their judge.
NETWORK: dict[str, Any] = {
    "L": 2, "m": 100, "k": 100, "init": "he", "dtype": "float32", "trunk": None, "device": "cpu",
    "H": "auto", "start": 0, "steps": "auto", "replay": "shuffle", "batch": 128, "restart": 0.04,
    "optimiser": "adamw", "eta": 3e-3, "tolerance": 0.0, "average": 0.97, "relevance": True,
    "window": None,
}  # fmt: skip
CHUNK = 2**14  # rows that are encoded at once
_RANDOM_FEATURES = 48
_WIDEST = 512
_LEAST_PROPENSITY = 1e-3  # that an estimate may take


def chunks(rows: Array) -> list[Array]:
    return [rows[start : start + CHUNK] for start in range(0, len(rows), CHUNK)]


def _folds(log: Log, count: int, rng: np.random.Generator) -> Array:
    folds = rng.integers(count, size=len(log.table), dtype=np.int8)
    return folds if log.table.units is None else np.asarray(folds[log.table.units])


class Rewards:
    """Ridge regression on the context and on random ReLU features of its own columns."""

    def __init__(self, log: Log, sample: Array, rng: np.random.Generator) -> None:
        table, self._columns = log.table, list(log.encoder.columns)
        self._folds, own = _folds(log, 3, rng), len(self._columns)
        self._weights = rng.standard_normal((own + 1, _RANDOM_FEATURES), np.float32)
        self._weights[:-1] /= own**0.5
        rewards = np.asarray(table.rewards)
        size = log.encoder.features + _RANDOM_FEATURES
        blank = engine.evidence.EvidenceRidge(len(table.arms), size, _WIDEST)
        blank.origin = float(rewards.mean())
        self._models = [copy.deepcopy(blank) for _ in range(3)]
        for fold, model in enumerate(self._models):
            for rows in chunks(sample[self._folds[sample] == fold]):
                model.add(self._features(log.contexts(rows)[:]), table.labels[rows], rewards[rows])
        whole = sum(model.sums for model in self._models)
        for model in self._models:  # each now has all the folds but its own
            model.sums = whole - model.sums

    def __call__(self, rows: Array, contexts: Array) -> Array:
        """(n, K)."""
        features, folds = self._features(contexts), self._folds[rows]
        means = np.empty((len(rows), len(self._models[0].sums)))
        for fold, model in enumerate(self._models):
            means[folds == fold] = model.means(features[folds == fold])
        return means

    def _features(self, contexts: Array) -> Array:
        hidden = np.clip(contexts[:, self._columns], -4, 4) @ self._weights[:-1]
        hidden += self._weights[-1]
        return np.hstack([contexts, np.maximum(hidden, 0, out=hidden)])


class Behaviours:
    """A cloning network for each half of the log, calibrated on what it says of the other half."""

    def __init__(self, log: Log, sample: Array, rng: np.random.Generator) -> None:
        from scipy.optimize import isotonic_regression

        self._table, self._folds, self._clones = log.table, _folds(log, 2, rng), []
        for fold in range(2):
            rows = sample[self._folds[sample] != fold][:25_000]
            decay = 0.5 + 4 / len(log.table.arms)
            self._clones.append(Cloning(log.problem(len(rows)), rng, weight_decay=decay, **NETWORK))
            self._clones[-1].learn(log.records(rows))

        rows = sample[: 2**19 // len(log.table.arms)]
        raw = np.vstack([self._raw(each, log.contexts(each)[:]) for each in chunks(rows)])
        taken = log.table.labels[rows, None] == np.arange(raw.shape[1])
        order = np.argsort(raw[raw > 0])
        bins = np.arange(len(order)) * int(np.clip(len(order) // 400, 1, 100)) // len(order)
        said, seen = (
            np.bincount(bins, x[raw > 0][order]) / np.bincount(bins) for x in (raw, taken)
        )
        self._calibration = said, np.maximum(isotonic_regression(seen).x, _LEAST_PROPENSITY / 10)

    def __call__(self, rows: Array, contexts: Array) -> Array:
        """(n, K) chances."""
        raw = self._raw(rows, contexts)
        chances = np.interp(raw, *self._calibration) * (raw > 0)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def of_logged(self, rows: Array, chances: Array) -> Array:
        logged = chances[np.arange(len(rows)), self._table.labels[rows]]
        return np.asarray(np.maximum(logged, _LEAST_PROPENSITY))

    def _raw(self, rows: Array, contexts: Array) -> Array:
        chances = np.zeros((len(rows), len(self._table.arms)))
        for fold, clone in enumerate(self._clones):
            own = self._folds[rows] == fold
            chances[own] = clone.scores(contexts[own]) + 1e-12
        chances *= 1 if self._table.offers is None else self._table.offers[rows]
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))
