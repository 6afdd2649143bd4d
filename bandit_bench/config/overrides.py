"""`key=value` words in Hydra's grammar, and the sweeps that they spell."""

import itertools
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Transformer
from hydra.errors import HydraException

from bandit_bench.errors import BenchError
from bandit_bench.limits import MAX_JOBS

Choices = dict[str, Any]  # dotted key -> value
Sweep = dict[str, list[Any]]  # dotted key -> the values to try

# Names of files and columns are taken as typed: Hydra's grammar rejects or splits ordinary ones.
_OPTIONAL = {"data.propensity", "data.eligible", "data.items", "data.time", "data.cost", "save"}
TEXT = {
    "out",
    "tag",
    "data.path",
    "data.label",
    "data.action",
    "data.reward",
    "algo.flags",
    *_OPTIONAL,
}
TEXT_LISTS = {"policy", "data.drop", "data.keep", "data.rewards"}
_LISTED = re.compile(r"""\s*('[^']*'|"[^"]*"|[^,]+?)\s*(?:,|$)""")  # quotes may hold a comma


def parse(words: Iterable[str], multirun: bool) -> Sweep:
    sweep: Sweep = {}
    for word in words:
        key, equals, text = word.partition("=")
        key = key.lstrip("+")
        if not equals or not key:
            raise BenchError(f"{word!r} is not a setting: write key=value, such as algo=linucb")
        if key.startswith("hydra"):  # Hydra reads these itself
            sweep[key] = [word]
        elif key in TEXT:
            sweep[key] = _texts(key, text, multirun)
        elif key in TEXT_LISTS:
            names = _LISTED.findall(text[1:-1] if text[:1] + text[-1:] == "[]" else text)
            sweep[key] = [[_unquoted(name.strip()) for name in names if name.strip()]]
        else:
            sweep[key] = _values(key, text)
        if len(sweep[key]) > 1 and not multirun:
            hint = f"write {key}=[{text}]" if key == "seeds" else "add -m to sweep over them"
            raise BenchError(f"{word} gives several values: {hint}")
    return sweep


def expand(sweep: Sweep) -> list[Choices]:
    if math.prod(map(len, sweep.values())) > MAX_JOBS:
        raise BenchError(f"a sweep may have at most {MAX_JOBS:,} jobs")
    return [dict(zip(sweep, values, strict=True)) for values in itertools.product(*sweep.values())]


def _values(key: str, text: str) -> list[Any]:
    try:  # under a stand-in key, so that a mistyped one is met later, with a suggestion
        override: Override = OverridesParser.create().parse_override(f"key={text}")
        if not override.is_sweep_override():
            return [override.value()]
        values = list(itertools.islice(override.sweep_iterator(Transformer.encode), MAX_JOBS + 1))
    except HydraException:
        raise BenchError(
            f"cannot read the value in {key}={text}: put text in quotes, as in \"{key}='...'\""
        ) from None
    if not values:
        raise BenchError(f"{key}={text} gives no values")
    return [_values(key, value)[0] if isinstance(value, str) else value for value in values]


def _texts(key: str, text: str, multirun: bool) -> list[str | None]:
    def value(part: str) -> str | None:
        return None if key in _OPTIONAL and part == "null" else _unquoted(part)

    parts = [*map(value, text.split(","))]
    are_files = all(part is None or Path(part).is_file() for part in parts)
    sweeps = key == "algo.flags" or (key in ("data.path", "data.items") and are_files)
    return parts if multirun and sweeps else [value(text)]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text
