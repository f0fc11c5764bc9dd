"""What a search says about its own work. The driver turns it into the user's terms."""

import attrs

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.ordering import Population, Score
from evotell.core.state import state


@state
@attrs.frozen
class RunRecord:
    """One run under a controller, its times counted in the controller's evaluations."""

    strategy: str
    size: int
    started: int
    evaluations: int
    ended: int
    best: Score
    outcome: str
    runs: tuple[RunRecord, ...]


@state
@attrs.frozen(eq=False)
class CoalescenceRecord:
    """How coupled replicas merged: (steps, distinct replicas) at each change, and the end."""

    distinct: tuple[tuple[int, int], ...]
    time: int | None
    population: Population | None


@state
@attrs.frozen(eq=False)
class AgreementRecord:
    """The optima that independent runs ended at, the best first, and how often at each.

    A score better than `bound` would be a better optimum than the first.
    """

    runs: int
    optima: Population
    counts: tuple[int, ...]
    bound: Score


@state
@attrs.frozen(eq=False)
class Estimate:
    """Under noise: the point believed best, its mean score and that mean's standard error."""

    row: Rows
    score: Score
    error: float
    samples: int


@state
@attrs.frozen(eq=False)
class Slopes:
    """How the residuals of a fit change with the reals, at a point where a descent ended."""

    row: Rows
    measured: Mask
    """The axes along which both sides could be evaluated."""
    factor: Floats
    """R of the Jacobian's QR decomposition, which has a column for each of those."""
    error: float
    """Roughly, the length of the error in a column of the Jacobian."""


@state
@attrs.frozen(eq=False)
class Report:
    """Everything that a search has to say. Most say nothing."""

    runs: tuple[RunRecord, ...] = ()
    coalescence: CoalescenceRecord | None = None
    agreement: AgreementRecord | None = None
    estimate: Estimate | None = None
    slopes: Slopes | None = None

    def followed_by(self, later: Report) -> Report:
        """The runs of both, and of the rest whatever was said last."""
        return Report(
            self.runs + later.runs,
            later.coalescence or self.coalescence,
            later.agreement or self.agreement,
            later.estimate or self.estimate,
            later.slopes or self.slopes,
        )
