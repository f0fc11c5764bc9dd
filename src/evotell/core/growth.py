"""The volume that a front dominates, and whether that has stopped growing."""

import math

import numpy as np
lazy import moocore

from evotell.core.arrays import Floats
from evotell.core.dominance import Scale, undominated
from evotell.core.ordering import Scores
from evotell.core.state import state

CORNER = 1.1
"""Where volumes end by default, on the scale of the front."""

_SLIGHT = 1e-3  # a share of the volume, for each objective beyond the first
_WINDOW = 0.5  # a share of the evaluations before
_QUICK = 2**11  # directions


def volume(places: Floats, corner: Floats, directions: int = 2**16) -> float:
    """The hypervolume of finite rows up to a corner.

    It is exact unless that would take longer than an estimate along so many directions.
    """
    places = places[(places < corner).all(axis=1)]
    count, objectives = places.shape
    if not count:
        return 0.0
    if objectives < 5 or count ** (objectives / 2) <= 3000 * directions:
        return float(moocore.hypervolume(places, ref=corner))
    return float(moocore.hv_approx(places, ref=corner, nsamples=directions))


@state
class Growth:
    """Compares a front with what it was, each time that the run has grown by half."""

    patience: int
    """The fewest evaluations between two looks."""
    looked_at: int = 0
    front: Floats | None = None
    violation: float = math.inf
    latest: float = 1.0
    """The share of the volume that was new at the last look."""

    @property
    def stopped(self) -> bool:
        """Whether that was next to nothing."""
        return self.front is not None and self.latest <= _SLIGHT * (self.front.shape[1] - 1)

    def is_due(self, evaluations: int) -> bool:
        """Whether it is time for a look."""
        return evaluations - self.looked_at >= max(self.patience, _WINDOW * self.looked_at)

    def look(self, evaluations: int, best: Scores) -> None:
        """Take in the best results so far. Until one is feasible, a lesser violation is growth."""
        front = best.objectives[best.violations == 0]
        front, violation = front[undominated(front)], float(best.violations.min(initial=math.inf))
        before = self.front if violation >= self.violation else None
        self.latest = 1.0 if before is None else _new_share(before, front)
        self.looked_at, self.front, self.violation = evaluations, front, violation


def _new_share(before: Floats, now: Floats) -> float:
    scale, corner = Scale.of_front(np.concatenate([before, now])), np.full(now.shape[1], CORNER)
    old, new = (volume(scale(front), corner, _QUICK) for front in (before, now))
    return 1 - old / new if new else 0.0
