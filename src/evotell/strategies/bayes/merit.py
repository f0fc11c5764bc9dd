"""What a point is worth: its expected improvement, times its chance of a usable result."""

import math

import attrs
import numpy as np
lazy from scipy.special import erfcx, log_ndtr

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.ordering import Population, Scores
from evotell.core.state import state
from evotell.strategies.bayes.process import Kernel, Process, whitener_at
from evotell.strategies.bayes.warp import warped

_CURIOSITY = 0.6  # a factor on deviations, since a short run cannot look into every doubt
_CAUTION = 3  # a power of the chance, or the low values beyond a constraint would keep luring it
_LONGEST_WAIT = 10  # results between fits


@attrs.frozen(eq=False)
class Merit:
    """The logarithm of the worth of points."""

    heights: Process
    best: float
    """The height to beat."""
    success: Process | None
    """Above 0 where results are usable. There is none if all were."""

    def __call__(self, rows: Rows) -> Floats:
        """The merit of each point."""
        means, deviations = self.heights.predict(rows)
        merits = log_improvement(self.best - means, _CURIOSITY * deviations)
        if self.success:
            means, deviations = self.success.predict(rows)
            noise = self.success.amplitude * math.sqrt(self.success.kernel.noise)
            merits += _CAUTION * log_ndtr(means / np.hypot(deviations, noise))
        return merits


@state
class Belief:
    """The kernels of the heights and of success, which are fitted only now and then."""

    heights: Kernel
    success: Kernel
    due: int = 0

    def merit(self, near: Population, out: Rows, told: int) -> Merit:
        """The merit, given the results near the best, which is first, and the points still out.

        Those count as having turned out as expected, and so do those that gave no height.
        """
        heights, usable = _heights(near.scores)
        finite, labels = np.isfinite(heights), np.where(usable, 1.0, -1.0)
        rows = near.rows[finite]
        values = warped(heights[finite], whitener_at(self.heights, rows))
        if told >= self.due:
            self.due = told + 1 + min(told // 6, _LONGEST_WAIT)
            self.heights = self.heights.fitted(rows, values)
            if not usable.all():
                self.success = self.success.fitted(near.rows, labels)
        process = Process.given(self.heights, np.vstack([rows, near.rows[~finite], out]), values)
        success = None if usable.all() else Process.given(self.success, near.rows, labels)
        return Merit(process, process.predict(np.vstack([near.rows[0], out]))[0].min(), success)


def log_improvement(gains: Floats, deviations: Floats) -> Floats:
    """The logarithm of a normal gain's expected part above 0, even where that would underflow."""
    z = np.minimum(np.maximum(gains / deviations, -1e4), 25)
    tail = 1 / math.sqrt(2 * math.pi) + z / 2 * erfcx(-z / math.sqrt(2))
    logs: Floats = np.log(np.maximum(deviations, gains / 25) * tail) - z * z / 2
    return logs


def _heights(scores: Scores) -> tuple[Floats, Mask]:
    """What is to be lowered, and which results serve. Until one does, it is the violation."""
    if scores.usable.any():
        return scores.values, scores.usable
    return scores.violations, ~scores.failed
