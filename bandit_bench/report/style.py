"""Names, order and colours, the same in every figure and table. Ours stand in their YAML files."""

import functools
import zlib
from typing import Any

from bandit_bench.config.files import CONFIGS, read_yaml

# The colours here and in configs/algo are from Okabe and Ito's and Paul Tol's palettes.
_OTHER_COLOURS = ("#000000", "#332288", "#117733", "#AA4499", "#44AA99")

METRICS = {
    "regret": "cumulative regret",
    "reward": "cumulative reward",
    "suboptimality": "sub-optimality",
    "value": "value",
}
HIGHER_IS_BETTER = ("reward", "value")


@functools.cache
def _legends(group: str) -> dict[str, dict[str, Any]]:
    return {f.stem: read_yaml(f).get("legend", {}) for f in CONFIGS.glob(f"{group}/*.yaml")}


def title(group: str, name: str) -> str:
    return str(_legends(group).get(name, {}).get("title", name))


def colour(algo: str) -> str:
    other = _OTHER_COLOURS[zlib.crc32(algo.encode()) % len(_OTHER_COLOURS)]
    return str(_legends("algo").get(algo, {}).get("colour", other))


def rank(group: str, name: str) -> tuple[float, str]:
    return _legends(group).get(name, {}).get("rank", float("inf")), name
