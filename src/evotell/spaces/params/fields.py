"""Reads the fields of a pydantic model as parameters."""

import math
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from fractions import Fraction
from types import NoneType, UnionType
from typing import Annotated, Literal, NewType, Union, get_args, get_origin

import attrs
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticUndefined

from evotell.spaces.params.axes import Axis, Choices, LogSteps, Reals, Steps, exact

_LIMITS = ("gt", "ge", "lt", "le", "multiple_of")
_TO_FIX_IT = "To keep it fixed, write Field(default=..., frozen=True)"


@attrs.frozen
class Log:
    """Marks a number of `Params` as searched on a logarithmic scale.

    ```python
    rate: Annotated[float, Field(ge=1e-5, le=10), Log()]
    ```
    """


@attrs.frozen
class Parameter:
    """A field that has an axis."""

    name: str
    axis: Axis


@attrs.frozen
class Fixed:
    """A field that keeps its default."""

    name: str
    value: object
    """Undefined if a factory makes it anew for each instance."""
    inherited: bool
    """Whether it comes from the default of an enclosing field, which pydantic will not look at."""


type Node = Parameter | Fixed | Mapping[str, Node] | tuple[Node, ...]
"""A field: one of the two kinds of leaf, a model's fields by attribute, or a tuple's members."""


def read_model(
    model: type[BaseModel],
    prefix: str = "",
    default: BaseModel | None = None,
    within: tuple[type, ...] = (),
) -> dict[str, Node]:
    """The fields of a model. Their names are dotted paths, by alias where there is one.

    Raises:
        TypeError: If a field's type cannot be searched, naming the field.
        ValueError: If its bounds cannot, naming the field.
    """
    if model in within:
        raise TypeError(f"the field {prefix[:-1]} cannot be searched: its model contains itself")
    model.model_rebuild()
    nodes: dict[str, Node] = {}
    for attribute, field in model.model_fields.items():
        name = prefix + (field.alias or attribute)
        value = field.default if default is None else getattr(default, attribute)
        has_default = default is not None or not field.is_required()
        if has_default and (field.frozen or not _is_marked(field.annotation, field.metadata)):
            nodes[attribute] = Fixed(name, value, inherited=default is not None)
            continue
        if value is PydanticUndefined and has_default and _is_model(field.annotation):
            value = field.get_default(call_default_factory=True, validated_data={})
        nodes[attribute] = _read(name, field.annotation, field.metadata, value, (*within, model))
    return nodes


def _read(
    name: str,
    annotation: object,
    metadata: Iterable[object],
    default: object,
    within: tuple[type, ...],
) -> Node:
    kind, marks = _unwrapped(annotation, metadata)
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        return read_model(kind, f"{name}.", default if isinstance(default, kind) else None, within)
    members = get_args(kind)
    if get_origin(kind) is tuple and ... not in members and not _shapes_numbers(marks):
        return tuple(_read(f"{name}.{i}", m, (), None, within) for i, m in enumerate(members))
    try:
        return Parameter(name, _axis(kind, marks))
    except (TypeError, ValueError) as error:
        raise type(error)(f"the field {name} cannot be searched: {error}") from None


def _axis(kind: object, marks: list[object]) -> Axis:
    if kind is float or kind is int:
        return _numbers(int if kind is int else float, marks)
    options = _options(kind)
    if options is None:
        raise TypeError(
            f"{kind.__name__ if isinstance(kind, type) else kind} is not a float, int, bool, "
            f"Literal, Enum, model or tuple of fixed length. {_TO_FIX_IT}"
        )
    if _shapes_numbers(marks):
        raise TypeError("bounds and Log() are for floats and ints, not for choices")
    return Choices(options)


def _numbers(kind: type[int] | type[float], marks: list[object]) -> Axis:
    if any(mark is Log for mark in marks):
        raise TypeError("write Log(), not Log")
    log = any(isinstance(mark, Log) for mark in marks)
    # As in pydantic, the last mark of each kind is the one that counts.
    limits = {key: limit for mark in marks for key, limit in _limits(mark).items()}
    for key, limit in limits.items():
        if not math.isfinite(limit):
            raise ValueError(f"{key} must be finite, got {limit}")
    lows = [(exact(limits[key]), key == "gt") for key in ("gt", "ge") if key in limits]
    highs = [(exact(limits[key]), key == "le") for key in ("lt", "le") if key in limits]
    if not (lows and highs):
        raise ValueError(f"it needs both bounds, as in Field(ge=0, le=10). {_TO_FIX_IT}")
    (low, open_low), (high, closed_high) = max(lows), min(highs)
    if kind is float and "multiple_of" not in limits:
        return Reals(float(low), float(high), log=log, open_low=open_low, open_high=not closed_high)
    step = exact(limits.get("multiple_of", 1))
    if step <= 0:
        raise ValueError(f"multiple_of must be positive, got {limits['multiple_of']}")
    step = Fraction(step.numerator) if kind is int else step
    first = math.floor(low / step) + 1 if open_low else math.ceil(low / step)
    last = math.floor(high / step) if closed_high else math.ceil(high / step) - 1
    if first > last:
        raise ValueError(f"no value meets {', '.join(f'{k}={v}' for k, v in limits.items())}")
    return (LogSteps if log else Steps)(kind, first * step, last * step, step)


def _options(annotation: object) -> list[object] | None:
    """Every value of a type that lists its values."""
    kind, _ = _unwrapped(annotation, ())
    if kind is bool:
        return [False, True]
    if kind is NoneType or kind is None:
        return [None]
    if isinstance(kind, type) and issubclass(kind, Enum):
        return list(kind)
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    if get_origin(kind) in (Union, UnionType):
        parts = [_options(member) for member in get_args(kind)]
        return None if None in parts else [option for part in parts for option in part or ()]
    return None


def _is_marked(annotation: object, metadata: Iterable[object]) -> bool:
    """Whether a field looks meant for searching, so that a default must not quietly fix it."""
    kind, marks = _unwrapped(annotation, metadata)
    return _options(kind) is not None or _has_bounds(kind, marks, ())


def _has_bounds(annotation: object, metadata: Iterable[object], seen: tuple[object, ...]) -> bool:
    kind, marks = _unwrapped(annotation, metadata)
    if _shapes_numbers(marks) or _is_model(kind):
        return True
    if get_origin(kind) is tuple and all(_options(member) for member in get_args(kind)):
        return True
    return kind not in seen and any(_has_bounds(m, (), (*seen, kind)) for m in get_args(kind))


def _is_model(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _shapes_numbers(marks: list[object]) -> bool:
    return any(mark is Log or isinstance(mark, Log) or _limits(mark) for mark in marks)


def _limits(mark: object) -> dict[str, float]:
    return {key: limit for key in _LIMITS if (limit := getattr(mark, key, None)) is not None}


def _unwrapped(annotation: object, metadata: Iterable[object]) -> tuple[object, list[object]]:
    """A type without its aliases, and every mark on it, the innermost first."""
    if get_origin(annotation) is Annotated:
        inner, *marks = get_args(annotation)
        return _unwrapped(inner, [*marks, *metadata])
    if isinstance(annotation, NewType):
        return _unwrapped(annotation.__supertype__, metadata)
    if (aliased := getattr(annotation, "__value__", None)) is not None:  # a `type` statement
        return _unwrapped(aliased, metadata)
    return annotation, list(_flattened(metadata))


def _flattened(metadata: Iterable[object]) -> Iterator[object]:
    for mark in metadata:
        yield from mark.metadata if isinstance(mark, FieldInfo) else (mark,)
