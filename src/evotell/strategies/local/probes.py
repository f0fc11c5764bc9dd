"""The points from which slopes are measured, where some evaluations may fail."""

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.state import state

_RETRIES = 3
_NEARER = 0.3


@state
class Probes:
    """Offsets from a point along some directions, and how they changed the value."""

    offsets: Floats
    """A row or two, with a column for each direction."""
    changes: Floats
    """NaN where there is no result yet."""
    retries: int = 0

    @staticmethod
    def at(offsets: Floats) -> Probes:
        """Probes that have yet to be evaluated."""
        return Probes(offsets, np.full(offsets.shape, np.nan))

    def rows(self, point: Rows, basis: Floats) -> Rows:
        """Those that have no result yet."""
        moves = (self.offsets[:, :, None] * basis)[np.isnan(self.changes)]
        rows: Rows = np.fmin(np.fmax(point + moves, 0), 1)
        return rows

    def take(self, changes: Floats) -> bool:
        """Take in their results, NaN for a failure, and say whether to try those again, nearer."""
        self.changes[np.isnan(self.changes)] = changes
        if self.retries == _RETRIES or not (missing := np.isnan(self.changes)).any():
            return False
        self.offsets[missing] *= _NEARER
        self.retries += 1
        return True
