"""The last step before a claim of agreement: is the best value still the same?"""

import math

from evotell.core.child import Child
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.report import AgreementRecord
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream

_REPEATS = 3


@state
class Recheck(Search[None]):
    """Evaluates a point again. Under noise that nobody declared, runs agree only by luck."""

    best: Population
    tolerance: float
    reason: Reason | None = None

    @staticmethod
    def of(agreement: AgreementRecord) -> Child:
        """A check that repeats vary by much less than the distance to a better optimum."""
        best = agreement.optima[:1]
        search = Recheck(best, (best.scores.at(0).value - agreement.bound.value) / 100)
        return Child(search, "Recheck", size=_REPEATS, patience=None)

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """The point, a few times."""
        return Proposal(self.best.rows.repeat(_REPEATS, axis=0), None)

    def tell(self, scored: Scored[None], /) -> None:
        """Compare the values. A failure says nothing, so one must succeed."""
        value = self.best.scores.at(0).value
        repeats = scored.scores[~scored.scores.failed]
        tolerance = max(self.tolerance, 16 * math.ulp(value))
        same = all(abs(repeat - value) <= tolerance for repeat in repeats.values.tolist())
        confirmed = same and len(repeats) and repeats.usable.all()
        self.reason = Reason.AGREED if confirmed else Reason.UNDECIDED

    def population(self) -> Population:
        """The point."""
        return self.best

    def stop(self) -> Reason | None:
        """The verdict, once there is one."""
        return self.reason
