"""Boosted trees with a mean, a variance and a count in each leaf. LightGBM grows the trees."""

from functools import cached_property
from typing import Any

import numpy as np

from bandit_bench.engine.compiled import allocation_free, compiled
from bandit_bench.interface import Array
from bandit_bench.saving import Saved

# A leaf of equal rewards must not be certain, or an arm that failed at first is never tried again.
_PRIOR = 0.25  # the square of one more residual, that each leaf is taken to hold
_FLOOR = 0.05  # and a variance that is added to that of its own
_ALWAYS = {
    "objective": "regression", "num_threads": 1, "verbosity": -1, "force_row_wise": True,
    "feature_pre_filter": False, "enable_bundle": False,
    # Finer bins, and splits of rewards that are explained already, cost time and buy no reward.
    "max_bin": 63, "min_gain_to_split": 0.001,  # high and low targets are 1 apart
}  # fmt: skip


class Forest(Saved):
    """Before it is grown, each tree is a single leaf."""

    _saved = "text"

    def __init__(self, trees: int) -> None:
        self._trees, self.text = trees, ""

    def __getstate__(self) -> dict[str, Any]:
        return {"_trees": self._trees, "text": self.text}

    # Either of these is made from the other, when it is first needed.
    @cached_property
    def text(self) -> str:
        return str(self._booster.model_to_string())

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def grow(self, x: Array, targets: Array, options: dict[str, Any]) -> None:
        import lightgbm

        options = options | _ALWAYS
        booster = lightgbm.Booster(options, lightgbm.Dataset(x, targets, params=options))
        for _ in range(self._trees):
            if booster.update():  # no leaf can be split
                break
        self._booster = booster.free_dataset()
        vars(self).pop("text", None)

    def __call__(self, x: Array) -> Array:
        """The leaf that each row reaches in each tree, (n, trees)."""
        leaves = np.zeros((len(x), self._trees), np.uint8)
        if "_booster" in vars(self) or self.text:
            grown = self._booster.predict(x, pred_leaf=True, num_threads=1).reshape(len(x), -1)
            leaves[:, : grown.shape[1]] = grown
        return leaves


# A head's `sums` are (trees, leaves, 3): each leaf's count, and the sum and the sum of squares of
# what the trees before it left unexplained. A leaf's output is η times that residual's mean.


@compiled
def fill(sums: Array, leaves: Array, targets: Array, eta: float, lam: float) -> None:
    sums[...] = 0
    residuals = targets.copy()
    for tree in range(len(sums)):
        for row in range(len(leaves)):
            _add(sums[tree, leaves[row, tree]], residuals[row])
        for row in range(len(leaves)):
            leaf = sums[tree, leaves[row, tree]]
            residuals[row] -= eta * leaf[1] / (leaf[0] + lam)


@allocation_free
def update(sums: Array, leaves: Array, residual: float, eta: float, lam: float) -> None:
    for tree in range(len(sums)):
        leaf = sums[tree, leaves[tree]]
        _add(leaf, residual)
        residual -= eta * leaf[1] / (leaf[0] + lam)


@compiled
def moments(sums: Array, leaves: Array, eta: float, lam: float) -> Array:
    """Each arm's Σ outputs and Σ variance/count, (2, K). `leaves` is (K, trees)."""
    result = np.zeros((2, len(leaves)))
    for arm in range(len(leaves)):
        own = sums[min(arm, len(sums) - 1)]
        for tree in range(len(own)):
            count, total, squares = own[tree, leaves[arm, tree]]
            spread = max(squares - total * total / max(count, 1), 0) + _PRIOR + _FLOOR * count
            result[0, arm] += eta * total / (count + lam)
            result[1, arm] += eta * eta * spread / (count + 1) ** 2
    return result


@allocation_free
def _add(leaf: Array, residual: float) -> None:
    leaf[0] += 1
    leaf[1] += residual
    leaf[2] += residual * residual
