"""A record's parameters as numbers, whatever kind of space they come from."""

from collections.abc import Iterable
from functools import cached_property

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.core.space import Column
from evotell.driver.record import Sample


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
        return float(np.nanmin(self.spread)), float(np.nanmax(self.spread))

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
    found = (_variable(name, sample.table[name], even) for name, even in sample.spread.items())
    return [variable for variable in found if variable]


def _variable(name: str, seen: Column, even: Column) -> Variable | None:
    if not (_numeric(seen) and _numeric(even)):
        choices = tuple(sorted({*map(str, even), *map(str, seen)}))
        index = {choice: float(place) for place, choice in enumerate(choices)}
        values, spread = (np.array([index[str(cell)] for cell in c]) for c in (seen, even))
        return Variable(name, values, spread, choices) if len(choices) > 1 else None
    values, spread = np.array(seen, np.float64), np.array(even, np.float64)
    spread[np.isinf(spread)] = np.nan
    low, high = _ends(spread)
    least, most = _ends(np.append(values, spread))
    if not least < most:
        return None
    if most - least > 1.05 * (high - low):  # it has no bounds, and the run went further afield
        spread = np.linspace(least, most, len(spread))
    return Variable(name, values, spread)


def _numeric(column: Column) -> bool:
    if isinstance(column, np.ndarray):
        return column.dtype != np.bool_
    cells: Iterable[object] = column
    return all(cell is None or type(cell) in (int, float) for cell in cells)


def _ends(values: Floats) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    return known.min(initial=np.inf), known.max(initial=-np.inf)
