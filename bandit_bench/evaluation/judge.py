"""Gathers what a log says of some policies. Its models are the same whichever is judged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bandit_bench.evaluation.estimates import Evidence, estimate_value
from bandit_bench.evaluation.nuisance import CHUNK, Behaviours, Rewards, chunks
from bandit_bench.interface import Array
from bandit_bench.worlds.logs import Log

_CELLS = 2**24  # of the encoded rows that the models are fitted on
_FITTED = 150_000  # rows, at the most
_RARE = 0.05  # of a uniform choice's chance: an estimated propensity below it supports nothing


@dataclass(frozen=True)
class Candidate:
    """A policy's choices on the rows that are judged: (n, c) arms, and the chance of each."""

    arms: Array
    chances: Array
    counted: Array | None = None  # the rows that may speak for it, if not all

    @classmethod
    def taking(cls, *arms: Array) -> Candidate:
        """The even mixture of policies that take these arms."""
        stacked = np.stack(arms, axis=1, dtype=np.int16)
        return cls(stacked, np.broadcast_to(1 / len(arms), stacked.shape))

    def mean_of(self, values: Array, rows: slice) -> Array:
        """Of (n, K) values for these rows, under its choices."""
        own = np.take_along_axis(values, self.arms[rows], axis=1)
        return np.asarray(np.einsum("nc,nc->n", own, self.chances[rows], dtype=np.float64))


class Judge:
    def __init__(self, log: Log, rng: np.random.Generator) -> None:
        # A long log's intervals are narrow without a wide model, which would be most of the time.
        narrower = log.encoding == "bins" and len(log.table) * log.encoder.features > _CELLS
        self._log = log = log.encoded("standard") if narrower else log
        self._sample = log.sample(min(_FITTED, 4 * _CELLS // log.encoder.features))
        self._rewards = Rewards(log, self._sample, rng)
        known = log.table.propensities is not None
        self._behaviours = None if known else Behaviours(log, self._sample, rng)

    def propensities(self, rows: Array) -> Array:
        if (behaviours := self._behaviours) is None:
            return np.asarray(self._log.table.propensities)[rows]
        parts = ((each, behaviours(each, self._log.contexts(each)[:])) for each in chunks(rows))
        return np.concatenate([behaviours.of_logged(*part) for part in parts])

    def __call__(self, rows: Array, candidates: list[Candidate]) -> list[dict[str, Any]]:
        log, table, behaviours = self._log, self._log.table, self._behaviours
        rewards = np.asarray(table.rewards)
        bounds = float(rewards.min()), float(rewards.max())
        logged, direct = np.zeros(len(rows)), np.zeros((len(candidates), len(rows)), np.float64)
        propensities = np.zeros(len(rows)) if behaviours else self.propensities(rows)
        outside = np.zeros(direct.shape, np.float16)
        for start in range(0, len(rows), CHUNK):
            own = rows[part := slice(start, start + CHUNK)]
            contexts = log.contexts(own)[:]
            predicted = np.clip(self._rewards(own, contexts), *bounds)
            logged[part] = predicted[np.arange(len(own)), table.labels[own]]
            never = None if table.offers is None else ~table.offers[own]
            if behaviours:
                chances = behaviours(own, contexts)
                propensities[part] = behaviours.of_logged(own, chances)
                never = chances < _RARE / len(table.arms)
            for index, candidate in enumerate(candidates):
                direct[index, part] = candidate.mean_of(predicted, part)
                outside[index, part] = 0 if never is None else candidate.mean_of(never, part)

        results = []
        for index, candidate in enumerate(candidates):
            counted = slice(None) if candidate.counted is None else candidate.counted
            own = rows[counted]
            agrees = candidate.arms[counted] == table.labels[own, None]
            share = float(outside[index, counted].mean(dtype=np.float64))
            evidence = Evidence(
                rewards[own],
                propensities[counted],
                (candidate.chances[counted] * agrees).sum(axis=1),
                logged[counted],
                direct[index, counted],
                bounds,
                None if table.units is None else table.units[own],
                bool(behaviours),
                share if behaviours else max(share, self._beyond_the_log(rows, candidate)),
            )
            facts = {"propensities": "estimated" if behaviours else "logged", "tested": len(own)}
            results.append(log.in_its_terms(estimate_value(evidence)) | facts)
        return results

    def _beyond_the_log(self, rows: Array, candidate: Candidate) -> float:
        """The share of rows on which it takes an arm past the range, in some column, in which the
        log took that arm. Only a run of such rows that is too long for chance counts."""
        table, sample, (lows, highs, least) = self._log.table, self._sample, self._ranges
        tested = np.unique(np.linspace(0, len(rows) - 1, min(len(rows), 20_000), dtype=int))
        arms = candidate.arms[tested, candidate.chances[tested].argmax(axis=1)]
        x = self._plain(rows[tested])
        beyond = (x < lows[arms]) | (x > highs[arms])
        counts = np.zeros(lows.shape)
        np.add.at(counts, arms[beyond.any(axis=1)], beyond[beyond.any(axis=1)])
        # Walking in from a column's end, the next row is one of these or one with the arm logged.
        odds = least[:, None] * len(sample) / len(tested)
        copies = 1 if table.units is None else len(table) / (table.units.max() + 1)
        sure = counts / copies * np.log1p(odds) > 15 + np.log(counts.size)
        taken = candidate.chances[tested].max(axis=1)
        return float(np.mean((beyond & sure[arms]).any(axis=1) * taken))

    @cached_property
    def _ranges(self) -> tuple[Array, Array, Array]:
        """Each arm's lowest and highest value of each column, and its lowest propensity."""
        table, arms = self._log.table, self._log.table.labels[self._sample]
        x = np.vstack([self._plain(rows) for rows in chunks(self._sample)])
        lows, highs = np.tile([[[-np.inf]], [[np.inf]]], (len(table.arms), x.shape[1]))
        for arm in np.unique(arms):
            lows[arm], highs[arm] = x[arms == arm].min(axis=0), x[arms == arm].max(axis=0)
        least = np.ones(len(table.arms))
        np.minimum.at(least, table.labels, np.asarray(table.propensities))
        return lows, highs, least

    def _plain(self, rows: Array) -> Array:
        return self._log.contexts(rows)[:][:, self._log.encoder.columns[:200]]
