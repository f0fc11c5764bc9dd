"""The vectors that ride beside scores. A search that ignores them still works."""

import attrs

from evotell.core.arrays import Floats, Ints, Mask
from evotell.core.state import state


@state
@attrs.frozen(eq=False)
class Details:
    """A row for each point of a proposal. What an evaluation did not give is NaN."""

    constraints: Floats
    """Each is at most 0 where it is met. An equality is two of them, one for each side."""
    residuals: Floats
    """The value is the sum of their squares. There are none, unless the run is a fit."""

    def __getitem__(self, which: Ints | Mask | slice) -> Details:
        return Details(self.constraints[which], self.residuals[which])
