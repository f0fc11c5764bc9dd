"""Pareto dominance among rows of objectives. All are minimized, and none is NaN."""

import sys

import attrs
import numpy as np
lazy import moocore
lazy from scipy.spatial import KDTree

from evotell.core.arrays import Floats, Ints, Mask
from evotell.core.state import state

_STEEPEST = 1e3  # the rate of exchange between scaled objectives at which a front's tail begins
_FAR = 1e6  # spans


def undominated(values: Floats) -> Mask:
    """Which rows no other dominates. Of equal rows, it is the first."""
    if len(values) < 2:
        return np.ones(len(values), np.bool_)
    return moocore.is_nondominated(_finite(values))


def layers(values: Floats) -> Ints:
    """For each row, how many fronts must be peeled off before it is on one."""
    return np.asarray(moocore.pareto_rank(_finite(values)), np.int64)


def crowding(values: Floats, layer: Ints) -> Floats:
    """Deb's distance: the sides of the box between each row's neighbours in its layer, summed."""
    distances = np.zeros(len(values))
    sizes = np.bincount(layer)
    lasts = sizes.cumsum() - 1
    firsts = lasts - sizes + 1
    for column in _finite(values).T:
        order = np.lexsort((column, layer))
        line = column[order]
        spans = (line[lasts] - line[firsts]).repeat(sizes)
        sides = np.empty(len(line))
        sides[1:-1] = line[2:] - line[:-2]
        sides[firsts] = sides[lasts] = np.inf
        distances[order] += np.divide(sides, spans, out=np.zeros(len(line)), where=spans > 0)
    return distances


def evenly(values: Floats, count: int) -> Ints:
    """The indices of at most `count` rows: the best in each objective, and the rest spread out.

    Of rows that are closest together the later goes, in rounds that each take no two neighbours.
    """
    kept = np.arange(len(values))
    places, ends = Scale.of(values)(values), values.argmin(axis=0) if len(values) else kept
    while (excess := len(kept) - max(count, len(ends))) > 0:
        distances, pairs = KDTree(places[kept]).query(places[kept], 2, eps=1)
        own = np.arange(len(kept))
        nearest = np.where(pairs[:, 1] == own, pairs[:, 0], pairs[:, 1])
        gaps = np.where(np.isin(kept, ends), np.inf, distances[:, 1])
        order = np.lexsort((-own, gaps))
        turns = order.argsort()
        candidates = order[: min(2 * excess, len(kept) // 2)]
        # A row waits for the next round if its neighbour's turn comes first.
        free = turns[candidates] < turns[nearest[candidates]]
        kept = np.delete(kept, candidates[free][:excess])
    return kept


@state
@attrs.frozen(eq=False)
class Scale:
    """Puts each objective's best value at 0 and its worst at 1, so that units never matter."""

    low: Floats
    span: Floats
    """Both are halved, so that no difference overflows. A constant objective has no span."""

    @staticmethod
    def of(values: Floats) -> Scale:
        """The scale of the finite values."""
        finite = np.isfinite(values)
        some = finite.any(axis=0)
        low = np.where(some, values.min(axis=0, initial=np.inf, where=finite), 0) / 2
        high = np.where(some, values.max(axis=0, initial=-np.inf, where=finite), 0) / 2
        return Scale(low, high - low)

    @staticmethod
    def of_front(values: Floats) -> Scale:
        """The scale of a front without its tails, which give up much to gain next to nothing."""
        whole = Scale.of(values)
        if len(values) < 3:
            return whole
        # Tails are judged on the scale of the bulk, which they do not stretch themselves.
        bulk = Scale.of(np.sort(values, axis=0)[: 3 * len(values) // 4])
        bulk = Scale(whole.low, np.where(bulk.span > 0, bulk.span, whole.span))
        body = Scale.of(values[undominated(bulk.tilted(values))])
        return body if body.span[whole.span > 0].all() else whole

    @np.errstate(over="ignore", under="ignore")
    def __call__(self, values: Floats) -> Floats:
        """The scaled values, all finite."""
        places = (values / 2 - self.low) / np.where(self.span > 0, self.span, 1)
        return np.minimum(np.maximum(places, -_FAR), _FAR)

    def tilted(self, values: Floats) -> Floats:
        """The scaled values, tilted."""
        return tilt(self(values))


def tilt(places: Floats) -> Floats:
    """Scaled values with a little of the others in each, so that tails are dominated."""
    tilted: Floats = places + places.sum(axis=1, keepdims=True) / _STEEPEST
    return tilted


def _finite(values: Floats) -> Floats:
    """Halves, with the largest in the place of infinity. They have the same order."""
    return np.minimum(values, sys.float_info.max) / 2
