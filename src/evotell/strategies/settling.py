"""When a search on reals has nothing more to gain. Shifting or scaling values changes nothing."""

import math
from statistics import median_low

import attrs

from evotell.core.arrays import Ints
from evotell.core.ordering import FAILED, Score, Scores
from evotell.core.reason import Reason
from evotell.core.state import state

_NARROW = 1e-6  # shares of the variables' ranges
_POINT = 1e-14
_LEVEL = 1e-12  # a share of the first generation's spread of values
_QUIET_GENERATIONS = 4
B = dict(dev=1e-2, gap=1e-2)


@state
class Settling:
    """Watches a search's generations, in constant memory.

    It has converged when it is narrow and its values are level, when its values differ by rounding
    alone, or when it has shrunk to a point. It has stagnated when neither the best nor the middle
    value of a typical generation has improved for three periods, and for a quarter of the run.
    """

    period: int
    """Generations to a period."""
    rival: Score = FAILED
    reason: Reason | None = None
    spread: float = 0.0
    varied: bool = False
    quiet: int = 0
    recent: list[tuple[Score, Score]] = attrs.field(factory=list[tuple[Score, Score]])
    records: tuple[Score, Score] = (FAILED, FAILED)
    periods: int = 0
    idle_periods: int = 0

    def observe(self, scores: Scores, order: Ints, deviation: float) -> None:
        """Take in a generation, its ranking, and how wide the search is."""
        best = scores.at(order.item(0))
        middle = scores.at(order.item(len(order) // 2))
        gap = _gap(best, middle)
        if not self.spread and gap < math.inf:
            self.spread = gap
        rounding = 4 * math.ulp(best.value) if best.value < math.inf else 0
        tied = (
            gap <= rounding and _gap(best, scores.at(order.item(len(order) * 3 // 4))) <= rounding
        )
        self.varied = self.varied or not tied or (bool(self.recent) and best != self.recent[-1][0])
        level = deviation < _NARROW and gap <= _LEVEL * self.spread
        beaten = self.rival < best and deviation < B["dev"] and gap < B["gap"] * _gap(self.rival, best)
        self.quiet = self.quiet + 1 if tied or level or beaten else 0
        if self.quiet >= _QUIET_GENERATIONS or deviation < _POINT:
            self.reason = Reason.CONVERGED if self.varied else Reason.FLAT
        self.recent.append((best, middle))
        if len(self.recent) == self.period:
            self._close_period()

    def _close_period(self) -> None:
        best, middle = (median_low(series) for series in zip(*self.recent, strict=True))
        records = min(best, self.records[0]), min(middle, self.records[1])
        self.idle_periods = self.idle_periods + 1 if records == self.records else 0
        self.records, self.recent, self.periods = records, [], self.periods + 1
        if self.idle_periods >= max(3, self.periods // 4):
            self.reason = self.reason or Reason.STAGNATED


def _gap(better: Score, worse: Score) -> float:
    if better == worse:
        return 0.0
    return worse.value - better.value if better.violation == worse.violation else math.inf
