"""When a search on numbers has nothing more to gain. Shifting or scaling values changes nothing."""

import math
from statistics import median_low

import attrs

from evotell.core.arrays import Ints
from evotell.core.ordering import FAILED, Score, Scores
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.strategies.shared.arithmetic import rounding

NARROW = 1e-6  # shares of the variables' ranges
_ONE_BASIN = 0.02
_POINT = 1e-13
_LEVEL = 32  # times the rounding
_HOPELESS = 0.05  # a share of the rival's lead
_QUIET_GENERATIONS = 4


@state
class Settling:
    """Watches a search's generations, in constant memory.

    It has converged when its values differ by rounding alone, when it has shrunk to a point, or
    when it is in one basin and far behind its rival. How far it fell says nothing, since bounds may
    be a million times too wide. It has stagnated when neither the best nor the middle value of a
    typical generation has improved for three periods, and for a quarter of the run.
    """

    period: int
    """Generations to a period."""
    rival: Score = FAILED
    patience: int = 0
    """Generations without an improvement before it may converge. Among integers or choices,
    members tie long before every neighbouring cell has been tried."""
    reason: Reason | None = None
    varied: bool = False
    best: Score = FAILED
    idle: int = 0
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
        blur = rounding(best.value) if best.value < math.inf else 0
        tied = gap <= blur and _gap(best, scores.at(order.item(len(order) * 3 // 4))) <= blur
        self.varied = self.varied or not tied or (bool(self.recent) and best != self.recent[-1][0])
        self.best, self.idle = (best, 0) if best < self.best else (self.best, self.idle + 1)
        level = deviation < NARROW and gap <= _LEVEL * blur
        beaten = (
            deviation < _ONE_BASIN
            and self.rival < best
            and gap < _HOPELESS * _gap(self.rival, best)
        )
        self.quiet = self.quiet + 1 if tied or level or beaten else 0
        if (self.quiet >= _QUIET_GENERATIONS or deviation < _POINT) and self.idle >= self.patience:
            self.reason = Reason.CONVERGED if self.varied else Reason.FLAT
        self.recent.append((best, middle))
        if len(self.recent) == self.period:
            self._close_period()

    def _close_period(self) -> None:
        best, middle = (median_low(series) for series in zip(*self.recent, strict=True))
        records = min(best, self.records[0]), min(middle, self.records[1])
        self.idle_periods = self.idle_periods + 1 if records == self.records else 0
        self.records, self.recent, self.periods = records, [], self.periods + 1
        if self.idle_periods >= max(3, self.periods // 4) and self.idle >= self.patience:
            self.reason = self.reason or Reason.STAGNATED


def _gap(better: Score, worse: Score) -> float:
    if better == worse:
        return 0.0
    return worse.value - better.value if better.violation == worse.violation else math.inf
