"""From an instance's values back to its row, even if validators have changed them."""

import math
from collections.abc import Sequence
from numbers import Real

import numpy as np
from pydantic import BaseModel

from evotell.core.arrays import Rows
from evotell.spaces.params.columns import Point
from evotell.spaces.params.describe import same
from evotell.spaces.params.instances import Instances
from evotell.spaces.params.nodes import UNSHOWN

_HALVINGS = 52
_PASSES = 3  # a validator may read other fields
_MOST_LISTED = 100  # ordered values that are all tried
_RESOLUTION = 1e-11  # of a parameter's values, within which an instance is reproduced


class Inverse[ModelT: BaseModel]:
    """Undoes validators that map each field in a rising or a falling way, such as to a unit."""

    def __init__(self, instances: Instances[ModelT]) -> None:
        self._instances, self._named = instances, instances.named
        points = list(map(instances.validated, instances.samples))
        self._slack = {n: _slack([p.get(n) for p in points]) for n in self._named.parameters}

    def row(self, point: Point) -> Rows:
        """The row whose instance has some values. If there is none, raise a ValueError."""
        named = self._named
        if missing := named.missing(point):
            raise ValueError(f"{missing[0].removesuffix(UNSHOWN)} is missing")
        point = named.in_use(point)
        for name in named.vectors.keys() & point.keys():  # as it would come back: a subset rises
            coordinates = np.ravel(named.coordinates(name, point[name]))
            point[name] = named.vectors[name].value(coordinates.tolist())
        try:
            row = named.encode(point)
            if missed := self._misses(row, point):
                raise ValueError(f"the validators reject or change {', '.join(missed)}")
        except ValueError as error:
            if (found := self._find(point)) is None:
                raise ValueError(f"{error}{self._hint()}") from None
            row = named.domain.snap(found[None])[0]
        self._check_fixed(point, row)
        return row

    def _misses(self, row: Rows, wanted: Point) -> list[str]:
        """The parameters in which a row's instance is not the wanted one."""
        got = self._instances.validated(row)
        slacks = ((name, slack) for name, slack in self._slack.items() if name in wanted)
        return [name for name, slack in slacks if not same(got.get(name), wanted[name], slack)]

    def _find(self, wanted: Point) -> Rows | None:
        """A row whose instance has the wanted values, if a search along each axis finds one."""
        row, named = self._instances.anchor.copy(), self._named
        for name in named.vectors.keys() & wanted.keys():
            row[named.places[name]] = named.coordinates(name, wanted[name])
        free = [name for name, axis in named.axes.items() if axis.levels != 1 and name in wanted]
        if self._is_out_of_range(wanted, row.copy(), free):
            return None
        for _ in range(_PASSES):
            for name in free:
                row[named.places[name]] = self._coordinate(row.copy(), name, wanted[name])
            if not self._misses(row, wanted):
                return row
        return None

    def _is_out_of_range(self, wanted: Point, row: Rows, free: Sequence[str]) -> bool:
        """Whether a value is off its axis, with no validator to blame, as a mistyped one is.

        It searches that axis alone, since a search of all takes time by their number squared.
        """
        named, strays = self._named, []
        for name in free:
            if (coordinate := named.axes[name].coordinate(wanted[name])) is not None:
                row[named.places[name]] = coordinate
            elif name not in self._instances.changed:
                strays.append(name)
        if not strays:
            return False
        name = strays[0]
        row[named.places[name]] = self._coordinate(row.copy(), name, wanted[name])
        return name in self._misses(row, wanted)

    def _coordinate(self, row: Rows, name: str, wanted: object) -> float:
        index = self._named.places[name].start

        def at(coordinate: float) -> object:
            row[index] = coordinate
            return self._instances.validated(row).get(name)

        def excess(coordinate: float) -> float:
            got = at(coordinate)
            if isinstance(got, Real) and isinstance(wanted, Real):
                return float(got) - float(wanted)
            return math.nan

        axis, extent = self._named.axes[name], self._named.domain.extent
        if not axis.ordered or 0 < axis.levels <= _MOST_LISTED:
            centres: list[float] = ((np.arange(axis.levels) + 0.5) / axis.levels).tolist()
            return next((centre for centre in centres if same(at(centre), wanted)), centres[0])
        ends = (extent.low.item(index), extent.high.item(index)) if extent else (0.0, 1.0)
        below, above = sorted(ends, key=excess)
        for _ in range(_HALVINGS + int(math.log2(abs(above - below)))):
            middle = (below + above) / 2
            below, above = (middle, above) if excess(middle) < 0 else (below, middle)
        return min(below, above, key=lambda coordinate: abs(excess(coordinate)))

    def _hint(self) -> str:
        anchor = self._instances.anchor
        changed = self._misses(anchor, self._named.decode(anchor[None])[0])
        return ", and no point was found that the validators turn into this one" * bool(changed)

    def _check_fixed(self, point: Point, row: Rows) -> None:
        given = [f.name for f in self._instances.fixed if f.name in point and not f.varies]
        # A validator may have derived a fixed field from the parameters.
        expected = self._instances.validated(row) if given else {}
        for name in given:
            if not same(expected.get(name), point[name]):
                raise ValueError(
                    f"{name} is fixed at {expected.get(name)!r:.80}, got {point[name]!r:.80}"
                )


def _slack(values: Sequence[object]) -> float:
    numbers = (n for value in values for n in (value if isinstance(value, tuple) else (value,)))
    return _RESOLUTION * max((abs(n) for n in numbers if isinstance(n, float)), default=0.0)
