"""The change from a free descent to one along constraints."""

import math

from evotell.core.arrays import Floats, Mask
from evotell.core.ordering import Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream
from evotell.strategies.local.constrained.search import ConstrainedSearch
from evotell.strategies.local.single import LocalSearch


@state
class Handover(Search[None]):
    """Runs a local search until a point breaks a constraint, and goes on from where that stood."""

    search: LocalSearch[None]
    reals: Mask
    rival: Score

    def __attrs_post_init__(self) -> None:
        self._notice(self.search.score.violation)

    def ask(self, stream: Stream, /) -> Proposal[None] | None:
        """The descent's proposal."""
        return self.search.ask(stream)

    def tell(self, scored: Scored[None], /) -> None:
        """Pass on the results."""
        self.search.tell(scored)
        violations = scored.scores.violations
        if violations.item(violations.argmax()):
            self._notice(violations[violations > 0].min())

    def _notice(self, violation: float) -> None:
        if 0 < violation < math.inf and not isinstance(self.search, ConstrainedSearch):
            self.search = ConstrainedSearch.at(self.search.point, self.reals, self.rival)

    def population(self) -> Population:
        """The descent's point."""
        return self.search.population()

    def stop(self) -> Reason | None:
        """Why the descent has ended, if it has."""
        return self.search.stop()

    def shape(self) -> Floats | None:
        """What the descent has learnt of its basin."""
        return self.search.shape()
