"""The vectors that an evaluation gives beside its value, and the form that they must keep."""

from collections.abc import Mapping, Sequence
from typing import Literal

import attrs
import numpy as np

from evotell.core.arrays import Floats
from evotell.core.details import Details
from evotell.core.state import state

type Kind = Literal["functions", "constraints", "residuals", "robust", "outputs", "objectives"]
"""`functions` are those of `constraints=`, and `robust` the residuals under a robust loss.

`objectives` have the signs that make lower better, and the value is the first of them.
"""

type Readings = Mapping[Kind, Reading]
"""Those of one evaluation."""

_CONSTRAINTS: tuple[Kind, ...] = ("functions", "constraints")


@state
@attrs.frozen(eq=False)
class Reading:
    """Some numbers of one kind."""

    values: Floats
    names: tuple[str, ...] = ()
    """There are none for a plain vector."""
    tolerances: tuple[float | None, ...] = ()
    """Of the equalities, and None for the others. There are none if it has no equality."""

    def sides(self) -> Floats:
        """As constraints that are at most 0 where they are met."""
        if not self.tolerances:
            return self.values
        tolerances = np.array(self.tolerances, np.float64)
        equal = ~np.isnan(tolerances)
        upper = self.values - np.where(equal, tolerances, 0)
        return np.concatenate([upper, -(self.values + tolerances)[equal]])

    def violation(self) -> float:
        """By how much the constraints are broken, in all."""
        excess = self.sides()
        return sum(excess[~(excess <= 0)].tolist(), 0.0)

    def like(self, first: Reading, kind: Kind) -> Reading:
        """In the order of the first of its kind.

        Raises:
            ValueError: If it has another length, other names or other equalities.
        """
        ordered, change = self, None
        if self.names != first.names:
            if differing := sorted(set(self.names) ^ set(first.names)):
                had = "had" if differing[0] in first.names else "lacked"
                change = f"the first {had} {differing[0]!r:.80}, unlike this one"
            else:
                places = {name: place for place, name in enumerate(self.names)}
                order = [places[name] for name in first.names]
                tolerances = tuple(self.tolerances[at] for at in order if self.tolerances)
                ordered = Reading(self.values[order], first.names, tolerances)
        elif len(self.values) != len(first.values):
            change = f"the first had {len(first.values):,}, and this one has {len(self.values):,}"
        if not change and ordered.tolerances != first.tolerances:
            change = "the first had other equalities, or other tolerances"
        if change:
            raise ValueError(f"the {kind} changed between evaluations: {change}")
        return ordered


@state
@attrs.frozen(eq=False)
class Layout:
    """The first reading of each kind in a run. An evaluation may leave out a whole kind."""

    first: Readings = attrs.field(factory=dict[Kind, Reading])

    def admit(self, readings: Readings) -> tuple[Layout, Readings]:
        """The layout with any new kinds, and the readings in its order. It raises as `like`."""
        first = self.first
        ordered = {kind: new.like(first.get(kind, new), kind) for kind, new in readings.items()}
        return self if ordered.keys() <= first.keys() else Layout({**ordered, **first}), ordered

    def details(self, told: Sequence[Readings | None]) -> Details | None:
        """What searches see of some evaluations."""
        fitted: Kind = "robust" if "robust" in self.first else "residuals"
        constraints = np.hstack([self.matrix(kind, told) for kind in _CONSTRAINTS])
        details = Details(constraints, self.matrix(fitted, told))
        return details if constraints.size or details.residuals.size else None

    def matrix(self, kind: Kind, told: Sequence[Readings | None]) -> Floats:
        """A row for each evaluation, which is NaN if that lacks the kind."""
        width = len(self.first[kind].sides()) if kind in self.first else 0
        matrix = np.full((len(told), width), np.nan)
        for row, readings in zip(matrix, told if width else (), strict=False):
            if readings and kind in readings:
                row[:] = readings[kind].sides()
        return matrix


def constraints_of(readings: Readings) -> tuple[dict[str, float], tuple[str, ...]]:
    """Each constraint's value by name, and the names of those that are broken."""
    values: dict[str, float] = {}
    broken: list[str] = []
    for reading in (readings[kind] for kind in _CONSTRAINTS if kind in readings):
        for at, value in enumerate(reading.values.tolist()):
            name = reading.names[at] if reading.names else f"g{len(values)}"
            while name in values:
                name += "'"
            values[name] = value
            tolerance = reading.tolerances[at] if reading.tolerances else None
            if value > 0 if tolerance is None else abs(value) > tolerance:
                broken.append(name)
    return values, tuple(broken)


def outputs_of(readings: Readings) -> dict[str, float]:
    """The other outputs by name."""
    outputs = readings.get("outputs")
    return dict(zip(outputs.names, outputs.values.tolist(), strict=True)) if outputs else {}
