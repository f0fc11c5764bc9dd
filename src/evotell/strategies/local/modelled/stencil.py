"""Central differences at the end of a fit, from which its uncertainties follow."""

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.report import Slopes
from evotell.core.state import state

_FIRST, _GROWTH, _LAST = 1e-5, 10, 0.02  # shares of the ranges
_ACCURATE = 2e-3  # the error, over the least singular value


@state
class Stencil:
    """Measures a Jacobian, over a longer way each time while rounding or noise blurs it."""

    row: Rows
    axes: Mask
    length: float = _FIRST
    slopes: Slopes | None = None
    """The best so far."""

    def rows(self) -> Rows:
        """A pair of points along each axis, and one along them all that shows the error."""
        moves = self.length * np.eye(len(self.row))[self.axes]
        moves = np.vstack([moves, self._check() @ moves])
        centre = np.where(self.axes, self.row.clip(self.length, 1 - self.length), self.row)
        return np.vstack([centre + moves, centre - moves]).clip(0, 1)

    def take(self, residuals: Floats) -> bool:
        """Take in the results, NaN where there is none, and say whether it needs more."""
        differences = np.subtract(*np.split(residuals, 2)) / (2 * self.length)
        sound = np.isfinite(differences).all(axis=1)
        if not sound.all():
            if self.slopes or sound[:-1].all():
                return False
            self.axes = self.axes.copy()
            self.axes[self.axes] = sound[:-1]
            return bool(self.axes.any())
        check, jacobian = self._check(), differences[:-1].T
        miss = np.linalg.norm(differences[-1] - jacobian @ check)
        error = float(miss / np.hypot(1, np.linalg.norm(check)))
        factor = np.linalg.qr(jacobian, mode="r")
        if not (np.isfinite(factor).all() and np.isfinite(error)):
            return False
        if self.slopes and 0 < self.slopes.error < error:
            return False
        self.slopes = Slopes(self.row, self.axes, factor, error)
        self.length *= _GROWTH
        return self.length < _LAST and error >= _ACCURATE * np.linalg.svdvals(factor)[-1]

    def _check(self) -> Floats:
        return np.linspace(0.6, 1, np.count_nonzero(self.axes))
