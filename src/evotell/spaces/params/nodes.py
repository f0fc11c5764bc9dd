"""A model as a tree of fields, and the ways between that tree and values by name."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import cast

import attrs
from pydantic_core import PydanticUndefined

from evotell.spaces.params.axes import Axis

type Keys = tuple[str | int, ...]


@attrs.frozen
class Parameter:
    """A field that has an axis."""

    name: str
    axis: Axis
    default: object
    through_init: bool
    """Whether a model's own `__init__` gets it, and so may drop it."""


@attrs.frozen
class Fixed:
    """A field that keeps its default."""

    name: str
    value: object
    inherited: bool = False
    """Whether it comes from the default of an enclosing field, which pydantic will not look at."""
    varies: bool = False
    """Whether a factory may make another next time, so that it is no part of the problem."""


@attrs.frozen
class Member:
    """A field of a record."""

    attribute: str
    path: Keys
    """Under which pydantic takes it."""
    spellings: frozenset[str]
    """Under which users may give it."""
    node: Node


@attrs.frozen
class Record:
    """A model, a dataclass, a NamedTuple or a TypedDict."""

    prefix: str
    members: tuple[Member, ...]
    computed: frozenset[str]
    """What a dump of it holds beside its members."""


type Node = Parameter | Fixed | Record | tuple[Node, ...]


def leaves(node: Node) -> Iterator[Parameter | Fixed]:
    """The fields that hold no others."""
    if isinstance(node, Parameter | Fixed):
        yield node
    else:
        for inner in node if isinstance(node, tuple) else (m.node for m in node.members):
            yield from leaves(inner)


def filled(node: Node, point: Mapping[str, object]) -> object:
    """What pydantic takes for a field."""
    if isinstance(node, Parameter):
        return point[node.name]
    if isinstance(node, Fixed):
        return deepcopy(node.value)
    if isinstance(node, tuple):
        return tuple(filled(member, point) for member in node)
    data: dict[object, object] = {}
    for member in node.members:
        if not isinstance(member.node, Fixed) or member.node.inherited:
            inner = data
            for key in member.path[:-1]:
                inner = cast("dict[object, object]", inner.setdefault(key, {}))
            inner[member.path[-1]] = filled(member.node, point)
    return data


def parts(node: Node, value: object) -> Iterator[tuple[str, object]]:
    """The name of each leaf that a field's value has, with its part of that value."""
    if value is PydanticUndefined:
        return
    if isinstance(node, Parameter | Fixed):
        yield node.name, value
    elif isinstance(node, Record) and isinstance(value, Mapping):
        yield from _entries(node, value)
    elif isinstance(node, Record) and type(value) not in (list, tuple):
        for member in node.members:
            yield from parts(member.node, part(value, member.attribute))
    else:
        inner = node if isinstance(node, tuple) else [member.node for member in node.members]
        if not isinstance(value, Sequence) or len(value) != len(inner):
            names = ", ".join(leaf.name for leaf in leaves(node))
            raise ValueError(f"{names:.80} need {len(inner)} values, got {value!r:.80}")
        for field, given in zip(inner, value, strict=True):
            yield from parts(field, given)


def part(record: object, attribute: str) -> object:
    """A field of a record's instance. It is undefined if there is none."""
    if isinstance(record, Mapping):
        return record.get(attribute, PydanticUndefined)
    return getattr(record, attribute, PydanticUndefined)


def _entries(record: Record, given: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    nodes = {spelling: member.node for member in record.members for spelling in member.spellings}
    nodes |= {leaf.name.removeprefix(record.prefix): leaf for leaf in leaves(record)}
    for key, value in given.items():
        if key in nodes:
            yield from parts(nodes[key], value)
        elif key not in record.computed:
            raise ValueError(f"{record.prefix}{key!s:.80} is not a field")
