"""Named parameters as plain dicts: what `Params` and the adapters to other libraries build on."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from evotell.core.arrays import Rows
from evotell.core.space import Column, Space
from evotell.spaces.cube import Cube
from evotell.spaces.params.axes import Axis, Choices, plain


class Named(Space[Cube, Mapping[str, object]]):
    """A value for each of some names. A pinned parameter has no axis in the cube."""

    def __init__(self, axes: Mapping[str, Axis]) -> None:
        self.axes: Mapping[str, Axis] = dict(axes)
        self.free: Mapping[str, Axis] = {
            name: axis for name, axis in axes.items() if axis.levels != 1
        }
        self._template = {name: axis.value(0.5) for name, axis in axes.items()}
        free = self.free.values()
        self._domain = Cube(
            np.array([axis.span for axis in free], np.float64),
            np.array([axis.levels for axis in free], np.int64),
            np.array([not axis.ordered for axis in free], np.bool_),
        )

    @property
    def domain(self) -> Cube:
        """What strategies search."""
        return self._domain

    def decode(self, rows: Rows) -> list[dict[str, object]]:
        """A new dict for each row."""
        points = []
        for row in self._domain.snap(rows).tolist():
            point = self._template.copy()
            for (name, axis), coordinate in zip(self.free.items(), row, strict=True):
                point[name] = axis.value(coordinate)
            points.append(point)
        return points

    def encode(self, x: Mapping[str, object]) -> Rows:
        """The row of a dict. Names that are not parameters are ignored."""
        row = []
        for name, axis in self.axes.items():
            if name not in x:
                raise ValueError(f"{name} is missing")
            coordinate = axis.coordinate(x[name])
            if coordinate is None:
                raise ValueError(f"{name}: {x[name]!r:.80} is not in {axis}")
            if name in self.free:
                row.append(coordinate)
        return np.array(row, np.float64)

    def encode_named(self, values: Mapping[str, object]) -> Rows:
        """The row of a dict, or of a row of a table."""
        return self.encode(self.restored(values))

    def restored(self, values: Mapping[str, object]) -> dict[str, object]:
        """Values with their choices as they were before a table held them."""
        return {name: _restored(self.axes.get(name), value) for name, value in values.items()}

    def columns(self, rows: Rows) -> dict[str, Column]:
        """A column for each parameter."""
        return self.table(self.decode(rows))

    def table(self, points: Sequence[Mapping[str, object]]) -> dict[str, Column]:
        """Some points, as columns that each hold one type."""
        return {name: _column(axis, [p[name] for p in points]) for name, axis in self.axes.items()}

    def fingerprint(self) -> str:
        """Each name with its values."""
        return "; ".join(f"{name} in {axis}" for name, axis in self.axes.items())


def _restored(axis: Axis | None, value: object) -> object:
    if not isinstance(axis, Choices) or axis.coordinate(value) is not None:
        return value
    # Choices of several types are held as text, and pandas holds None as NaN.
    text = "None" if isinstance(value, float) and math.isnan(value) else value
    return next((option for option in axis.options if str(plain(option)) == text), value)


def _column(axis: Axis, values: list[object]) -> Column:
    options = axis.options if isinstance(axis, Choices) else [axis.value(0.5)]
    values = [plain(value) for value in values]
    # A validator may have changed the values' type.
    kinds = {type(plain(option)) for option in options} | set(map(type, values))
    kinds = {float if issubclass(kind, float) else kind for kind in kinds}
    if kinds in ({bool}, {int}, {float}, {int, float}):
        column: Column = np.array(values, float if float in kinds else kinds.pop())
        return column
    if len(kinds - {type(None)}) > 1:
        return [None if value is None else str(value) for value in values]
    return values
