"""How far to go in a direction of descent."""

import math
from bisect import insort
from operator import itemgetter

from evotell.core.state import state

_TRIALS = 10
_RETREATS = 4
_WORTH_A_TRIAL = 0.02  # a share of the gain so far


@state
class LineSearch:
    """Fits parabolas to the trials, until another would add little.

    A gradient costs n evaluations and a trial costs one, so it is more exact than is usual.
    """

    slope: float
    trials: list[tuple[float, float]]
    """(length, value), by length. The first has the length 0."""
    length: float
    """Of the next trial."""

    def advance(self, value: float) -> bool:
        """Take in the trial's value, infinite if it failed, and say whether to try again."""
        insort(self.trials, (self.length, value))
        self.length = self._next_length()
        return all(self.length != tried for tried, _ in self.trials) and self.length > 0

    def best(self) -> tuple[float, float]:
        """The best trial, the shortest among ties."""
        return min(self.trials, key=itemgetter(1))

    def _next_length(self) -> float:
        trials = self.trials
        length, value = self.best()
        at = trials.index((length, value))
        if len(trials) > (_TRIALS if at else _RETREATS):
            return 0
        vertex, curvature = self._parabola(at)
        if at == 0:
            return min(max(vertex, trials[1][0] / 20), trials[1][0] / 2)
        last = at + 1 == len(trials)
        if curvature <= 0:
            return 4 * length if last else 0
        promise = curvature * (vertex - length) * (vertex - length)
        if not _WORTH_A_TRIAL * (trials[0][1] - value) <= promise < math.inf:
            return 0
        left, right = trials[at - 1][0], 10 * length if last else trials[at + 1][0]
        return min(max(vertex, left + (length - left) / 10), right - (right - length) / 10)

    def _parabola(self, at: int) -> tuple[float, float]:
        """The lowest point and the leading coefficient of the parabola around a trial."""
        if at == 0 or len(self.trials) == 2:
            (_, fa), (b, fb) = self.trials[:2]
            middle, slope, curvature = 0.0, self.slope, ((fb - fa) / b - self.slope) / b
        else:
            (a, fa), (b, fb), (c, fc) = self.trials[: at + 2][-3:]
            middle, slope = (a + b) / 2, (fb - fa) / (b - a)
            curvature = ((fc - fb) / (c - b) - slope) / (c - a)
        return (middle - slope / (2 * curvature) if curvature > 0 else math.inf), curvature
