"""The best point and those near it, through which the model passes."""

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.ordering import Population, Scores
from evotell.core.state import state
from evotell.strategies.trust_region.model import Ellipsoid
from evotell.strategies.trust_region.steps import least_in_cube

_POINTS = 4  # for each variable, unless a quadratic needs fewer
_CLIFF = 1e4  # times the usual rise
_ROUNDING = 1e-15


@state
class Sample:
    """Points that differ only in their reals, the best first, and the model of their values."""

    reals: Mask
    model: Ellipsoid
    rows: Rows
    values: Floats

    @property
    def offsets(self) -> Floats:
        """From the best point to each of the others."""
        offsets: Floats = (self.rows[1:] - self.rows[0]).compress(self.reals, axis=1)
        return offsets

    @property
    def rises(self) -> Floats:
        """From the best value to each of the others."""
        return self.values[1:] - self.values.item(0)

    def distances(self) -> Floats:
        """From the best point to each of the others, in radii of the region."""
        places = self.offsets @ self.model.inverse
        distances: Floats = np.sqrt(np.vecdot(places, places))
        return distances

    def admits(self, scores: Scores, *, paired: bool) -> Mask:
        """Which results are neither failures nor so far above the others as to be penalties.

        Where points are in opposite pairs, a rise on both sides is a steep valley and no cliff.
        """
        rises = np.where(scores.usable, np.abs(scores.values - self.values.item(0)), 0)
        usual = self.rises.max(initial=0)
        if paired:
            usual = max(usual, rises.reshape(2, -1).min(axis=0).max())
        elif len(rises) > 1:
            usual = max(usual, np.sort(rises)[len(rises) // 3])
        ceiling = self.values.item(0) + (_CLIFF * usual or np.inf)
        admitted: Mask = scores.usable & (scores.values <= ceiling)
        return admitted

    def add(self, scored: Population) -> None:
        """Take in results, and drop the points that are farthest from the best."""
        rows = np.concatenate([self.rows, scored.rows])
        values = np.concatenate([self.values, scored.scores.values])
        if best := int(values.argmin()):
            rows[[0, best]], values[[0, best]] = rows[[best, 0]], values[[best, 0]]
        self.rows, self.values, count = rows, values, len(self.model.axes)
        if len(self.values) - 1 > (most := min(_POINTS * count, count * (count + 3) // 2 + 1)):
            kept = np.append(0, 1 + self.distances().argsort(kind="stable")[:most])
            self.rows, self.values = self.rows[kept], self.values[kept]

    def forget(self) -> None:
        """Keep only the best point."""
        self.rows, self.values = self.rows[:1], self.values[:1]

    def downhill(self, held: Mask | None = None) -> Floats:
        """The step that the model expects most of, perhaps with some variables held."""
        return self._least(self.model.slopes, self.model.curvatures, held)

    def towards(self, gap: Floats) -> Floats:
        """A long step in a direction or against it: downhill, unless a bound is in the way."""
        gap = -gap if gap @ self.model.slopes > 0 else gap
        down = self._least(-gap, 0 * gap)
        if down @ gap > 0.5:
            return down
        return max(down, self._least(gap, 0 * gap), key=lambda step: abs(step @ gap))

    def around(self, directions: Floats) -> Rows:
        """A point each way in some directions. Where a bound blocks one, both go the other way."""
        steps = np.vstack([directions, -directions])
        moved = np.linalg.norm(self.after(steps) - self.rows[0], axis=1)
        blocked = moved < 0.3 * np.linalg.norm(steps @ self.model.axes, axis=1)
        return self.after(np.where(blocked[:, None], -steps / 2, steps))

    def after(self, steps: Floats) -> Rows:
        """Where some steps lead. One that ends at a bound ends exactly there."""
        rows = self.rows[:1].repeat(len(steps), axis=0)
        rows[:, self.reals] += steps @ self.model.axes
        rows[rows < _ROUNDING], rows[rows > 1 - _ROUNDING] = 0, 1
        return rows

    def _least(self, slopes: Floats, curvatures: Floats, held: Mask | None = None) -> Floats:
        return least_in_cube(slopes, curvatures, self.rows[0][self.reals], self.model, held)
