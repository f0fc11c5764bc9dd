"""Reads type annotations: what they stand for, which values they list, and what members."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from types import NoneType
from typing import (
    Annotated,
    Literal,
    NewType,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

import attrs
from pydantic import BaseModel
from pydantic.fields import FieldInfo


@attrs.frozen
class Annotations:
    """A way to read annotations."""

    shallow: bool = False
    """As format 1 did: blind to records other than models, and to most uses of aliases."""

    def unwrapped(
        self, annotation: object, metadata: Iterable[object] = ()
    ) -> tuple[object, list[object]]:
        """A type without its aliases, and every mark on it, the innermost first."""
        if get_origin(annotation) is Annotated:
            inner, *marks = get_args(annotation)
            return self.unwrapped(inner, [*marks, *metadata])
        if isinstance(annotation, NewType):
            return self.unwrapped(annotation.__supertype__, metadata)
        if (aliased := getattr(annotation, "__value__", None)) is not None:  # a `type` statement
            return self.unwrapped(
                aliased if self.shallow else _specialized(aliased, annotation), metadata
            )
        return annotation, list(_flattened(metadata))

    def options(self, annotation: object) -> list[object] | None:
        """Every value of a type that lists its values."""
        kind, _ = self.unwrapped(annotation)
        if kind is bool:
            return [False, True]
        if kind is NoneType or kind is None:
            return [None]
        if isinstance(kind, type) and issubclass(kind, Enum):
            return list(kind)
        if get_origin(kind) is Literal:
            return list(get_args(kind)) if self.shallow else self._literals(kind)
        if get_origin(kind) is Union:
            parts = [self.options(member) for member in get_args(kind)]
            return None if None in parts else [option for part in parts for option in part or ()]
        return None

    def members(self, kind: object) -> Mapping[str, FieldInfo] | None:
        """The fields of a record: a model, a dataclass, a NamedTuple or a TypedDict."""
        origin = get_origin(kind) or kind
        if not isinstance(origin, type):
            return None
        if issubclass(origin, BaseModel):
            origin.model_rebuild()
            return origin.model_fields
        if self.shallow or (defaults := _defaults(origin)) is None:
            return None
        hints = get_type_hints(origin, include_extras=True)
        return {
            name: _field(_specialized(hints.get(name, object), kind), default)
            for name, default in defaults.items()
        }

    def _literals(self, literal: object) -> list[object]:
        values = [v for arg in get_args(literal) for v in self.options(arg) or [arg]]
        return list({(type(value), repr(value)): value for value in values}.values())


def _defaults(record: type) -> Mapping[str, object] | None:
    """The names of a record's fields, each with its default as the class states it."""
    if dataclasses.is_dataclass(record):
        fields = (field for field in dataclasses.fields(record) if field.init)
        return {f.name: f.default if isinstance(f.default, FieldInfo) else f for f in fields}
    if hasattr(record, "_fields"):
        return dict.fromkeys(record._fields, ...) | getattr(record, "_field_defaults", {})
    if hasattr(record, "__optional_keys__"):
        absent = FieldInfo(default_factory=object)
        hints = get_type_hints(record)
        return {name: absent if name in record.__optional_keys__ else ... for name in hints}
    if attrs.has(record):  # pydantic cannot build one, but its bounds must not go unnoticed
        return dict.fromkeys(attrs.fields_dict(record), ...)
    return None


def _field(annotation: object, default: object) -> FieldInfo:
    return FieldInfo.from_annotated_attribute(annotation, default)  # type: ignore[arg-type]


def _specialized(annotation: object, generic: object) -> object:
    """An annotation from the body of a generic alias or class, with the arguments filled in."""
    origin = get_origin(generic) or generic
    variables: tuple[object, ...] = getattr(origin, "__parameters__", ())
    arguments: dict[object, object] = {
        v: v.__default__ for v in variables if isinstance(v, TypeVar) and v.has_default()
    }
    arguments.update(zip(variables, get_args(generic), strict=False))
    if isinstance(annotation, TypeVar):
        return arguments.get(annotation, annotation)
    free: tuple[object, ...] = getattr(annotation, "__parameters__", ())
    if not (free and get_origin(annotation) and hasattr(annotation, "__getitem__")):
        return annotation
    return annotation[tuple(arguments.get(variable, variable) for variable in free)]


def _flattened(metadata: Iterable[object]) -> Iterator[object]:
    for mark in metadata:
        yield from mark.metadata if isinstance(mark, FieldInfo) else (mark,)
