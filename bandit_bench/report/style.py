"""Names, order and colours, the same in every figure and table. Ours stand in their YAML files."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from bandit_bench.config.files import CONFIGS, read_yaml

# The colours here and in configs/algo are from Okabe and Ito's and Paul Tol's palettes.
_OTHER_COLOURS = (
    "#000000", "#CC3311", "#33BBEE", "#EE3377", "#117733", "#332288", "#EE7733", "#AA4499",
    "#009988", "#DDAA33", "#882255", "#0077BB", "#999933", "#777777",
)  # fmt: skip

METRICS = {
    "regret": "cumulative regret",
    "reward": "cumulative reward",
    "suboptimality": "sub-optimality",
    "value": "value",
}
HIGHER_IS_BETTER = ("reward", "value")


@functools.cache
def _legend(group: str, name: str) -> dict[str, Any]:
    ours = {path.stem: path for path in CONFIGS.glob(f"{group}/*.yaml")}
    return read_yaml(ours[name]).get("legend", {}) if name in ours else {}


def title(group: str, name: str) -> str:
    return str(_legend(group, name).get("title", name))


def colour(algo: str) -> str:
    return colours([algo])[algo]


def colours(algos: Iterable[str]) -> dict[str, str]:
    """Each of a user's algorithms gets the colour that is farthest from those in use. If the user's
    Matplotlib style has enough colours of its own, all the algorithms take those."""
    import matplotlib
    from matplotlib.colors import to_hex, to_rgba_array

    names, cycle = list(dict.fromkeys(algos)), matplotlib.rcParams["axes.prop_cycle"]
    theirs = (
        cycle.by_key().get("color", [])
        if cycle != matplotlib.rcParamsDefault["axes.prop_cycle"]
        else []
    )
    if len(theirs) >= len(names):
        return dict(zip(names, map(to_hex, theirs), strict=False))
    inks = {name: _legend("algo", name)["colour"] for name in names if _legend("algo", name)}
    for name in sorted(set(names) - inks.keys()):
        gaps = to_rgba_array(_OTHER_COLOURS)[:, None] - to_rgba_array([*inks.values(), "white"])
        inks[name] = _OTHER_COLOURS[np.linalg.norm(gaps, axis=-1).min(axis=1).argmax()]
    return inks


def rank(group: str, name: str) -> tuple[float, str]:
    return _legend(group, name).get("rank", float("inf")), name
