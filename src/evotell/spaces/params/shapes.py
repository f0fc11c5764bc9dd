"""Reads the types that are no records: unions, lists, vectors, numbers and choices."""

from collections import Counter
from collections.abc import Iterator, MutableSequence, Sequence, Set
from typing import TYPE_CHECKING, Union, get_args, get_origin

import attrs
import numpy as np
from pydantic_core import PydanticUndefined

from evotell.spaces.params.axes import Axis, Choices, Steps, exact
from evotell.spaces.params.embedded import AnyVectors, Embedded, listed
from evotell.spaces.params.marks import TO_FIX_IT, lengths, numbers, shapes_numbers, space_in
from evotell.spaces.params.named import MAX_GATE, When
from evotell.spaces.params.nodes import (
    UNSHOWN,
    Alternatives,
    Parameter,
    Series,
    Variant,
)
from evotell.spaces.subsets import Subsets
from evotell.spaces.vectors import VectorSpace

if TYPE_CHECKING:
    from evotell.spaces.params.fields import Reader

_MAX_MEMBERS = 100_000  # of a list, with those of the lists in it


def member_of(kind: object) -> object | None:
    """The type of a list's members, or of those of a tuple of any length."""
    origin, arguments = get_origin(kind), get_args(kind)
    open_tuple = origin is tuple and ... in arguments
    is_list = open_tuple or (origin in (list, Sequence, MutableSequence) and arguments)
    return arguments[0] if is_list else None


def series(reader: Reader, name: str, kind: object, marks: list[object], default: object) -> Series:
    """A list, whose members beyond its least length are in use only if it is long enough."""
    least, most = lengths(marks)
    problem = f"the field {name} cannot be searched: "
    if most is None:
        raise TypeError(f"{problem}a list needs a length, as in Field(max_length=4). {TO_FIX_IT}")
    if least > most:
        raise ValueError(f"{problem}min_length {least} is above max_length {most}")
    if most - least >= MAX_GATE or reader.copies * most > _MAX_MEMBERS:
        raise ValueError(
            f"{problem}a list has at most {MAX_GATE:,} lengths and {_MAX_MEMBERS:,} members"
        )
    defaults = dict(enumerate(default)) if isinstance(default, list | tuple) else {}
    gate, members = f"{name}.length", []
    for index in range(most):
        when = When(gate, range(index + 1, most + 1)) if index >= least else reader.when
        inner = attrs.evolve(reader, when=when, copies=reader.copies * most)
        given = defaults.get(index, PydanticUndefined)
        members.append(inner.node(f"{name}.{index}", member_of(kind), (), given))
    counts = Steps(int, exact(least), exact(most), exact(1))
    usual = len(defaults) if isinstance(default, list | tuple) else PydanticUndefined
    length = Parameter(gate, counts, usual, reader.through_init, reader.when)
    return Series(name, tuple(members), least, length if least < most else None)


def alternatives(
    reader: Reader, name: str, union: object, marks: list[object], default: object
) -> Alternatives:
    """A union. Its gate chooses among the values that it lists and its other members."""
    members = list(_flattened(reader, union, marks))
    options = [option for kind, _ in members for option in reader.types.options(kind) or ()]
    members = [(kind, own) for kind, own in members if reader.types.options(kind) is None]
    labels = _labels([kind for kind, _ in members], taken=options)
    optional = options == [None] and len(members) == 1
    gate = name + UNSHOWN * (optional and _is_leaf(*members[0]))
    usual = default if any(default is option for option in options) else PydanticUndefined
    variants = []
    for label, (kind, own) in zip(labels, members, strict=True):
        fits = usual is PydanticUndefined and (
            type(default) is (get_origin(kind) or kind) or (optional and default is not usual)
        )
        usual = label if fits else usual
        inner = attrs.evolve(reader, when=When(gate, (label,)))
        path = name if optional else f"{name}.{label}"
        node = inner.node(path, kind, own, default if fits else PydanticUndefined)
        variants.append(Variant(label, kind, node))
    usual = default if usual is PydanticUndefined and isinstance(default, str) else usual
    chooser = Parameter(gate, Choices([*options, *labels]), usual, reader.through_init, reader.when)
    return Alternatives(name, chooser, tuple(options), tuple(variants))


def leaf(
    reader: Reader, name: str, kind: object, marks: list[object], default: object
) -> Parameter:
    """A number, a choice or a vector."""
    try:
        axis = _axis(reader, kind, marks)
    except (TypeError, ValueError) as error:
        raise type(error)(f"the field {name} cannot be searched: {error}") from None
    usual = listed(default) if isinstance(axis, Embedded) else default
    as_array = (get_origin(kind) or kind) is np.ndarray
    return Parameter(name, axis, usual, reader.through_init, reader.when, as_array)


def _axis(reader: Reader, kind: object, marks: list[object]) -> Axis | Embedded:
    if isinstance(space := space_in(marks), type):
        raise TypeError(f"write {space.__name__}(...), not {space.__name__}")
    if kind is float or kind is int:
        return numbers(int if kind is int else float, marks)
    if isinstance(space, VectorSpace):
        return _vector(kind, space, marks)
    if space:
        raise TypeError(f"{space!r:.80} cannot go among other parameters")
    options = reader.types.options(kind)
    if options is None:
        if shapes_numbers(marks) and get_args(kind):
            raise TypeError("bounds and Log() go on its members, not on the whole")
        raise TypeError(
            f"{kind.__name__ if isinstance(kind, type) else kind} is not a float, int, bool, "
            f"Literal or Enum, nor a model, record, tuple, list or union of those. {TO_FIX_IT}"
        )
    if shapes_numbers(marks):
        raise TypeError("bounds and Log() are for floats and ints, not for choices")
    return Choices(options) if reader.types.shallow else Choices.ranked(options)


def _vector(kind: object, space: AnyVectors, marks: list[object]) -> Embedded:
    holder, vector = get_origin(kind) or kind, Embedded(space)
    as_set = isinstance(space, Subsets) and holder in (set, frozenset, Set)
    if not (as_set or holder in (tuple, list, Sequence, np.ndarray)):
        raise TypeError(f"{space!r:.80} marks a tuple, a list or an array, not {kind}")
    if shapes_numbers(marks):
        raise TypeError(f"{space!r:.80} takes no bounds or Log() beside it")
    members = get_args(kind) if holder is not np.ndarray else ()
    if int in members and isinstance(vector.value([0.5] * vector.domain.width)[0], float):
        raise TypeError(f"{space!r:.80} gives floats, not ints")
    if str in members:
        raise TypeError(f"{space!r:.80} gives numbers, not text")
    least, most = lengths(marks)
    if holder is tuple and members and ... not in members:
        least = most = len(members)
    if space.dim < least or (most is not None and space.dim > most):
        raise ValueError(f"{space!r:.80} gives a length of {space.dim}, which its type forbids")
    return vector


def _is_leaf(kind: object, marks: list[object]) -> bool:
    return kind is float or kind is int or space_in(marks) is not None


def _flattened(
    reader: Reader, union: object, marks: list[object]
) -> Iterator[tuple[object, list[object]]]:
    """The members of a union and of the unions in it, each with its own marks and the union's."""
    for member in get_args(union):
        kind, own = reader.types.unwrapped(member, marks)
        if get_origin(kind) is Union:
            yield from _flattened(reader, kind, own)
        else:
            yield kind, own


def _labels(kinds: list[object], taken: list[object]) -> list[str]:
    """The names of some types, numbered where they would be the same."""
    names = [getattr(kind, "__name__", "value") for kind in kinds]
    counts = Counter([*names, *(option for option in taken if isinstance(option, str))])
    return [name if counts[name] == 1 else f"{name}{i}" for i, name in enumerate(names)]
