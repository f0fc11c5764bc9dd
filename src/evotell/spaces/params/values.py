"""The ways between a model's tree of fields and values by name."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from functools import lru_cache
from typing import cast, get_origin

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import PydanticUndefined

from evotell.spaces.params.axes import Axis, plain
from evotell.spaces.params.columns import Point, is_empty
from evotell.spaces.params.describe import is_simple
from evotell.spaces.params.embedded import Embedded, listed
from evotell.spaces.params.nodes import (
    Alternatives,
    Fixed,
    Node,
    Parameter,
    Record,
    Series,
    Variant,
    by_name,
    leaves,
    part,
)

type Parts = Iterator[tuple[str, object]]


def filled(node: Node, point: Point) -> object:
    """What pydantic takes for a field."""
    match node:
        case Parameter():
            return np.array(point[node.name]) if node.as_array else point[node.name]
        case Fixed():
            return deepcopy(node.value)
        case Record():
            return _data(node, point)
        case Series():
            length = cast("int", point[node.length.name]) if node.length else None
            return [filled(member, point) for member in node.members[:length]]
        case Alternatives():
            return _chosen(node, point)
    return tuple(filled(member, point) for member in node)


def _data(record: Record, point: Point) -> dict[object, object]:
    data: dict[object, object] = {}
    for member in record.members:
        if not isinstance(member.node, Fixed) or member.node.inherited:
            inner = data
            for key in member.path[:-1]:
                inner = cast("dict[object, object]", inner.setdefault(key, {}))
            inner[member.path[-1]] = filled(member.node, point)
    return data


def _chosen(node: Alternatives, point: Point) -> object:
    choice = point[node.gate.name]
    variant = next((variant for variant in node.variants if variant.label == choice), None)
    if variant is None:
        return choice
    data = filled(variant.node, point)
    if len(node.variants) == 1 or not isinstance(variant.node, Record):
        return data
    # Given mere data, pydantic would take any record that has such fields.
    return _adapter(variant.kind).validate_python(data, strict=False, by_alias=True, by_name=True)


@lru_cache(maxsize=256)
def _adapter(kind: object) -> TypeAdapter[object]:
    return TypeAdapter(cast("type[object]", kind))


def parts(node: Node, value: object) -> Parts:
    """The name of each leaf that a field's value has, with its part of that value."""
    if value is PydanticUndefined:
        return
    match node:
        case Parameter() if isinstance(node.axis, Embedded):
            yield node.name, listed(value)
        case Parameter() | Fixed():
            yield node.name, value
        case Alternatives():
            yield from _alternative(node, value)
        case Series():
            yield from _series(node, value)
        case Record() if isinstance(value, Mapping):
            yield from _entries(node, value)
        case Record() if type(value) not in (list, tuple):
            for member in node.members:
                yield from parts(member.node, part(value, member.attribute))
        case _:
            inner = node if isinstance(node, tuple) else [member.node for member in node.members]
            if not isinstance(value, Sequence) or len(value) != len(inner):
                names = ", ".join(leaf.name for leaf in leaves(node))
                raise ValueError(f"{names:.80} need {len(inner)} values, got {value!r:.80}")
            for field, given in zip(inner, value, strict=True):
                yield from parts(field, given)


def _entries(record: Record, given: Point) -> Parts:
    nodes = {name.removeprefix(record.prefix): node for name, node in by_name(record)}
    nodes |= {spelling: member.node for member in record.members for spelling in member.spellings}
    for key, value in given.items():
        if key in nodes:
            yield from parts(nodes[key], value)
        elif key not in record.computed:
            raise ValueError(f"{record.prefix}{key!s:.80} is not a field")


def _series(node: Series, value: object) -> Parts:
    members = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(members, Sequence) or not node.least <= len(members) <= len(node.members):
        count = f"{node.least} to " * bool(node.length) + str(len(node.members))
        raise ValueError(f"{node.name} needs {count} values, got {value!r:.80}")
    if node.length:
        yield node.length.name, len(members)
    for member, given in zip(node.members, members, strict=False):
        yield from parts(member, given)


def _alternative(node: Alternatives, value: object) -> Parts:
    """A value that is listed, or a variant's label as a table holds it, or a variant's value."""
    if is_empty(value):
        yield node.gate.name, None
    elif isinstance(value, str | bytes) or any(_is(option, value) for option in node.listed):
        yield node.gate.name, value
    else:
        variant = _variant(node, value)
        yield node.gate.name, variant.label
        yield from parts(variant.node, value)


def _is(option: object, value: object) -> bool:
    alike = is_simple(value) and isinstance(option, bool) == isinstance(value, bool)
    return option is value or (alike and plain(option) == plain(value))


def _variant(node: Alternatives, value: object) -> Variant:
    """The variant that a value is an instance of, or else the one that it fits best."""
    typed = [v for v in node.variants if type(value) is (get_origin(v.kind) or v.kind)]
    if len(pool := typed or node.variants) == 1:
        return pool[0]
    gaps = {v.label: count for v in pool if (count := _gaps(v, value)) is not None}
    best = [v for v in pool if v.label in gaps and gaps[v.label] == min(gaps.values())]
    if not best:
        raise ValueError(f"{node.name}: {value!r:.80} fits none of {node.gate.axis}")
    if len(best) == 1 or not isinstance(value, Mapping):
        return best[0]
    if typed_dicts := [v for v in best if _is_dict(v)]:
        return typed_dicts[0]
    raise ValueError(
        f"{node.name}: {value!r:.80} fits both {best[0].label} and {best[1].label}. "
        "Give an instance"
    )


def _is_dict(variant: Variant) -> bool:
    origin = get_origin(variant.kind) or variant.kind
    return isinstance(origin, type) and issubclass(origin, dict)


def _gaps(variant: Variant, value: object) -> int | None:
    """How many of a variant's own parameters a value leaves out, or None if it does not fit."""
    parameters = [leaf for leaf in leaves(variant.node) if isinstance(leaf, Parameter)]
    try:
        given = dict(parts(variant.node, value))
        for axis, member in ((p.axis, given[p.name]) for p in parameters if p.name in given):
            if (axis.coordinate if isinstance(axis, Axis) else axis.coordinates)(member) is None:
                return None
    except TypeError, ValueError:
        return None
    own = (p for p in parameters if p.when and p.when.values == (variant.label,))
    return sum(p.name not in given for p in own) if given or not value else None
