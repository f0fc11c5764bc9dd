"""Integers and choices for CMA-ES, with a margin so that neither ever freezes.

An integer is a rounded real whose deviation has a floor (Marty, Hansen, Auger and others, 2024).
A choice has probabilities of its own, beside the normal distribution (Hamano and others, 2024).
"""

import math
from statistics import NormalDist

import numpy as np

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.cma.bounds import fold, unfold
from evotell.strategies.cma.distribution import Distribution
from evotell.strategies.settling import NARROW

C = dict(stay=0.73, rate=0.3, centre=1)


@state
class Cells:
    """Turns the normal distribution's points into rows of a cube that has cells."""

    domain: Cube
    ordered: Ints
    """The axes of the normal distribution. If all are choices, it has one that nothing uses."""
    widths: Floats
    """Of a cell on each of those, or 0 for a real."""
    floors: Floats
    choices: Ints
    odds: list[Floats]
    """For each choice, the probabilities of its values."""
    margin: float  # α
    """The least chance that a variable leaves its usual cell."""

    @staticmethod
    def of(domain: Cube, start: Rows | None) -> "Cells":
        """Begin with no preference, or with one for the choices of a row."""
        ordered = np.flatnonzero(~domain.unordered) if not domain.unordered.all() else np.arange(1)
        levels, choices = domain.levels[ordered], np.flatnonzero(domain.unordered)
        widths = (levels > 0) / np.maximum(levels, 1)
        margin = 1 - C["stay"] ** (1 / np.count_nonzero(domain.levels))
        floors = widths / (2 * NormalDist().inv_cdf(1 - margin / 2))
        odds = [np.full(count, 1 / count) for count in domain.levels[choices].tolist()]
        if start is not None:
            for chances, cell in zip(odds, domain.cells(start)[choices], strict=True):
                chances /= 2
                chances[cell] += 0.5
        return Cells(domain, ordered, widths, floors, choices, odds, margin)

    def rows(self, points: Floats, stream: Stream) -> Rows:
        """The rows that points stand for, with choices drawn for them."""
        rows = np.empty((len(points), self.domain.width))
        rows[:, self.ordered] = np.where(self.widths, points, fold(points))
        if self.odds:
            draws = stream.uniform((len(self.odds), len(points)))
            for axis, chances, draw in zip(self.choices, self.odds, draws, strict=True):
                rows[:, axis] = (chances.cumsum().searchsorted(draw) + 0.5) / len(chances)
        return self.domain.snap(rows)

    def point(self, row: Rows) -> Floats:
        """A point that stands for a row."""
        return np.where(self.widths, row[self.ordered], unfold(row[self.ordered]))

    def learn(self, parents: Rows, weights: Floats) -> None:
        """Move the choices' probabilities towards those of the better rows."""
        rate = C["rate"] / math.sqrt(max(1, len(self.odds)))
        cells = self.domain.cells(parents)
        for axis, chances in zip(self.choices, self.odds, strict=True):
            chances += rate * (np.bincount(cells[:, axis], weights, len(chances)) - chances)
            np.maximum(chances, self.margin / (len(chances) - 1), out=chances)
            chances /= chances.sum()

    def loosen(self, distribution: Distribution) -> float:
        """Keep the integers in range and above their floors, and give the reals' deviation."""
        widths, mean = self.widths, distribution.mean
        distribution.mean = np.where(widths, mean.clip(widths / 2, 1 - widths / 2), mean)
        if not distribution.deviation:
            return 0
        deviations = distribution.step_size * np.sqrt(np.abs(distribution.covariance.variances()))
        distribution.covariance.stretch(np.maximum(self.floors / deviations, 1))
        return float(deviations[widths == 0].max(initial=0)) or NARROW / 2
