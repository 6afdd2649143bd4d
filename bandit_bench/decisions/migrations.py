"""Brings a saved policy's index up to the present format. The policy answers as it did."""

from typing import Any

from bandit_bench.parts.scale import RewardRange
from bandit_bench.saving import pack


def upgrade(index: dict[str, Any]) -> None:
    if index["format"] == 1:
        _from_format_1(index["algorithm"].partition(".")[0], index["settings"], index["policy"])


def _from_format_1(algorithm: str, settings: dict[str, Any], policy: dict[str, Any]) -> None:
    """It had no online blend, no quota of pulls, and linear models in the rewards' own units."""
    model, pulls = (
        policy["state"].get(part, {}).get("state", {}) for part in ("model", "first_pulls")
    )
    pulls |= {"seen": None, "lows": 0, "quota": 0}
    if "regression" in model:
        model["seen"] = pack(RewardRange(fixed=True), [])
    if algorithm in ("linucb", "lin_ts", "lin_lcb"):
        settings["rescale"] = False
    if algorithm in ("neural_linucb", "neural_linear"):
        settings["linear"], model["blend"] = False, None
    if algorithm == "logistic_ts":
        model["range"] = pack(RewardRange(model["low"], model["high"]), [])
    if algorithm == "context_free":
        model["range"] = pack(RewardRange(0, 1) if model["binary"] else RewardRange(0, 0.5, 1), [])
