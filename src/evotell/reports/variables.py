"""A record's parameters as numbers, whatever kind of space they come from."""

from collections.abc import Container, Sequence, Set
from functools import cached_property
from types import NoneType

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.core.space import Column
from evotell.driver.records.record import Sample
from evotell.reports.sheets import cells_of

_MOST_OF_A_GATE = 50  # values, of a parameter on which the use of others depends
_MOST_LISTED = 12
_QUARTERS = np.array([0.25, 0.5, 0.75])


@attrs.frozen(eq=False)
class Variable:
    """A parameter that varies. A choice counts as its index, and NaN is a parameter not in use."""

    name: str
    values: Floats
    """In each row of the sample."""
    spread: Floats
    """At points that cover its range evenly."""
    choices: tuple[str, ...] = ()
    bounds: Sequence[float] = ()
    """Those that the spread does not reach."""
    optional: bool = False
    """Whether NaN is a value of its own, None, on which no other parameter decides."""

    @property
    def bounded(self) -> bool:
        """Whether it has both bounds."""
        return bool(np.isfinite(self.bounds).all())

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest value."""
        values = np.concatenate([self.spread, self.values, self.bounds])
        values = values[np.isfinite(values)]
        return float(values.min()), float(values.max())

    @cached_property
    def smallest(self) -> float | None:
        """The least value above 0, if it is searched on a log scale."""
        low, high = self.ends
        if self.choices or low < 0:
            return None
        positive = self.spread[self.spread > 0]
        smallest, quartiles = low or positive.min(), np.quantile(positive, _QUARTERS)
        if not smallest < quartiles[1] < low + (high - low) / 3:
            return None
        places = np.log(quartiles / smallest) / np.log(high / smallest)
        return float(smallest) if (abs(places - _QUARTERS) < 0.15).all() else None

    def number(self, value: object) -> float:
        """One of its values, as it would stand in `values`."""
        if self.choices:
            return self.choices.index(str(value)) if str(value) in self.choices else np.nan
        return np.array(value, np.float64).item()

    def places(self, values: Floats) -> Floats:
        """Where values lie on its scale, from 0 to 1."""
        scaled = np.append(values, self.ends)
        if self.smallest:
            scaled = np.log(np.maximum(scaled, self.smallest / 2))
        places: Floats = (scaled[:-2] - scaled[-2]) / (scaled[-1] - scaled[-2])
        return places


def variables_of(sample: Sample, skipped: Container[str] = ()) -> list[Variable]:
    """Those that have more than one value, in the space's order."""
    spread = {name: _cells(column) for name, column in sample.spread.items() if name not in skipped}
    gates = [cells for cells in spread.values() if len(set(cells)) <= _MOST_OF_A_GATE]
    found = []
    for name, even in spread.items():
        seen = _cells(sample.table[name])
        optional = None in even and not any(_decides(g, even) for g in gates if g is not even)
        if _is_scale({*seen, *even} - {None}):
            variable = _number(name, seen, even, sample.ranges.get(name, ()))
            variable = attrs.evolve(variable, optional=optional)
        else:
            variable = _choice(name, seen, even, optional=optional)
        if len(np.unique(variable.spread[~np.isnan(variable.spread)])) > 1:
            found.append(variable)
    return found


def _cells(column: Column) -> list[object]:
    """A column's numbers and texts, with None in its gaps."""
    cells = cells_of(column)
    return [cell if isinstance(cell, (int, float, NoneType)) else str(cell) for cell in cells]


def _decides(gate: list[object], cells: list[object]) -> bool:
    """Whether one parameter's value says if another is in use."""
    return len({*zip(gate, (cell is None for cell in cells), strict=True)}) == len(set(gate))


def _is_scale(values: Set[object]) -> bool:
    """Whether they are numbers, other than a few uneven ones such as 8, 64 and 4,096."""
    if not {*map(type, values)} <= {int, float}:
        return False
    steps = np.diff(np.sort(np.array([*values], np.float64)))
    return len(values) > _MOST_LISTED or np.allclose(steps, steps[:1], atol=0)


def _choice(name: str, seen: list[object], even: list[object], *, optional: bool) -> Variable:
    """None is one of its choices if it is optional, and otherwise means that it is not in use."""
    options = {*even, *seen} if optional else {*even, *seen} - {None}
    ranked = sorted(options, key=lambda o: (o if isinstance(o, int | float) else np.inf, str(o)))
    index = {option: place for place, option in enumerate(ranked)}
    values, spread = (
        np.array([index.get(c, np.nan) for c in some], float) for some in (seen, even)
    )
    return Variable(name, values, spread, tuple(map(str, ranked)))


def _number(name: str, seen: list[object], even: list[object], bounds: Sequence[float]) -> Variable:
    values, spread = np.array(seen, np.float64), np.array(even, np.float64)
    variable = Variable(name, values, spread, bounds=bounds)
    if variable.bounded or np.isnan(spread).all():
        return variable
    # Its range is then as far afield as the run went.
    evenly = np.linspace(*variable.ends, len(spread))
    return attrs.evolve(variable, spread=np.where(np.isnan(spread), np.nan, evenly))
