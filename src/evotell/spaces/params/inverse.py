"""Finds the row behind an instance whose validators have changed its values."""

import math
from collections.abc import Callable, Mapping
from numbers import Real

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.spaces.params.axes import Axis
from evotell.spaces.params.describe import describe

type Point = Mapping[str, object]

_HALVINGS = 52
_PASSES = 3  # a validator may read other fields
_MOST_LISTED = 100  # ordered values that are all tried


def same(first: object, second: object, slack: float = 0.0) -> bool:
    """Whether two values are equal, but for rounding."""
    if first is second:
        return True
    if isinstance(first, float) and isinstance(second, Real) and not math.isnan(first):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=slack)
    return describe(first) == describe(second)


@attrs.frozen
class Inverse:
    """Undoes validators that map each field in a rising or a falling way, such as to a unit."""

    axes: Mapping[str, Axis]
    """Those that have a coordinate."""
    validated: Callable[[Rows], Point]
    slack: Mapping[str, float]

    def misses(self, row: Rows, wanted: Point) -> list[str]:
        """The parameters in which a row's instance is not the wanted one."""
        got = self.validated(row)
        return [n for n, slack in self.slack.items() if not same(got.get(n), wanted[n], slack)]

    def find(self, wanted: Point, start: Rows) -> Rows | None:
        """A row whose instance has the wanted values, if a search along each axis finds one."""
        row = start.copy()
        for _ in range(_PASSES):
            for index, name in enumerate(self.axes):
                row[index] = self._coordinate(row.copy(), index, name, wanted[name])
            if not self.misses(row, wanted):
                return row
        return None

    def _coordinate(self, row: Rows, index: int, name: str, wanted: object) -> float:
        def at(coordinate: float) -> object:
            row[index] = coordinate
            return self.validated(row).get(name)

        def excess(coordinate: float) -> float:
            got = at(coordinate)
            if isinstance(got, Real) and isinstance(wanted, Real):
                return float(got) - float(wanted)
            return math.nan

        axis = self.axes[name]
        if not axis.ordered or 0 < axis.levels <= _MOST_LISTED:
            centres: list[float] = ((np.arange(axis.levels) + 0.5) / axis.levels).tolist()
            return next((centre for centre in centres if same(at(centre), wanted)), centres[0])
        below, above = sorted((0.0, 1.0), key=excess)
        for _ in range(_HALVINGS):
            middle = (below + above) / 2
            below, above = (middle, above) if excess(middle) < 0 else (below, middle)
        return min(below, above, key=lambda coordinate: abs(excess(coordinate)))
