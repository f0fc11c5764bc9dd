"""A lane of a race, and its claim on the next evaluations."""

import math
from collections import deque
from typing import Literal

import attrs

from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.state import state
from evotell.core.strategy import Strategy

type Role = Literal["main", "scout", "challenger"]

_MAIN, _SIDE = 0.8, 0.25  # weights, before a lane has found anything
_PACED = 0.2, 8  # the least and the most
_AMPLE = 120  # times the domain's moves: a budget at which a paced lane's weight is 1
_RIPPLES = 400  # times a radius: the scale at which a kick goes 2 to 80 radii
_GENERATIONS = 60  # of a side run, roughly


@state
class Lane[D: Domain]:
    """The runs of one strategy."""

    strategy: Strategy[D]
    role: Role
    size: float
    """Of the next run."""
    live: int = 0
    ends: int = 0
    spent: int = 0
    """The evaluations that its runs have asked for."""
    ready: deque[Child] = attrs.field(factory=deque[Child])
    """The live runs that are not known to be waiting for results."""

    def weight(self, domain: D, budget: int | None) -> float:
        """Its share of the evaluations, up to a factor, before it has found anything."""
        if self.role != "main":
            return _SIDE
        if not self.strategy.paced:
            return _MAIN
        least, most = _PACED
        return min(max(_AMPLE * domain.moves / budget, least), most) if budget else least

    def cost(self, turn: int) -> float:
        """What it has had. Most runs are paid for in advance, so as not to hold up the first."""
        if self.role != "main":
            return self.spent + _GENERATIONS * self.size
        return self.spent + turn * self.strategy.paced

    def scale(self, chance: float, radius: float) -> float:
        """A factor on its next run's first steps, from a uniform number and the best's basin."""
        if self.role == "scout":
            return math.pow(0.01, chance)
        if self.role == "main" or not radius:
            return 1.0
        # As often as not at one end: where the basin's ripples are, or across the ranges.
        return math.pow(min(_RIPPLES * radius, 1), min(max(2 * chance - 0.5, 0), 1))
