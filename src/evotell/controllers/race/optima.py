"""Where independent runs ended, and which of them ended together."""

from operator import attrgetter

import attrs
import numpy as np

from evotell.controllers.race.basin import Basin, rounding
from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score, Scores
from evotell.core.report import AgreementRecord
from evotell.core.state import state

_OPTIMA_KEPT = 100
_VALUES_KEPT = 512
_DYING = 0.5  # of the gain before


@state
class Descent:
    """The best values of one run as they fell."""

    lane: int
    values: list[float] = attrs.field(factory=list[float])
    witness: bool = True
    """False once it has been told of others' results."""
    local: bool = False
    """Whether it now searches from a single point."""
    marks: list[float] = attrs.field(factory=list[float])
    """Its best value after each stretch of a turn's length."""

    def add(self, best: Score, turns: int) -> None:
        """Take in the run's best so far, and how many turns' worth it has had."""
        if best.usable and turns > len(self.marks):
            self.marks.append(best.value)
        if best.usable and (not self.values or best.value < self.values[-1]):
            if len(self.values) == _VALUES_KEPT:
                del self.values[1::2]
            self.values.append(best.value)

    def crawling(self, other: Score) -> bool:
        """Whether its gains neither die down, as they do before an end, nor count for much.

        The measure is its distance from another lane's result.
        """
        if len(self.marks) < 3 or not other.usable:
            return False
        first, second, third = self.marks[-3:]
        before, last = first - second, second - third
        return not 0 < last < _DYING * before and last < abs(other.value - third) / 10

    def precision(self) -> float:
        """At most how much lower a value may be, and still be that of the same optimum.

        A penalty inflates the whole fall, and noise the second half of it, so both have a say.
        """
        first, middle, last = (self.values[at] for at in (0, len(self.values) // 2, -1))
        return min(1e-9 * (first - last), 1e-3 * (middle - last), 1e300)


@state
class Optimum:
    """The best point of some runs that ended together."""

    row: Rows
    value: float
    precision: float
    runs: int = 1
    """Those that ended at its value, or in its basin."""
    lanes: list[int] = attrs.field(factory=list[int])
    """Those whose runs found it."""
    ties: int = 1
    """The runs that ended at its very value. Runs that only stall seldom do."""
    scattered: bool = False
    """Whether one of those ended at another point."""
    above: list[float] = attrs.field(factory=list[float])
    """Values that they passed on their way, the lowest first."""
    basin: Basin | None = None

    def tolerance(self) -> float:
        """How much a value may differ from its own, and be the same."""
        precision = min(self.precision, self.basin.precision) if self.basin else 0.0
        return max(precision, rounding(self.value))

    def step(self) -> float:
        """The least step up from it, as a share of the typical height: large on a staircase."""
        if len(above := self.above) < 3:
            return 1.0
        return (above[0] - self.value) / (above[len(above) // 2] - self.value)


@state
class Optima:
    """The best hundred optima, the best first."""

    domain: Domain
    found: list[Optimum] = attrs.field(factory=list[Optimum])
    runs: int = 0

    def add(self, row: Rows | None, descent: Descent, *, joined: bool = False) -> bool:
        """Count a run that has ended, and say whether it did so at the best optimum."""
        if row is None or not descent.values:
            return False
        value, found = descent.values[-1], self.found
        if not descent.witness and found and value >= self.bound().value:
            return False
        self.runs += descent.witness
        optimum = found[0] if joined else self._match(row, value)
        if optimum is None:
            found.append(optimum := Optimum(row, value, descent.precision(), runs=0, ties=0))
        elif value < optimum.value - optimum.tolerance():
            optimum.ties, optimum.scattered, optimum.basin = 0, False, None
        if value < optimum.value:
            optimum.row, optimum.value = row, value
        self._count(optimum, row, descent)
        found.sort(key=attrgetter("value"))
        del found[_OPTIMA_KEPT:]
        return optimum is found[0]

    def _match(self, row: Rows, value: float) -> Optimum | None:
        radius = self.radius()
        for old in self.found:
            if abs(value - old.value) <= old.tolerance() or self.domain.close(row, old.row, radius):
                return old
        return None

    def _count(self, optimum: Optimum, row: Rows, descent: Descent) -> None:
        optimum.lanes = sorted({*optimum.lanes, descent.lane})
        optimum.runs += descent.witness
        tie = optimum.value + optimum.tolerance()
        if descent.values[-1] <= tie:
            optimum.ties += descent.witness
            optimum.precision = max(optimum.precision, descent.precision())
            optimum.scattered |= not self.domain.close(row, optimum.row, 1e-3)
            above = sorted({*optimum.above, *(v for v in descent.values if v > tie)})
            optimum.above = above[:: 1 + len(above) // _VALUES_KEPT]

    def radius(self) -> float:
        """How near the best optimum a point must be to lie in its basin."""
        basin = self.found[0].basin if self.found else None
        return basin.radius if basin else 0.0

    def bound(self) -> Score:
        """A score that is better than this belongs to a better optimum than the first."""
        return Score(0.0, self.found[0].value - self.found[0].tolerance())

    def points(self) -> Population:
        """The optima, of which there must be one."""
        values = np.array([optimum.value for optimum in self.found])
        return Population(np.array([optimum.row for optimum in self.found]), Scores.of(values))

    def record(self) -> AgreementRecord | None:
        """The evidence so far."""
        if not self.found:
            return None
        counts = tuple(optimum.runs for optimum in self.found)
        return AgreementRecord(self.runs, self.points(), counts, self.bound())
