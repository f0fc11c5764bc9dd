"""Which point is best, and how good it is: when to review, whom, and at what cost."""

import math

import attrs
import numpy as np

from evotell.controllers.noisy.review import Review
from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.family import size_cap
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.report import Estimate
from evotell.core.state import state
from evotell.spaces.cube import Cube

_FINALISTS = 8
_ENOUGH = 8  # fewer evaluations say too little of their own error
_RECENCY = 3  # the weight of a window in the centre grows as this power of the time, less one


@state
class Judge:
    """Keeps an estimate at all times, since a run may be looked at, or cut short, at any.

    Until noise shows, a review only repeats the best point. Times count evaluations.
    """

    domain: Domain
    noisy: bool = False
    estimate: Estimate | None = None
    due_at: int = 0
    checks: int = 0
    claimed: Score = FAILED
    """The score of the best point when it was last called to a review."""
    centres: list[Rows] = attrs.field(factory=list[Rows])
    """On numbers: the average of the better points over the later run, and in the last window."""
    centred_at: int = 0

    def follow(self, better: Rows, time: int) -> None:
        """Move the centres. Near an optimum they beat the points scattered round them."""
        if not isinstance(self.domain, Cube):
            return
        latest = better.mean(axis=0)
        centre = self.centres[0] if self.centres else latest
        centre = centre + (latest - centre) * min(1, _RECENCY * (1 - self.centred_at / time))
        self.centres = [np.where(self.domain.unordered, better[0], c) for c in (centre, latest)]
        self.centred_at = time

    def is_due(self, best: Score, time: int) -> bool:
        """Whether it is time for a review, given the best score that the search has had."""
        return time >= self.due_at and best != FAILED and (self.noisy or best != self.claimed)

    def cost(self, time: int, *, final: bool) -> int:
        """The evaluations that a review should have."""
        if not self.noisy:
            # Noise in counts can take many repeats to show. A few checks that agree rule it out.
            return max(2, _ENOUGH >> self.checks)
        wanted = min(time // (10 if final else 50), 2 * size_cap(self.domain))
        return max(100 if final else 40, wanted)

    def call(self, leaders: Population, cost: int, noise: float, time: int) -> Review:
        """Begin a review of the search's best points, the centres, and the last winner."""
        best, *others = leaders.rows[:_FINALISTS]
        rows = [best]
        if self.noisy:
            winners = [self.estimate.row] if self.estimate else []
            rows = [*map(self.domain.snap, self.centres), best, *winners, *others]
        distinct = {row.tobytes(): row for row in rows}
        self.claimed = leaders.scores.at(0)
        self.due_at = time * 3 // 2 + 200 if self.noisy else time * 21 // 20 + 40
        return Review(np.array(list(distinct.values())[:_FINALISTS]), cost, noise)

    def accept(self, estimate: Estimate, *, final: bool) -> None:
        """Take a review's outcome. Choosing between it and the last by value would bias it."""
        if estimate.score == FAILED:
            return
        self.checks += 1
        self.noisy = self.noisy or estimate.score != self.claimed or 0 < estimate.error < math.inf
        reliable = final or not self.noisy or estimate.samples >= _ENOUGH
        if reliable and not (self.estimate and _flaws(estimate) > _flaws(self.estimate)):
            self.estimate = estimate


def _flaws(estimate: Estimate) -> tuple[float, bool]:
    return estimate.score.violation, estimate.score.value == math.inf
