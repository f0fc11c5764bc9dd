"""The operators that NSGA-II was published with.

A gene that crossover takes out of range lands on the bound. Integers and choices vary as in `GA`.
"""

import numpy as np
from pydantic import Field

from evotell.core.arrays import Rows
from evotell.core.stream import Stream
from evotell.operators import Blend, Gaussian
from evotell.spaces.cube import Cube

_PAIRS_CROSSED, _GENES_CROSSED = 0.9, 0.5


class SimulatedBinary(Blend):
    """SBX (K. Deb and R. Agrawal, 1995): siblings' genes lie evenly about their parents' mean."""

    index: float = Field(default=15, ge=0)  # η_c
    """The higher, the nearer each gene is to one of the parents'."""

    def draw(self, pairs: int, domain: Cube, stream: Stream, /) -> Rows:
        """How far each gene lies from the first parent's towards the second's."""
        u, chances = stream.uniform((2, pairs, domain.width))
        spreads = np.where(u <= 0.5, 2 * u, 0.5 / (1 - u)) ** (1 / (self.index + 1))  # β
        spreads[:, domain.unordered] = 1
        # Half of the genes that are crossed are also exchanged.
        shares: Rows = (1 + np.copysign(spreads, chances - _GENES_CROSSED / 2)) / 2
        shares *= (chances < _GENES_CROSSED) & (stream.uniform((pairs, 1)) < _PAIRS_CROSSED)
        return shares.repeat(2, axis=0)


class Polynomial(Gaussian):
    """Polynomial mutation (K. Deb and M. Goyal, 1996), of one gene a child on average."""

    index: float = Field(default=20, ge=0)  # η_m
    """The higher, the shorter its steps."""

    def draw(self, count: int, domain: Cube, stream: Stream, /) -> Rows:
        """What to add to each gene."""
        shifts = super().draw(count, domain, stream)
        chosen = (shifts != 0) & (domain.levels == 0)
        lengths = 1 - stream.uniform(int(chosen.sum())) ** (1 / (self.index + 1))  # |δ|
        shifts[chosen] = np.copysign(lengths, shifts[chosen])
        return shifts

    def mutate(self, rows: Rows, draws: Rows, domain: Cube, /) -> Rows:
        """The changed rows. A real's step shrinks to fit the room that is left before its bound."""
        bounded = domain.levels == 0
        if domain.extent:
            bounded &= ~domain.extent.open
        chosen, power, shifts = (draws != 0) & bounded, self.index + 1, draws.copy()
        steps, places = draws[chosen], rows[chosen].clip(0, 1)
        u, behind = (1 - np.abs(steps)) ** power, np.where(steps > 0, places, 1 - places)
        shifts[chosen] = np.copysign(1 - (u + (1 - u) * behind**power) ** (1 / power), steps)
        return super().mutate(rows, shifts, domain)
