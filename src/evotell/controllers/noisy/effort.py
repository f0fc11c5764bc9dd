"""How often to evaluate each point, so that noise does not hide the differences between them."""

import math

import attrs
import numpy as np

from evotell.controllers.noisy.means import Means, deviation
from evotell.core.arrays import Ints, Rows
from evotell.core.ordering import Population, Scores
from evotell.core.state import state

_FEWEST = 1.2  # one point in five is always repeated, to keep the measure of the noise current
_GROWTH = 1.5
_LUCK = 3  # standard errors
# From the first decile of some means to their median, in standard errors. Noise alone gives 1.28.
_HIDDEN, _CLEAR = 2, 4


@state
class Effort:
    """Compares, in each window of points, the spread among the better ones with their noise."""

    window: int
    most: float
    noise: float
    """The standard deviation of one evaluation, as last measured."""
    repeats: float = _FEWEST
    """Evaluations a point, on average."""
    fewest: float = _FEWEST
    spent: bool = False
    """Whether the most repeats have proved too few."""
    owed: float = 0.0
    seen: list[Means] = attrs.field(factory=list[Means])
    points: int = 0

    @property
    def error(self) -> float:
        """The standard error of a point's mean."""
        return self.noise / math.sqrt(self.repeats)

    def allot(self, points: int) -> Ints:
        """The evaluations of each of the next points. Fractions are carried over."""
        totals = self.owed + self.repeats * np.arange(points + 1)
        self.owed = totals.item(-1) % 1
        whole: Ints = totals.astype(np.int64)
        return whole[1:] - whole[:-1]

    def discount(self, scores: Scores) -> Scores:
        """Scores made worse by the luck that they may have had.

        Points with equal repeats keep their order. But a search that keeps its best is no longer
        blocked by a lucky one from the time of fewer repeats.
        """
        return Scores(scores.keys + complex(0, _LUCK * self.error))

    def redouble(self) -> None:
        """Double the repeats for good."""
        self._grow(2)
        self.fewest = min(2 * self.fewest, self.most)

    def observe(self, means: Means) -> Rows | None:
        """Take in some points. At the end of a window, adapt, and give its better half in order."""
        self.seen.append(means)
        self.points += len(means)
        if self.points < self.window:
            return None
        seen, self.seen, self.points = self.seen, [], 0
        pool = Population.join(*seen)
        better = pool.scores.order()[: pool.scores.usable.sum() // 2]
        if len(better) < 2:
            return None
        counts = np.concatenate([means.counts for means in seen])
        squares = np.concatenate([means.squares for means in seen])
        if (noise := deviation(counts[better], squares[better])) < math.inf:
            self.noise = noise
        gap = pool.scores.at(better[-1]).value - pool.scores.at(better[len(better) // 5]).value
        if gap < _HIDDEN * self.error:
            self._grow(_GROWTH)
        elif gap > _CLEAR * self.error:
            self.repeats = max(self.fewest, self.repeats / _GROWTH)
        return pool.rows[better]

    def _grow(self, factor: float) -> None:
        self.spent = self.repeats == self.most
        self.repeats = min(factor * self.repeats, self.most)
