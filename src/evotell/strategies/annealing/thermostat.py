"""A temperature that finds its own scale."""

import math

from evotell.core.state import state

_FIRST_RISES = 8
_LEAST_GAIN = 0.02
_RANGE = 1e-290, 1e290


@state
class Thermostat:
    """Steers the temperature so that a wanted share of moves go uphill and are accepted.

    It sees only differences and counts, so shifting or scaling the objective changes nothing.
    """

    temperature: float = 0.0
    """It is 0 until a few rises have been seen, and then starts at the least of them."""
    least: float = math.inf
    rises: int = 0
    accepted: int = 0

    def observe(self, rise: float, accepted: bool, wanted: float) -> None:
        """Take in a move that went uphill, and how many should have been accepted meanwhile."""
        if self.rises < _FIRST_RISES:
            self.rises += 1
            self.least = min(self.least, rise)
            self.temperature = self.least if self.rises == _FIRST_RISES else 0.0
            return
        self.accepted += accepted
        gain = max(_LEAST_GAIN, (1 + self.accepted) ** -0.5)  # Robbins and Monro
        steered = self.temperature * math.exp(gain * (min(wanted, 0.5) - accepted))
        self.temperature = min(max(steered, _RANGE[0]), _RANGE[1])
