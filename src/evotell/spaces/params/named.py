"""Named parameters as plain dicts: what `Params` and the adapters to other libraries build on."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.space import Column, Space
from evotell.spaces.compound import joined
from evotell.spaces.cube import Condition, Cube
from evotell.spaces.params import columns
from evotell.spaces.params.axes import Axis, Choices
from evotell.spaces.params.columns import Parameters, Point
from evotell.spaces.params.describe import describe
from evotell.spaces.params.embedded import Embedded

MAX_GATE = 1000
"""The most values of a parameter on which others depend."""


@attrs.frozen
class When:
    """A parameter is in use only while another one is, and has one of some values."""

    gate: str
    values: Sequence[object]


class Named(Space[Cube, Point]):
    """A value for each name that is in use. A pinned parameter has no axis in the cube.

    Args:
        parameters: The values of each name.
        when: The conditions of those that are not always in use.
    """

    def __init__(self, parameters: Parameters, when: Mapping[str, When] = frozendict()) -> None:
        self.parameters: Parameters = dict(parameters)
        self.axes: Mapping[str, Axis] = {
            name: axis for name, axis in parameters.items() if isinstance(axis, Axis)
        }
        self.vectors: Mapping[str, Embedded] = {
            name: vector for name, vector in parameters.items() if isinstance(vector, Embedded)
        }
        cubes = [parameter.domain for parameter in parameters.values()]
        ends = itertools.pairwise(itertools.accumulate((cube.width for cube in cubes), initial=0))
        self.places: Mapping[str, slice] = {
            name: slice(*pair) for name, pair in zip(parameters, ends, strict=True)
        }
        self._free = [(n, a, self.places[n].start) for n, a in self.axes.items() if a.levels != 1]
        self._template = dict.fromkeys(parameters) | {n: a.value(0.5) for n, a in self.axes.items()}
        self._when = _gates_first(when)
        self._domain = joined(cubes, self._conditions())

    @property
    def domain(self) -> Cube:
        """What strategies search."""
        return self._domain

    def decode(self, rows: Rows) -> list[dict[str, object]]:
        """A new dict for each row."""
        points = []
        for row in self._domain.snap(rows).tolist():
            point = self._template.copy()
            for name, axis, place in self._free:
                point[name] = axis.value(row[place])
            for name, vector in self.vectors.items():
                point[name] = vector.value(row[self.places[name]])
            points.append(self.in_use(point) if self._when else point)
        return points

    def in_use(self, point: Point) -> dict[str, object]:
        """Values without those whose conditions do not hold."""
        unused = self._unused(point)
        return {name: value for name, value in point.items() if name not in unused}

    def missing(self, point: Point) -> list[str]:
        """The parameters that are in use, and yet have no value."""
        unused = self._unused(point)
        return [name for name in self.parameters if name not in point and name not in unused]

    def encode(self, x: Point) -> Rows:
        """The row of a dict. Names that are not parameters in use are ignored."""
        if missing := self.missing(x):
            raise ValueError(f"{missing[0]} is missing")
        row = np.full(self._domain.width, 0.5)
        for name, value in self.in_use(x).items():
            if name in self.parameters:
                row[self.places[name]] = self.coordinates(name, value)
        return self._domain.snap(row) if self._when else row

    def coordinates(self, name: str, value: object) -> Rows | float:
        """Where a parameter's value lies. If it is not one of its values, raise a ValueError."""
        parameter = self.parameters[name]
        if isinstance(parameter, Embedded):
            try:
                return parameter.coordinates(value)
            except (TypeError, ValueError) as error:
                raise ValueError(f"{name}: {error}") from None
        if (coordinate := parameter.coordinate(value)) is None:
            raise ValueError(f"{name}: {value!r:.80} is not in {parameter}")
        return coordinate

    def encode_named(self, values: Point) -> Rows:
        """The row of a dict, or of a row of a table."""
        return self.encode(self.restored(columns.gathered(self.parameters, values)))

    def restored(self, values: Point) -> dict[str, object]:
        """Values as they were before a table held them."""
        return {n: columns.restored(self.parameters.get(n), value) for n, value in values.items()}

    def columns(self, rows: Rows) -> dict[str, Column]:
        """A column for each parameter, and for each member of a vector."""
        return self.table(self.decode(rows))

    def table(self, points: Sequence[Point]) -> dict[str, Column]:
        """Some points, as columns that each hold one type."""
        return columns.table(self.parameters, self._when, points)

    def fingerprint(self) -> str:
        """Each name with its values."""
        ifs = {n: f" if {w.gate} in {describe(w.values)}" for n, w in self._when.items()}
        return "; ".join(f"{n} in {p}{ifs.get(n, '')}" for n, p in self.parameters.items())

    def as_stored(self, fingerprint: str, version: int) -> Named | None:
        """This space or, for a run that began when no choice had an order, that one."""
        if fingerprint == self.fingerprint():
            return self
        listed = {n: Choices(a.listed) for n, a in self.axes.items() if isinstance(a, Choices)}
        then = Named({**self.parameters, **listed}, self._when)
        return then if fingerprint == then.fingerprint() else None

    def _unused(self, point: Point) -> set[str]:
        unused = set[str]()
        for name, when in self._when.items():
            if when.gate in unused or when.gate not in point or point[when.gate] not in when.values:
                unused.add(name)
        return unused

    def _conditions(self) -> list[Condition]:
        """One for each set of cells of a gate. A pinned gate hands on its own condition."""
        keys: dict[str, tuple[int, tuple[bool, ...]] | None] = {}
        axes = defaultdict[tuple[int, tuple[bool, ...]], list[int]](list)
        for name, when in self._when.items():
            cells, place = self._cells(name, when), self.places[name]
            key = (self.places[when.gate].start, cells) if len(cells) > 1 else keys.get(when.gate)
            keys[name] = key
            if key:
                axes[key] += range(place.start, place.stop)
        return [
            Condition(gate, np.array(cells), np.array(dependent))
            for (gate, cells), dependent in axes.items()
            if dependent
        ]

    def _cells(self, name: str, when: When) -> tuple[bool, ...]:
        gate = self.axes.get(when.gate)
        if gate is None or not 0 < gate.levels <= MAX_GATE:
            raise ValueError(
                f"{name} depends on {when.gate}, "
                f"which is not a parameter with at most {MAX_GATE:,} values"
            )
        cells = tuple(
            gate.value((i + 0.5) / gate.levels) in when.values for i in range(gate.levels)
        )
        if not any(cells):
            raise ValueError(f"{name} is never in use: {when.gate} is in {gate}")
        return cells


def _gates_first(when: Mapping[str, When]) -> dict[str, When]:
    try:
        names = TopologicalSorter({name: [w.gate] for name, w in when.items()}).static_order()
        return {name: when[name] for name in names if name in when}
    except CycleError as error:
        raise ValueError(f"{error.args[1][0]} depends on itself") from None
