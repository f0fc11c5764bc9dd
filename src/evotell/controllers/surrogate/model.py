"""Where a quadratic applies, in a cube that may have integers and choices."""

import numpy as np

from evotell.controllers.surrogate.quadratic import Quadratic
from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.spaces.cube import Cube

_SETTLED = 0.7  # the share of the results that have the leader's cell


@state
class Model:
    """A quadratic in the variables that are free, for points that match its leader in the rest.

    Choices are never free, and nor is an integer that has mostly settled: its rare moves change
    the value by far more than the reals' do, and would swamp their fit.
    """

    domain: Cube
    leader: Rows
    free: Mask
    quadratic: Quadratic

    @staticmethod
    def fit(domain: Cube, data: Population) -> Model | None:
        """The model of some usable results, if they are enough."""
        if not len(data):
            return None
        data, free = data.fittest(), domain.levels == 0
        leader, rows = data.rows[0], data.rows
        if not domain.continuous:
            same = rows == leader
            free |= ~domain.unordered & (same.mean(axis=0) < _SETTLED)
            data = data[(same | free).all(axis=1)]
            rows = data.rows[:, free]
        quadratic = Quadratic.fit(rows, data.scores.values)
        return Model(domain, leader, free, quadratic) if quadratic else None

    def __call__(self, rows: Rows) -> Floats:
        """Its values up to a constant, and minus infinity where it does not apply."""
        if self.domain.continuous:
            return self.quadratic(rows)
        applies = ((rows == self.leader) | self.free).all(axis=1)
        return np.where(applies, self.quadratic(rows[:, self.free]), -np.inf)

    def minimum(self) -> Rows | None:
        """A point of the domain near its lowest, if it has a lowest."""
        if (bowl := self.quadratic.bowl()) is None:
            return None
        (point, spread), row = bowl, self.leader.copy()
        # Move one variable at a time into a cell or the bounds, the most tightly held first, and
        # let the others follow along the valley (Babai, 1986).
        for _ in range(len(point) + 1):
            if not np.isfinite(point).all():
                return None
            row[self.free] = point
            gaps = self.domain.snap(row)[self.free] - point
            loose = np.flatnonzero((np.abs(gaps) > 1e-9) & (spread.diagonal() > 0))
            if not len(loose):
                break
            cells = np.maximum(self.domain.levels[self.free][loose], 1)
            axis = loose[(spread.diagonal()[loose] * cells**2).argmin()]
            pull = spread[axis] / spread[axis, axis]
            point, spread = point + gaps[axis] * pull, spread - pull[:, None] * spread[axis]
        return self.domain.snap(row)
