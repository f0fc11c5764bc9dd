"""A global search along one axis: Brent-STEP (P. Baudiš and P. Pošík, 2015)."""

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.state import state

_GOLDEN = 0.382
# Shares of the typical height:
_WORTH_REFINING = 1e-14
_WORTH_EXPLORING = 1e-2


@state
class Axis:
    """The values seen along a line through the best point, as heights above that point."""

    levels: int
    """How many cells it has, or 0 if it is real."""
    places: Floats
    heights: Floats
    idle: int = 0
    """Fruitless probes since the last one that found a lower basin."""

    def add(self, place: float, height: float) -> None:
        """Take in a probe."""
        at, lowest = int(self.places.searchsorted(place)), self.heights.argmin()
        if height >= 0:
            self.idle += 1
        elif at not in (lowest, lowest + 1):
            self.idle = 0
        self.places = np.concatenate([self.places[:at], [place], self.places[at:]])
        self.heights = np.concatenate([self.heights[:at], [height], self.heights[at:]])
        if height < 0:
            self.heights -= height

    def next_place(self, rounding: float) -> float | None:
        """The most promising place that has not been probed, if any is left."""
        places, edge = self.places, self._snap(0.0)
        if places[0] > 2 * edge:
            return edge
        if places[-1] < 1 - 2 * edge:
            return self._snap(1 - edge)
        finite = np.sort(self.heights[self.heights < np.inf])
        # Heights are scaled to the typical one, and failures stand above all others.
        typical = max(finite.item(len(finite) // 2), 1e-12 * finite.item(-1)) or 1.0
        heights = np.minimum(self.heights, max(finite.item(-1), typical)) / typical
        place = self._refine(heights, max(rounding / typical, _WORTH_REFINING))
        if place is not None and np.abs(places - place).min() > max(edge, 1e-12):
            return place
        # Halve the interval in which the gentlest parabola would reach a new best.
        widths, roots = np.diff(places), np.sqrt(heights + _WORTH_EXPLORING)
        ease = widths / (roots[:-1] + roots[1:]) * (widths > 3 * edge)
        best = ease.argmax()
        return self._snap(places[best] + widths[best] / 2) if ease[best] else None

    def _refine(self, heights: Floats, worth: float) -> float | None:
        """A step of Brent's method, in the dip whose parabola promises the most."""
        places = self.places
        widths = np.diff(places)
        secants = np.diff(heights) / widths
        # The parabola through each three neighbours, listed by the first of them.
        curvatures = np.diff(secants) / (widths[:-1] + widths[1:])
        convex = np.maximum(curvatures, 1e-100)
        shifts = -(widths[:-1] + secants[:-1] / convex) / 2
        dips = np.flatnonzero((secants[:-1] < 0) & (secants[1:] >= 0))
        floors = heights[dips + 1] - curvatures[dips] * shifts[dips] ** 2
        if not len(dips) or floors.min() > -worth:
            return None
        dip = dips.item(floors.argmin())
        # A far end makes the steps creep, so the three closest points set the parabola.
        near = range(max(0, dip - 1), min(len(shifts), dip + 2))
        closest = min(near, key=lambda first: places[first + 2] - places[first])
        place = places[closest + 1] + shifts[closest]
        left, middle, right = places[dip : dip + 3]
        if not left < place < right:
            place = middle + _GOLDEN * max(left - middle, right - middle, key=abs)
        return self._snap(place)

    def _snap(self, place: float) -> float:
        return (int(place * self.levels) + 0.5) / self.levels if self.levels else float(place)
