"""Where independent runs ended, and which of them ended at the same value."""

import math
from operator import attrgetter

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score, Scores
from evotell.core.report import AgreementRecord
from evotell.core.state import state

_OPTIMA_KEPT = 100
_VALUES_KEPT = 512


@state
class Descent:
    """The best values of one run as they fell. They give the scale on which to judge its end."""

    lane: int
    values: list[float] = attrs.field(factory=list[float])

    def add(self, best: Score) -> None:
        """Take in the run's best so far."""
        if best.usable and (not self.values or best.value < self.values[-1]):
            if len(self.values) == _VALUES_KEPT:
                del self.values[1::2]
            self.values.append(best.value)

    def precision(self) -> float:
        """How much lower a value may be, and still be that of the same optimum.

        A penalty inflates the whole fall, and noise the second half of it, so both have a say.
        """
        first, middle, last = (self.values[at] for at in (0, len(self.values) // 2, -1))
        # Near 0, floats can show differences that are only the rounding of the point.
        rounding = max(16 * math.ulp(last), 1e-21 * (first - last))
        return min(max(min(1e-9 * (first - last), 1e-3 * (middle - last)), rounding), 1e300)

    def gradual(self, domain: Domain) -> bool:
        """Whether it closed in on its end, and did not just drop onto a plateau."""
        values = self.values
        if len(values) < 4 or domain.cardinality < math.inf:
            return len(values) >= 4
        return values[-2] - values[-1] <= 1e-2 * (values[len(values) // 2] - values[-1])


@state
class Optimum:
    """The best point of some runs that ended at one value."""

    row: Rows
    value: float
    precision: float
    runs: int = 1
    lanes: list[int] = attrs.field(factory=list[int])
    """Those whose runs found it."""


@state
class Optima:
    """The best hundred optima, the best first."""

    domain: Domain
    found: list[Optimum] = attrs.field(factory=list[Optimum])
    runs: int = 0

    def add(self, row: Rows | None, descent: Descent, *, joined: bool) -> bool:
        """Count a run that has ended, and say whether it did so at the best optimum."""
        if row is None or not descent.values:
            return False
        self.runs += 1
        optimum = self.found[0] if joined else self._match(row, descent)
        optimum.runs += joined
        optimum.lanes = sorted({*optimum.lanes, descent.lane})
        self.found.sort(key=attrgetter("value"))
        del self.found[_OPTIMA_KEPT:]
        return optimum is self.found[0]

    def _match(self, row: Rows, descent: Descent) -> Optimum:
        """The optimum that has a run's value. On a plateau, a run confirms only the same point."""
        new = Optimum(row, descent.values[-1], descent.precision())
        for old in self.found:
            gap, precision = abs(new.value - old.value), max(new.precision, old.precision)
            same_point = gap <= 1e6 * precision and self.domain.close(row, old.row, 1e-6)
            if same_point or gap <= precision:
                old.runs += same_point or descent.gradual(self.domain)
                old.precision = precision
                if new.value < old.value:
                    old.row, old.value = row, new.value
                return old
        self.found.append(new)
        return new

    def credit(self, lane: int) -> float:
        """1 for a lane that found the best optimum, plus a half for the next, and so on."""
        return sum(0.5**rank for rank, found in enumerate(self.found[:10]) if lane in found.lanes)

    def votes(self, best: Score) -> int:
        """How many runs ended at the best score that has been seen."""
        return self.found[0].runs if self.found and best >= self.bound() else 0

    def bound(self) -> Score:
        """A score that is better than this belongs to a better optimum than the first."""
        return Score(0.0, self.found[0].value - self.found[0].precision)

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
