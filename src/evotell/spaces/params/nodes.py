"""A model as a tree of fields."""

from collections.abc import Iterator, Mapping, Sequence

import attrs
from pydantic_core import PydanticUndefined

from evotell.spaces.params.axes import Axis
from evotell.spaces.params.embedded import Embedded
from evotell.spaces.params.named import When

type Keys = tuple[str | int, ...]

UNSHOWN = "?"
"""Ends the name of a gate that needs no column, since its one variant is empty for None."""


@attrs.frozen
class Parameter:
    """A field that is searched."""

    name: str
    axis: Axis | Embedded
    default: object
    through_init: bool
    """Whether a model's own `__init__` gets it, and so may drop it."""
    when: When | None
    as_array: bool = False
    """Whether the model takes its vector as a numpy array."""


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


@attrs.frozen
class Series:
    """A list."""

    name: str
    members: tuple[Node, ...]
    """As many as it can have."""
    least: int
    length: Parameter | None
    """None if it always has them all."""


@attrs.frozen
class Variant:
    """A member of a union that is more than a list of values."""

    label: str
    kind: object
    node: Node


@attrs.frozen
class Alternatives:
    """A union."""

    name: str
    gate: Parameter
    """Its values are those listed, and the variants' labels."""
    listed: tuple[object, ...]
    variants: tuple[Variant, ...]


type Node = Parameter | Fixed | Record | Series | Alternatives | tuple[Node, ...]


def leaves(node: Node) -> Iterator[Parameter | Fixed]:
    """The fields that hold no others, each after the one that it depends on."""
    if isinstance(node, Parameter | Fixed):
        yield node
    for inner in _within(node):
        yield from leaves(inner)


def by_name(node: Node) -> Iterator[tuple[str, Node]]:
    """What a table's columns stand for. A union comes after a leaf that shares its name."""
    for inner in _within(node):
        yield from by_name(inner)
    if isinstance(node, Parameter | Fixed | Alternatives):
        yield node.name, node


def part(record: object, attribute: str) -> object:
    """A field of a record's instance. It is undefined if there is none."""
    if isinstance(record, Mapping):
        return record.get(attribute, PydanticUndefined)
    return getattr(record, attribute, PydanticUndefined)


def _within(node: Node) -> Sequence[Node]:
    match node:
        case Parameter() | Fixed():
            return ()
        case Record():
            return [member.node for member in node.members]
        case Series():
            return (node.length, *node.members) if node.length else node.members
        case Alternatives():
            return [node.gate, *(variant.node for variant in node.variants)]
    return node
