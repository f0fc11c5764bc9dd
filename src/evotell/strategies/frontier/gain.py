"""What points add to a front, in scaled objectives.

The measure is the shifted distance of M. Li, S. Yang and X. Liu (2014): how far a point is from
being dominated. It rewards both filling a gap and moving ahead, in any number of objectives.
"""

import numpy as np

from evotell.core.arrays import Floats, Ints


def gains(places: Floats, front: Floats) -> Floats:
    """Each place's distance from what a front dominates or, below 0, how deep inside it lies."""
    if not len(front):
        return np.ones(len(places))
    found = np.sqrt(_squared_leads(places, front).min(axis=1))
    if (behind := found == 0).any():
        depths = np.full((np.count_nonzero(behind), len(front)), -np.inf)
        for own, others in zip(places[behind].T, np.ascontiguousarray(front.T), strict=True):
            np.maximum(depths, others - own[:, None], out=depths)
        found[behind] = depths.min(axis=1)
    return found


def survivors(places: Floats, count: int) -> Ints:
    """Those that are left after dropping, one by one, the place that adds least to the others."""
    leads = _squared_leads(places, places)
    # Of the dominated, the one that is worst overall goes first.
    leads = np.where(leads > 0, leads, places.min() - places.mean(axis=1)[:, None] - 1)
    np.fill_diagonal(leads, np.inf)
    kept = np.ones(len(places), np.bool_)
    for _ in range(len(places) - count):
        least = leads.min(axis=1).argmin()
        kept[least], leads[least], leads[:, least] = False, np.inf, np.inf
    return kept.nonzero()[0]


def _squared_leads(places: Floats, others: Floats) -> Floats:
    """For each pair, the squares of the place's leads, summed over the objectives."""
    total = np.zeros((len(places), len(others)))
    for own, theirs in zip(places.T, np.ascontiguousarray(others.T), strict=True):
        lead = np.maximum(theirs - own[:, None], 0)
        lead *= lead
        total += lead
    return total
