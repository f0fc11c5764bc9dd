"""Pareto dominance among rows of objectives. All are minimized, and none is NaN."""

import sys

import numpy as np
lazy import moocore
lazy from scipy.spatial import KDTree

from evotell.core.arrays import Floats, Ints, Mask
from evotell.core.state import state

STEEPEST = 1e3
"""The rate of exchange between scaled objectives beyond which a gain in one is not worth having."""

_FAR = 1e6  # spans


def undominated(values: Floats) -> Mask:
    """Which rows no other dominates. Of equal rows, it is the first."""
    if len(values) < 2:
        return np.ones(len(values), np.bool_)
    mask: Mask = moocore.is_nondominated(_finite(values))
    return mask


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
        body = Scale.of(values[undominated(whole.tilted(values))])
        return body if body.span[whole.span > 0].all() else whole

    @np.errstate(over="ignore", under="ignore")
    def __call__(self, values: Floats) -> Floats:
        """The scaled values, all finite."""
        places = (values / 2 - self.low) / np.where(self.span > 0, self.span, 1)
        return np.minimum(np.maximum(places, -_FAR), _FAR)

    def tilted(self, values: Floats) -> Floats:
        """The same with a little of the others in each, so that tails are dominated."""
        places = self(values)
        tilted: Floats = places + places.sum(axis=1, keepdims=True) / STEEPEST
        return tilted


def _finite(values: Floats) -> Floats:
    """Halves, with the largest in the place of infinity. They have the same order."""
    return np.minimum(values, sys.float_info.max) / 2
