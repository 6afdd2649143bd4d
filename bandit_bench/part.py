"""What the parts of policies and the worlds have in common: typed settings."""

import dataclasses
import functools
import inspect
from annotationlib import Format, get_annotations
from collections.abc import Iterator
from typing import Annotated, Any, Self, dataclass_transform, get_type_hints

from annotated_types import Ge, Gt, Le, Lt
from pydantic import ConfigDict, TypeAdapter, ValidationError

from bandit_bench.errors import BenchError, SettingError, unknown

Count = Annotated[int, Ge(1)]
Natural = Annotated[int, Ge(0)]
Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Share = Annotated[float, Ge(0), Le(1)]
Fraction = Annotated[float, Gt(0), Lt(1)]


@dataclass_transform(kw_only_default=True, eq_default=False)
@dataclasses.dataclass(eq=False)
class Part:
    """A subclass is a dataclass. Its fields are settings, checked by their types, or other parts.

    The settings of a part and of those within it share one set of names, as on the command line.
    """

    _fixed = frozenset[str]()  # fields that are not settings

    def __init_subclass__(cls) -> None:
        # A new default for an inherited setting needs no annotation, and keeps the type.
        inherited = {n: f.type for n, f in cls.__dataclass_fields__.items() if n in vars(cls)}
        cls.__annotations__ = inherited | get_annotations(cls, format=Format.FORWARDREF)
        dataclasses.dataclass(cls, eq=False, kw_only=True)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if (value := getattr(self, field.name)) is not field.default:
                kind = _types(type(self))[field.name]  # type: ignore[arg-type]
                setattr(self, field.name, _checked(field.name, value, kind))

    def parts(self) -> Iterator[Part]:
        """Those within it, and itself."""
        for value in self._fields().values():
            yield from value.parts() if isinstance(value, Part) else ()
        yield self

    def settings(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for part in self.parts():
            for name, value in part._fields().items():
                if isinstance(value, Part) or name in part._fixed:
                    continue
                if found.setdefault(name, value) is not value and found[name] != value:
                    raise BenchError(f"two parts give {name} different values: make one `fixed`")
        return found

    def replace(self, **settings: Any) -> Self:
        """A fresh copy, with these settings or parts in place of its own."""
        fresh = self._replaced(settings)
        known = {n for part in fresh.parts() for n in part._fields() if n not in part._fixed}
        for name in settings.keys() - known:
            raise unknown("setting", name, known)
        return fresh

    def fixed(self, **settings: Any) -> Self:
        """A copy with these values, which then count as settings no more."""
        fresh = self.replace(**settings)
        for part in fresh.parts():
            part._fixed |= frozenset(settings)
        return fresh

    def _fields(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _replaced(self, settings: dict[str, Any]) -> Self:
        values = self._fields()
        for name, value in values.items():
            value = value if name in self._fixed else settings.get(name, value)
            if isinstance(value, Part):
                value = value._replaced({key: settings[key] for key in settings.keys() - {name}})
            values[name] = value
        fresh = type(self)(**values)
        fresh._fixed = self._fixed
        return fresh


@functools.cache
def _types(part: type) -> dict[str, Any]:
    return get_type_hints(part, include_extras=True)


@functools.cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    config = ConfigDict(
        allow_inf_nan=False, coerce_numbers_to_str=True, arbitrary_types_allowed=True
    )
    return TypeAdapter(kind, config=config)


def _checked(name: str, value: Any, kind: Any) -> Any:
    if inspect.isclass(kind) and dataclasses.is_dataclass(kind):
        if not isinstance(value, kind):
            raise SettingError(f"{name}={value} is not valid: it must be a {kind.__name__}")
        return value
    if isinstance(value, bool) and kind not in (bool, Any):
        value = str(value).lower()  # or true would pass for 1
    try:
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        wanted = dict.fromkeys(e["msg"].removeprefix("Input should be ") for e in error.errors())
        raise SettingError(
            f"{name}={value} is not valid: it must be {' or '.join(wanted)}"
        ) from None
