"""The scale on which gains are measured, while the front is still far from its last shape."""

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.dominance import Scale

_NARROWEST = 0.05  # an objective's share of its breadth, over the largest such share


def spreads(objectives: Floats, low: Floats) -> Floats:
    """Half of how far some results usually are from the best, as a `Scale` keeps its spans."""
    distances = np.abs(np.where(np.isfinite(objectives), objectives / 2 - low, 0))
    usual: Floats = np.median(distances, axis=0)
    return usual


def working_scale(front: Floats, recent: Floats, breadths: Floats) -> Scale:
    """That of the front or, where that is too small to have one, of the recent results.

    An objective that is easy would shrink its own span with each step, and so make its last digits
    seem worth as much as all of another. The breadths, from all over the space, keep it in check.
    """
    scale = Scale.of_front(front if len(front) else recent)
    span = scale.span
    if len(front) <= len(span) or not span.all():
        span = np.maximum(span, spreads(recent, scale.low))
    shares = np.divide(np.minimum(span, breadths), breadths, out=0 * span, where=breadths > 0)
    return Scale(scale.low, np.maximum(span, _NARROWEST * shares.max() * breadths))
