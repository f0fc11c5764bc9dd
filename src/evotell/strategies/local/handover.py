"""The change from a free descent to one that knows of constraints or residuals."""

import math

from evotell.core.arrays import Floats, Mask
from evotell.core.details import Details
from evotell.core.ordering import Population, Score
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream
from evotell.strategies.local.constrained.search import ConstrainedSearch
from evotell.strategies.local.modelled.patience import Patience
from evotell.strategies.local.modelled.samples import Samples
from evotell.strategies.local.modelled.search import ModelSearch
from evotell.strategies.local.single import LocalSearch, quietly

_OFF_THE_EDGE = 0.1  # of the way to the middle


@state
class Handover(Search[None]):
    """Runs the local search that can use most of what the results hold.

    That is a model of each constraint and residual if they come one by one, and cutting planes if
    only a total violation does.
    """

    search: LocalSearch[None]
    reals: Mask
    rival: Score
    radius: float
    hasty: bool
    columns: int = 0
    """How many details there are. Some may appear only once a point is feasible."""
    zeros: int = 0
    """The points at which every constraint was just 0. Those that stop there hide their edges."""
    signed: bool = False
    """Whether the details have shown that they do not stop at 0."""

    def ask(self, stream: Stream, /) -> Proposal[None] | None:
        """The descent's proposal."""
        return self.search.ask(stream)

    def tell(self, scored: Scored[None], /) -> None:
        """Pass on the results, and change the search if they call for another."""
        if scored.details and self._remodel(scored, scored.details):
            return
        self.search.tell(scored)
        violations = scored.scores.violations
        if violations.item(violations.argmax()) and not isinstance(self.search, ModelSearch):
            self.notice(violations[violations > 0].min())

    def notice(self, violation: float) -> None:
        """Go on by cutting planes, if a point breaks the constraints."""
        if 0 < violation < math.inf and not isinstance(self.search, ConstrainedSearch):
            self.search = ConstrainedSearch.at(self.search.point, self.reals, self.rival)

    @quietly
    def _remodel(self, scored: Scored[None], details: Details) -> bool:
        """Change to or from a search by models, if the details call for it, and say if it did."""
        constraints = details.constraints
        self.signed = self.signed or bool(details.residuals.size or (constraints < 0).any())
        self.zeros += int((constraints == 0).all(axis=1).sum())
        if self.zeros > 1 and not self.signed:
            if modelled := isinstance(self.search, ModelSearch):
                # Its point may lie on the very edge, whose kink would spoil the first slopes.
                point = self.search.point + _OFF_THE_EDGE * self.reals * (0.5 - self.search.point)
                self.search = ConstrainedSearch.at(point, self.reals, self.rival)
                self.columns = 0
            return modelled
        if (columns := constraints.shape[1] + details.residuals.shape[1]) == self.columns:
            return False
        told = Samples.of(scored.rows[:, self.reals], scored.scores, details)
        if not told.informative()[scored.scores.best()]:
            return False
        self.columns, patience = columns, Patience(self.rival, self.hasty)
        self.search = ModelSearch.after(scored, told, self.reals, self.radius, patience)
        return True

    def population(self) -> Population:
        """The descent's point."""
        return self.search.population()

    def stop(self) -> Reason | None:
        """Why the descent has ended, if it has."""
        return self.search.stop()

    def shape(self) -> Floats | None:
        """What the descent has learnt of its basin."""
        return self.search.shape()

    def report(self) -> Report:
        """What the descent has to say."""
        return self.search.report()
