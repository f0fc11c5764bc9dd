"""When a descent that has not converged is no longer worth going on with."""

import math

from evotell.core.ordering import Score
from evotell.core.state import state
from evotell.strategies.shared.arithmetic import lead

_HOPELESS = 0.3  # a share of the rival's lead
_FRUITLESS = 1e-3  # the factor by which the region may shrink with no good step


@state
class Progress:
    """The record of a descent in so many variables."""

    variables: int
    rival: Score
    evaluations: int = 0
    shrinkage: float = 1.0
    """Of the region, since the last good step."""
    lap_end: int = 0
    lap_value: float = math.inf
    """The value when this lap began. A lap is long enough to renew the model's slopes twice."""
    hopeless: bool = False

    @property
    def stuck(self) -> bool:
        """Whether shorter steps have long been no better, as with noise or at a kink."""
        return self.shrinkage < _FRUITLESS

    def add(self, evaluations: int, value: float) -> None:
        """Count results, after which the best has this value."""
        self.evaluations += evaluations
        if self.evaluations < self.lap_end:
            return
        crawling = self.evaluations > (100 + 20 * self.variables) * (self.variables + 2)
        self.hopeless = crawling or self.lap_value - value < _HOPELESS * lead(self.rival, value)
        self.lap_end, self.lap_value = self.evaluations + 2 * self.variables + 5, value
