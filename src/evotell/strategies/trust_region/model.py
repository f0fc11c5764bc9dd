"""A quadratic through the points near a centre, in a frame whose unit ball is the trust region."""

import math

import numpy as np
lazy from scipy.linalg.lapack import dgesv, dsyev

from evotell.core.arrays import Floats
from evotell.core.state import state

_CUBIC = 1e-4  # the variance of what a quadratic misses at the region's edge
_RIDGE = 1e-13
_LEARNING = 0.1
_NEAR, _COVERED = 2.0, 0.15  # in radii, and in squared radii


@state
class Ellipsoid:
    """A trust region and the model in it, whose Hessian is diagonal along the region's axes."""

    axes: Floats
    """A row for each: from the centre to the edge."""
    inverse: Floats
    slopes: Floats
    curvatures: Floats
    unit: float = 1.0
    """The change of value in which the slopes and curvatures are counted."""

    @staticmethod
    def of(shape: Floats, radius: float) -> Ellipsoid:
        """A region like a covariance, with a level model."""
        variances, directions = np.linalg.eigh(shape / shape.max())
        lengths = radius * np.sqrt((variances / variances[-1]).clip(1e-12))
        level = np.zeros(len(shape))
        return Ellipsoid((directions * lengths).T, directions / lengths, level, level)

    @property
    def reach(self) -> float:
        """About how far it extends along any variable."""
        return float(np.abs(self.axes).max())

    def gain(self, step: Floats) -> float:
        """The fall in value that a step is expected to bring."""
        return -float(step.dot(self.slopes + self.curvatures * step / 2)) * self.unit

    def stretch(self, factors: float | Floats) -> None:
        """Lengthen each axis. The model stays the same function of the variables."""
        self.axes, self.inverse = (self.axes.T * factors).T, self.inverse / factors
        self.slopes, self.curvatures = self.slopes * factors, self.curvatures * factors**2

    def gaps(self, offsets: Floats) -> Floats:
        """Directions in which no point is about a radius from the centre, the emptiest first."""
        places = offsets @ self.inverse
        places /= np.maximum(np.vecdot(places, places) / _NEAR**2, 1)[:, None]
        cover, directions, _ = dsyev(places.T @ places)
        gaps: Floats = directions.T[cover < _COVERED]
        return gaps

    def fit(self, offsets: Floats, rises: Floats) -> bool:
        """Pass through the points with the least change of Hessian, then shape the region to it.

        A far point is met only roughly, so that it does no harm and the system is never singular.
        It says whether it could: if the numbers overflow, nothing changes.
        """
        places = offsets @ self.inverse
        squares, count = np.vecdot(places, places), len(places)
        far = np.maximum(squares, 1)  # each equation is divided by this, to keep them all near 1
        rises = rises / far
        unit = float(np.abs(rises).max()) or self.unit
        rays = places / np.sqrt(far)[:, None]
        system = np.zeros((count + len(self.axes),) * 2)
        system[:count, :count] = (rays @ rays.T) ** 2 / 2
        system[:count, count:] = places / far[:, None]
        system[count:, :count] = system[:count, count:].T
        diagonal = system.ravel()[:: len(system) + 1]
        diagonal[:count] += _CUBIC * squares * (squares / far) ** 2 + _RIDGE
        diagonal[count:] = -_RIDGE
        sides = np.zeros((len(system), 2))
        sides[:count, 0], sides[:count, 1] = rises / unit, rays**2 @ self.curvatures / 2
        solutions = dgesv(system, sides)[2]
        # Only the share of the old Hessian that the points bear out is kept, so outliers fade.
        borne, whole = (sides[:, 1] @ solutions).tolist()
        kept = min(borne / whole, self.unit / unit) if min(borne, whole) > 0 else 0
        solution = solutions[:, 0] - kept * solutions[:, 1]
        if not math.isfinite(solution.dot(solution)):
            return False
        hessian = np.diag(kept * self.curvatures) + (rays.T * solution[:count]) @ rays
        self.curvatures, turn, _ = dsyev(hessian)
        self.axes, self.inverse = turn.T @ self.axes, self.inverse @ turn
        self.slopes, self.unit = solution[count:] @ turn, unit
        self._reshape()
        return True

    def _reshape(self) -> None:
        """Go a little way towards the shape of the contours, at the same volume."""
        bends = np.abs(self.curvatures)
        # A bend that is slight beside the slope or the other bends is too uncertain to follow.
        slight = 0.1 * math.sqrt(self.slopes.dot(self.slopes)) + 1e-3 * bends.max() + 1e-100
        logs = np.log(bends + slight)
        excess = np.minimum(np.maximum(logs - logs.sum() / len(logs), -3), 3)
        self.stretch(np.exp(-_LEARNING / math.sqrt(len(logs)) * excess))
