"""How far to go in a direction of descent."""

import math
from bisect import insort

from evotell.core.state import state

W=[0.02]
_TRIALS = 10
_RETREATS = 4
_WORTH_A_TRIAL = 0.05  # a share of the gain so far


@state
class LineSearch:
    """Fits parabolas to the trials, until another would add little.

    A gradient costs n evaluations and a trial costs one, so it is more exact than is usual.
    """

    slope: float
    trials: list[tuple[float, float]]
    """(length, change of value), by length. The first is (0, 0)."""

    def add(self, length: float, change: float) -> None:
        """Take in a trial. Its change is infinite if it failed."""
        insort(self.trials, (length, change))

    def best(self) -> tuple[float, float]:
        """The best trial, the shortest among ties."""
        return min(self.trials, key=lambda trial: trial[1])

    def next_length(self) -> float | None:
        """The length to try next, if any."""
        trials = self.trials
        length, change = self.best()
        at = trials.index((length, change))
        if len(trials) > (_TRIALS if at else _RETREATS):
            return None
        if at == 0:
            shortest = trials[1][0]
            return min(max(self._vertex(0)[0], shortest / 20), shortest / 2)
        vertex, curvature = self._vertex(at)
        left = trials[at - 1][0]
        right = trials[at + 1][0] if at + 1 < len(trials) else 10 * length
        if curvature <= 0:
            return 4 * length if at + 1 == len(trials) else None
        if curvature == math.inf or curvature * (vertex - length) ** 2 < -W[0] * change:
            return None
        return min(max(vertex, left + (length - left) / 10), right - (right - length) / 10)

    def _vertex(self, at: int) -> tuple[float, float]:
        """The lowest point and the leading coefficient of the parabola around a trial."""
        if at == 0 or len(self.trials) == 2:
            length, change = self.trials[1]
            middle, slope, curvature = 0.0, self.slope, (change / length - self.slope) / length
        else:
            (a, fa), (b, fb), (c, fc) = self.trials[at - 1 : at + 2] if at + 1 < len(self.trials) else self.trials[-3:]
            middle, slope = (a + b) / 2, (fb - fa) / (b - a)
            curvature = ((fc - fb) / (c - b) - slope) / (c - a)
        return (middle - slope / (2 * curvature) if curvature > 0 else math.inf), curvature
