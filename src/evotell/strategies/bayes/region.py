"""The box around the best point, and the search for the point of most merit in it."""

import math
from collections.abc import Callable

import attrs
import numpy as np
lazy from scipy.optimize import fmin_l_bfgs_b

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube, cell_widths

_SAMPLES = 100
_SPREADS = (1.0, 0.3)  # of each round of samples, as shares of the reach
_SHORTEST = 0.03  # step, as a share of the spread
_CLIMB_STEPS = 5
_DIFFERENCE = 1e-4  # a share of the reach

type Worth = Callable[[Rows], Floats]


@attrs.frozen(eq=False)
class Region:
    """A box that holds every choice, and at least the next integer each way."""

    domain: Cube
    centre: Rows
    reach: Floats
    low: Floats
    high: Floats

    @staticmethod
    def around(domain: Cube, centre: Rows, radius: float, lengths: Floats, held: Mask) -> Region:
        """The box whose sides are in the ratio of some length scales. Some axes are held."""
        cells = cell_widths(domain.levels)
        reach = (radius * lengths / np.exp(np.log(lengths).mean())).clip(cells, 1)
        reach[domain.unordered] = 1
        reach[held] = 0
        low, high = np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)
        return Region(domain, centre, reach, low, high)

    def best(self, merit: Worth, taken: Rows, stream: Stream) -> Rows:
        """A point of high merit that is not taken, or else a random one from the whole cube."""
        point, seen = self.centre, set(map(bytes, taken))
        for spread in _SPREADS:
            rows = self._near(point, spread, stream)
            order = (-merit(rows)).argsort(kind="stable")
            point = next((rows[i] for i in order if bytes(rows[i]) not in seen), point)
        if bytes(point) in seen:
            return self.domain.sample(1, stream).ravel()
        top = self._climb(merit, point) if self.domain.reals(point).any() else point
        return point if bytes(top) in seen else top

    def _near(self, point: Rows, spread: float, stream: Stream) -> Rows:
        """The point and others at all distances, some of which leap along an axis or two."""
        unordered, shape = self.domain.unordered, (_SAMPLES, self.domain.width)
        lengths = spread * _SHORTEST ** stream.uniform((_SAMPLES, 1)) ** 2
        chances, choices = stream.uniform((2, *shape))
        lengths = np.where(chances < 0.5 / shape[1], 1, lengths)
        moved = (point + lengths * self.reach * stream.normal(shape)).clip(self.low, self.high)
        switched = chances < 0.5 * spread / math.sqrt(unordered.sum() or 1)
        switched &= self.reach > 0
        rows = self.domain.snap(np.where(unordered, np.where(switched, choices, point), moved))
        if self.domain.conditions:  # nothing is known of an axis that comes into use
            rows = self.domain.canonical(np.where(self.domain.active(point), rows, choices))
        rows[0] = point
        return rows

    def _climb(self, merit: Worth, point: Rows) -> Rows:
        """Move the reals uphill. Sampling alone is too coarse for more than a few of them."""
        reals = self.domain.reals(point)
        axes = np.diag(self.reach)[reals]
        probes = point + _DIFFERENCE * np.vstack([np.zeros(len(point)), axes])

        def loss(step: Floats) -> tuple[float, Floats]:
            losses = -merit(probes + step @ axes)
            return losses[0], (losses[1:] - losses[0]) / _DIFFERENCE

        ends = (np.array([self.low, self.high]) - point)[:, reals] / self.reach[reals]
        start, bounds = np.zeros(len(axes)), ends.T.tolist()
        step, _, _ = fmin_l_bfgs_b(loss, start, bounds=bounds, maxfun=_CLIMB_STEPS, factr=1e12)
        return self.domain.snap(point + step @ axes)
