"""What defines a problem beyond its space. A stored run must not answer for another one."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.stream import Stream
from evotell.driver.loop.constraints import Constraints
from evotell.driver.storage.saved import Saved

_PROBES = 8


@attrs.frozen
class Terms[X]:
    """The constraints of a call and, on the command line, its program.

    Constraints are known by their values at a few points, which shows a change in their data too.
    """

    constraints: Constraints[X]
    command: tuple[str, ...] | None = None
    misfit: str | None = None

    def difference(self, saved: Saved, space: Space[Domain, X]) -> str | None:
        """What the results of a stored run were found under, if not under these terms."""
        if saved.engine.tally.best_row is None:
            return None
        if saved.misfit != self.misfit:
            return saved.misfit or "values, and not residuals"
        if saved.command and self.command and saved.command != self.command:
            return (
                f"the command {list(saved.command)} (if today's computes the same, "
                "run once with --same-problem)"
            )
        return "other constraints" if self._constraints_differ(saved, space) else None

    def record(self, saved: Saved, space: Space[Domain, X]) -> None:
        """Note them in a run."""
        rows = space.domain.sample(_PROBES, Stream.from_seed(0))[: None if self.constraints else 0]
        saved.probes, saved.command = (rows, self._values(rows, space)), self.command
        saved.misfit = self.misfit

    def _constraints_differ(self, saved: Saved, space: Space[Domain, X]) -> bool:
        tally = saved.engine.tally
        if saved.probes is not None:
            rows, then = saved.probes
            if (now := self._values(rows, space)).shape != then.shape:
                return True
            if not _alike(now, self._values(rows, space)):  # they are random
                return False
            if not _alike(now, then):
                return True
        if tally.best_row is None or tally.best.violation or tally.best_id < 0:
            return False
        return bool((self._values(tally.best_row[None], space) > 0).any())

    def _values(self, rows: Rows, space: Space[Domain, X]) -> Floats:
        values = [sorted(self.constraints.values(x)) for x in space.decode(rows)]
        if len(set(map(len, values))) > 1:  # a function of several constraints has failed
            values = [some[-len(self.constraints) :] for some in values]
        return np.array(values, np.float64) if values else np.empty((0, len(self.constraints)))


def _alike(first: Floats, second: Floats) -> bool:
    return bool(np.allclose(first, second, rtol=1e-9, atol=0))
