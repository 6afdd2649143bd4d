"""Objects as JSON and arrays, so that a saved policy needs no pickle.

A class names the attributes that hold what it has learned. Those names are the file's format:
to change one, raise `decisions.policy_file.FORMAT` and add a migration.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from bandit_bench.interface import Array

_SEQUENCES = {"list": list, "tuple": tuple, "deque": deque}
_classes: dict[str, type] = {}


class Saved:
    _saved: Any = ""  # the attributes, with spaces between; a subclass names only its own

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__module__.startswith("bandit_bench."):
            _classes[cls.__name__] = cls

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _names(type(self))}


def _names(cls: type) -> list[str]:
    return [name for base in cls.__mro__ for name in vars(base).get("_saved", "").split()]


def pack(value: Any, arrays: list[Array]) -> Any:
    """JSON that refers to `arrays` by place, to which it adds."""
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Saved):
        state = {name.lstrip("_"): pack(each, arrays) for name, each in value.state().items()}
        return {"class": type(value).__name__, "state": state}
    if isinstance(value, dict):
        return {"dict": [[key, pack(each, arrays)] for key, each in value.items()]}
    if type(value).__name__ in _SEQUENCES:
        return {type(value).__name__: [pack(each, arrays) for each in value]}
    arrays.append(value if isinstance(value, np.ndarray) else value.cpu().numpy())
    return {"array": len(arrays) - 1}


def unpack(packed: Any, array: Callable[[int], Array], into: Any = None) -> Any:
    """Objects and arrays that exist `into` are filled in place, so that views of them hold."""
    if not isinstance(packed, dict):
        return packed
    if "class" in packed:
        made = into if isinstance(into, Saved) else object.__new__(_classes[packed["class"]])
        for name in _names(type(made)):
            own = packed["state"][name.lstrip("_")]
            vars(made)[name] = unpack(own, array, vars(made).get(name))
        return made
    ((kind, content),) = packed.items()
    if kind == "dict":
        return {key: unpack(each, array) for key, each in content}
    if kind == "array":
        values = array(content)
        if not isinstance(into, np.ndarray) or into.shape != values.shape:
            return values
        into[...] = values
        return into
    olds = into if isinstance(into, list) and len(into) == len(content) else [None] * len(content)
    return _SEQUENCES[kind](
        unpack(each, array, old) for each, old in zip(content, olds, strict=True)
    )
