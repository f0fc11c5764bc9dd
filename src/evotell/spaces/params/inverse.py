"""Finds the row behind an instance whose validators have changed its values."""

import math
from collections.abc import Callable, Mapping
from numbers import Real

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.spaces.params.columns import Point
from evotell.spaces.params.describe import describe
from evotell.spaces.params.named import Named

_HALVINGS = 52
_PASSES = 3  # a validator may read other fields
_MOST_LISTED = 100  # ordered values that are all tried


def same(first: object, second: object, slack: float = 0.0) -> bool:
    """Whether two values are equal, but for rounding."""
    if first is second:
        return True
    if isinstance(first, float) and isinstance(second, Real) and not math.isnan(first):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=slack)
    if type(first) is type(second) is tuple and len(first) == len(second) > 0:
        return all(same(a, b, slack) for a, b in zip(first, second, strict=True))
    return describe(first) == describe(second)


@attrs.frozen
class Inverse:
    """Undoes validators that map each field in a rising or a falling way, such as to a unit."""

    named: Named
    validated: Callable[[Rows], Point]
    slack: Mapping[str, float]

    def misses(self, row: Rows, wanted: Point) -> list[str]:
        """The parameters in which a row's instance is not the wanted one."""
        got = self.validated(row)
        slacks = ((name, slack) for name, slack in self.slack.items() if name in wanted)
        return [name for name, slack in slacks if not same(got.get(name), wanted[name], slack)]

    def find(self, wanted: Point, start: Rows) -> Rows | None:
        """A row whose instance has the wanted values, if a search along each axis finds one."""
        row, named = start.copy(), self.named
        for name in named.vectors.keys() & wanted.keys():
            row[named.places[name]] = named.coordinates(name, wanted[name])
        free = [name for name, axis in named.axes.items() if axis.levels != 1 and name in wanted]
        for _ in range(_PASSES):
            for name in free:
                index = named.places[name].start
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

        axis, extent = self.named.axes[name], self.named.domain.extent
        if not axis.ordered or 0 < axis.levels <= _MOST_LISTED:
            centres: list[float] = ((np.arange(axis.levels) + 0.5) / axis.levels).tolist()
            return next((centre for centre in centres if same(at(centre), wanted)), centres[0])
        ends = (extent.low.item(index), extent.high.item(index)) if extent else (0.0, 1.0)
        below, above = sorted(ends, key=excess)
        for _ in range(_HALVINGS + int(math.log2(abs(above - below)))):
            middle = (below + above) / 2
            below, above = (middle, above) if excess(middle) < 0 else (below, middle)
        return min(below, above, key=lambda coordinate: abs(excess(coordinate)))
