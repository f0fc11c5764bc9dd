"""A cheap guess at which of several trials is the best: a kernel regression on ranks."""

import math

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.strategies.shared.arithmetic import squared_distances

_SHARPNESS = 0.4  # over the points' typical distance from their mean
_NUGGET = 1e-3


@state
class Screen:
    """Interpolates the ranks of some results. Lower is better."""

    centre: Floats
    factors: Floats
    points: Floats
    weights: Floats

    @staticmethod
    def fit(data: Population) -> Screen:
        """The regression, with each variable scaled by its spread."""
        centre = data.rows.mean(axis=0)
        offsets = data.rows - centre
        spreads = np.sqrt(np.vecdot(offsets, offsets, axis=0) / len(data))
        factors = _SHARPNESS / math.sqrt(len(centre)) / (spreads + 0.1 * spreads.mean() + 1e-14)
        points = offsets * factors
        gram = _matern(points, points)
        gram.flat[:: len(data) + 1] += _NUGGET
        weights = np.linalg.solve(gram, data.scores.ranks() - (len(data) - 1) / 2)
        return Screen(centre, factors, points, np.asarray(weights, np.float64))

    def __call__(self, rows: Rows) -> Floats:
        """The guesses for some points."""
        guesses: Floats = _matern((rows - self.centre) * self.factors, self.points) @ self.weights
        return guesses


def _matern(first: Floats, second: Floats) -> Floats:
    distances = np.sqrt(squared_distances(first, second))
    kernel: Floats = (1 + distances) * np.exp(-distances)
    return kernel
