"""Evolutionary programming on numbers, with self-adapted step sizes (D. Fogel's meta-EP)."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domains
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.shared.evolution import Founders
from evotell.strategies.shared.self_adaptive import SelfAdaptive
from evotell.strategies.shared.watch import Watch


class EP(Strategy[Cube]):
    """Each member makes one mutant, and the better half of all survives. It stops by itself."""

    domains: ClassVar[Domains] = (Cube,)

    step_size: float = Field(default=0.2, gt=0, le=0.5)
    """The first standard deviation, as a share of each variable's range."""
    per_variable: bool = False
    """Whether each variable has a step size of its own. Past about ten, some shrink too soon."""

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        shape = setup.size, domain.width if self.per_variable else 1
        return EPSearch(
            Founders.of(domain, setup, stream, setup.size),
            domain,
            np.full(shape, self.step_size * setup.scale),
            survivors=setup.size,
            plus=True,
            watch=Watch.of(domain, setup.size, period=40 + 10 * domain.width),
        )


@state
class EPSearch(SelfAdaptive):
    """The members."""

    def inherit(self, stream: Stream, /) -> tuple[Rows, Floats, Rows]:
        """Each member's own."""
        return self.members.rows, self.steps, self.members.rows
