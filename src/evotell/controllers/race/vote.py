"""Whether independent runs have agreed on the best result."""

import math

import attrs

from evotell.controllers.race.basin import Basin, Edges, Survey, fine_axes
from evotell.controllers.race.optima import Descent, Optima, Optimum
from evotell.core.arrays import Rows
from evotell.core.child import Child
from evotell.core.ordering import Population, Score
from evotell.core.state import state
from evotell.spaces.cube import Cube

_LINES = 16  # through an optimum that two runs have reached
_FINE, _COARSE = 1e-4, 3e-2  # steps up from a flat optimum, as shares of the typical height
_FULL_DESCENTS = 4


@state
class Vote:
    """Counts the ends of runs, and looks around the best of them."""

    optima: Optima
    runs: int | None
    """How many must agree, or None if nothing is to be claimed."""
    best: Score
    """Of all that has been seen, in live runs too."""
    noisy: bool
    follower: int
    """The lane that gets the credit for a point which no run found."""
    check: Child | None = None
    """A look around an optimum that is under way."""
    checked: Optimum | None = None
    dips: list[Rows] = attrs.field(factory=list[Rows])
    """Points near the best that may lie in other basins, and have yet to be followed up."""
    bordered: Optimum | None = None
    """The last flat optimum whose edges were sought."""

    @property
    def contested(self) -> bool:
        """Whether there is any sign of a second optimum."""
        found = self.optima.found
        return len(found) > 1 or any(best.basin and best.basin.rippled for best in found)

    @property
    def split(self) -> bool:
        """Whether several optima share the best value. They draw more runs than a better one."""
        found = self.optima.found
        return len(found) > 1 and found[0].scattered

    @property
    def leader(self) -> Optimum | None:
        """The optimum of the best result, if a run has ended there."""
        optima = self.optima
        return optima.found[0] if optima.found and self.best >= optima.bound() else None

    def carried(self) -> bool:
        """Whether enough runs confirm the best result.

        Values tie easily in a finite space and on plateaus, so there it takes three times as many.
        """
        if not (self.runs and (leader := self.leader)):
            return False
        if self.optima.domain.cardinality < math.inf:
            sound = len(leader.above) > 2 or not leader.scattered
            doubtful = leader.scattered or len(self.optima.found) > 1
        else:
            sound = leader.ties > 1 and not (leader.scattered and leader.step() > _COARSE)
            doubtful = leader.scattered and leader.step() > _FINE
        return sound and leader.runs >= self.runs * (3 if doubtful else 1.5 if self.split else 1)

    def challenge(self) -> float:
        """How many runs' worth of challenges the best must withstand."""
        return (self.runs or 0) * self.contested * (2 if self.split else 0.5)

    def joins(self, run: Child) -> bool:
        """Whether a run has come to the best optimum, or closed in on one that others reached."""
        domain, leader, row = self.optima.domain, self.leader, run.best_row
        if row is None or leader is None or not (radius := self.optima.radius()):
            return False
        if not domain.close(row, leader.row, radius):
            return False
        if run.best <= (0, leader.value + leader.tolerance()):
            return True
        # Runs from one point are cheap, so several go all the way, to see what the rays missed.
        if self.check or leader.ties < (2 if run.size > 1 else _FULL_DESCENTS):
            return False
        members = run.search.population()
        return domain.close(members.fittest((len(members) + 1) // 2).rows, leader.row, radius)

    def count(self, run: Child, descent: Descent, *, joined: bool) -> bool:
        """Take in a run that has ended, and say whether it did so at the best optimum."""
        found_best = self.optima.add(run.best_row, descent, joined=joined)
        self._look_around()
        return found_best

    def plain(self) -> bool:
        """Whether two runs have tied in a smooth basin, and none elsewhere at the same value."""
        best = self.optima.found[0]
        return best.ties > 1 and not (self.split or (best.basin and best.basin.rippled))

    def take_in(self, found: Population | None) -> None:
        """Count a point that no independent run found as an optimum, if it is the best."""
        if found and (score := found.scores.at(0)).usable:
            self.best = min(self.best, score)
            self.optima.add(found.rows[0], Descent(self.follower, [score.value], witness=False))

    def conclude(self, check: Child, optimum: Optimum) -> None:
        """Take in a look around an optimum."""
        self.check = self.checked = None
        if not isinstance(survey := check.search, Survey):
            self.take_in(check.champion())
        elif survey.centre.scores.at(0).value <= optimum.value + optimum.tolerance():
            optimum.basin, self.dips = survey.basin, survey.dips if survey.lines > 1 else []
        self._look_around()

    def _look_around(self) -> None:
        """Survey a best optimum that is new or newly confirmed, or seek a flat one's edges."""
        domain, found = self.optima.domain, self.optima.found
        if self.check or not found:
            return
        best = found[0]
        if not isinstance(domain, Cube) or not fine_axes(domain, best.row).any() or self.noisy:
            best.basin = Basin(precision=0.0)
        elif best.basin is None or (best.ties > 1 and best.basin.lines < _LINES):
            lines = _LINES if best.ties > 1 else 1
            self.check, self.checked = Survey.of(domain, self.optima.points()[:1], lines), best
        elif best.scattered and best is not self.bordered:
            edge = Score(0.0, best.value + best.tolerance())
            self.check, self.checked, self.bordered = Edges.of(domain, best.row, edge), best, best
