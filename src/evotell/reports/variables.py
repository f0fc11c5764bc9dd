"""A record's parameters as numbers, whatever kind of space they come from."""

from functools import cached_property
from types import NoneType

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.core.space import Column
from evotell.driver.record import Sample
from evotell.reports.sheets import cells_of

_MOST_OF_A_GATE = 50  # values, of a parameter on which the use of others depends


@attrs.frozen(eq=False)
class Variable:
    """A parameter that varies. A choice counts as its index, and NaN is a parameter not in use."""

    name: str
    values: Floats
    """In each row of the sample."""
    spread: Floats
    """At points that cover its range evenly."""
    choices: tuple[str, ...] = ()

    @cached_property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest value."""
        values = np.append(self.spread, self.values)
        return float(np.nanmin(values)), float(np.nanmax(values))

    @cached_property
    def smallest(self) -> float | None:
        """The least value above 0, if it is searched on a log scale."""
        low, high = self.ends
        if self.choices or low < 0:
            return None
        smallest, middle = self.spread[self.spread > 0].min(), np.nanmedian(self.spread)
        if not smallest < middle < low + (high - low) / 3:
            return None
        centred = abs(np.log(middle / smallest) / np.log(high / smallest) - 0.5) < 0.15
        return float(smallest) if centred else None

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


def variables_of(sample: Sample) -> list[Variable]:
    """Those that have more than one value, in the space's order."""
    spread = {name: _cells(column) for name, column in sample.spread.items()}
    gates = [cells for cells in spread.values() if len(set(cells)) <= _MOST_OF_A_GATE]
    found = []
    for name in spread:
        seen, even = _cells(sample.table[name]), spread[name]
        if None in even and not any(_decides(gate, even) for gate in gates if gate is not even):
            seen, even = [*map(str, seen)], [*map(str, even)]  # None is one of its choices
        numeric = {*map(type, seen), *map(type, even)} <= {int, float, NoneType}
        variable = (_number if numeric else _choice)(name, seen, even)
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


def _choice(name: str, seen: list[object], even: list[object]) -> Variable:
    choices = tuple(sorted({str(cell) for cell in (*even, *seen) if cell is not None}))
    index = {choice: place for place, choice in enumerate(choices)}
    places = ([np.nan if c is None else index[str(c)] for c in cells] for cells in (seen, even))
    values, spread = (np.array(some, np.float64) for some in places)
    return Variable(name, values, spread, choices)


def _number(name: str, seen: list[object], even: list[object]) -> Variable:
    variable = Variable(name, np.array(seen, np.float64), np.array(even, np.float64))
    if np.isnan(spread := variable.spread).all():
        return variable
    low, high = variable.ends
    if high - low > 1.05 * (np.nanmax(spread) - np.nanmin(spread)):
        # It has no bounds, and the run went further afield.
        return attrs.evolve(variable, spread=np.linspace(low, high, len(spread)) + 0 * spread)
    return variable
