"""A copy of a view is a view no more, and compiled code and CUDA graphs cannot be copied."""

from functools import cached_property
from typing import Any


class Copyable:
    """Keeps such things in cached properties, which a copy or a pickle makes afresh."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
