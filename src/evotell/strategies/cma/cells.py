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
from evotell.spaces.cube import Cube, cell_widths
from evotell.spaces.extent import Extent
from evotell.strategies.cma.bounds import fold, unfold
from evotell.strategies.cma.distribution import Distribution
from evotell.strategies.shared.settling import NARROW

_UNCHANGED = 0.8  # the share of a settled search's samples that keep all of their cells
_CENTRING = 0.7
_CHOICE_RATE = 0.3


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
    def of(domain: Cube, start: Rows | None) -> Cells:
        """Begin with no preference, or with one for the choices of a row."""
        ordered = np.flatnonzero(~domain.unordered) if not domain.unordered.all() else np.arange(1)
        levels, choices = domain.levels[ordered], np.flatnonzero(domain.unordered)
        widths = cell_widths(levels)
        margin = 1 - _UNCHANGED ** (1 / np.count_nonzero(domain.levels))
        floors = widths / (2 * NormalDist().inv_cdf(1 - margin / 2))
        odds = [np.full(count, 1 / count) for count in domain.levels[choices].tolist()]
        if start is not None:
            known = zip(odds, domain.cells(start)[choices], strict=True)
            odds = [(even + (np.arange(len(even)) == cell)) / 2 for even, cell in known]
        return Cells(domain, ordered, widths, floors, choices, odds, margin)

    def rows(self, points: Floats, extent: Extent | None, stream: Stream) -> Rows:
        """The rows that points stand for, with choices drawn for them.

        Integers are mirrored at their bounds. Clipping would reward steps outwards for ever.
        """
        rows = np.empty((len(points), self.domain.width))
        rows[:, self.ordered] = np.where(
            self.widths, 1 - np.abs(points % 2 - 1), fold(points, extent)
        )
        if self.odds:
            draws = stream.uniform((len(self.odds), len(points)))
            for axis, chances, draw in zip(self.choices, self.odds, draws, strict=True):
                rows[:, axis] = (chances.cumsum().searchsorted(draw) + 0.5) / len(chances)
        return self.domain.snap(rows)

    def point(self, row: Rows, extent: Extent | None) -> Floats:
        """A point that stands for a row."""
        return np.where(self.widths, row[self.ordered], unfold(row[self.ordered], extent))

    def learn(self, distribution: Distribution, ranked: Rows, points: Floats) -> float:
        """Follow an update from a generation, the best first, and give the reals' deviation."""
        weights = distribution.rates.weights
        parents = ranked[: len(weights)]
        self._choose(self.domain.cells(parents), weights)
        if not distribution.deviation:
            return 0
        # From the middle of a cell, the floor gives just the margin.
        levels = self.domain.levels[self.ordered]
        centre = weights.dot(np.floor(points[: len(weights)] * levels) + 0.5) * self.widths
        pull = np.where(self.widths, _CENTRING * (centre - distribution.mean), 0)
        distribution.mean = distribution.mean + pull
        deviations = distribution.step_size * np.sqrt(np.abs(distribution.covariance.variances()))
        distribution.covariance.stretch(np.maximum(self.floors / deviations, 1))
        return float(deviations[self.widths == 0].max(initial=0)) or NARROW / 2

    def _choose(self, cells: Ints, weights: Floats) -> None:
        rate = _CHOICE_RATE / math.sqrt(max(1, len(self.odds)))
        for index, axis in enumerate(self.choices):
            odds, count = self.odds[index], len(self.odds[index])
            odds = (1 - rate) * odds + rate * np.bincount(cells[:, axis], weights, count)
            odds = np.maximum(odds, self.margin / (count - 1))
            self.odds[index] = odds / odds.sum()
