"""Global line searches along all the axes at once."""

import math

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Ints, Mask, Rows
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.local.axis import Axis
from evotell.strategies.local.single import Local, LocalSearch, Origin, quietly
from evotell.strategies.shared.arithmetic import rounding

_INTERACTION = 1e-6  # a share of the changes that were added up


class Sweep(Local):
    """Solves a sum of functions of one variable each, however many optima those have.

    It searches the whole range of each variable while the others stay at the best point. It spends
    three evaluations to see whether the variables' effects add up, and gives up if they do not.
    """

    probes: int = Field(default=80, ge=1, le=10_000)
    """It leaves a variable after so many evaluations that found no better basin."""

    def _moving(self, domain: Cube, point: Rows) -> Mask:
        return domain.active(point) & domain.loose

    def _begin(self, domain: Cube, origin: Origin, setup: Setup, stream: Stream) -> AnySearch:
        point, score, moving = origin
        axes = [
            Axis(levels, point[[index]], np.zeros(1), idle=0 if moving[index] else self.probes)
            for index, levels in enumerate(domain.levels.tolist())
        ]
        return SweepSearch(point, score, domain, self.probes, axes)


@state
class SweepSearch(LocalSearch[Ints | None]):
    """The best point, and what is known of each axis through it."""

    domain: Cube
    probes: int
    axes: list[Axis]
    separable: bool = False
    expected: tuple[float, float] | None = None
    """Where the point combines moves: the value before them, and the sum of their changes."""

    @quietly
    def ask(self, stream: Stream, /) -> Proposal[Ints | None] | None:
        """The point itself, the test of separability, or a probe on each axis."""
        if self.score == FAILED:
            return Proposal(self.point[None], None)
        if not self.separable:
            far, n = self.domain.sample(1, stream)[0], self.domain.width
            half = stream.uniform(n).argsort() < (n + 1) // 2
            moved = np.array([half, ~half, half | ~half]) & self.domain.loose
            return Proposal(np.where(moved, far, self.point), None)
        blur = rounding(self.score.value)
        places = {
            index: place
            for index, axis in enumerate(self.axes)
            if axis.idle < self.probes and (place := axis.next_place(blur)) is not None
        }
        if not places:
            self.reason: Reason | None = Reason.CONVERGED
            return None
        indices = np.array(list(places))
        rows = np.tile(self.point, (len(places), 1))
        rows[np.arange(len(rows)), indices] = list(places.values())
        return Proposal(rows, indices)

    @quietly
    def tell(self, scored: Scored[Ints | None], /) -> None:
        """Learn the point's value, the outcome of the test, or the probes' values."""
        if self.score == FAILED:
            self._arrive(scored.scores.at(0))
            return
        heights = np.where(scored.scores.usable, scored.scores.values, np.inf) - self.score.value
        if scored.note is not None:
            self._probe(scored, scored.note, heights)
            return
        if not heights.any():  # on a plateau, new starts find its edge sooner than these axes do
            self.reason = Reason.FLAT
            return
        first, second, both = heights.tolist()
        self.separable = self._adds_up(first + second - both, abs(first) + abs(second))
        self.reason = None if self.separable else Reason.STAGNATED

    def _arrive(self, score: Score) -> None:
        self.move(self.point, score)
        before, change = self.expected or (score.value, 0)
        # Near the optimum, the changes are as small as the rounding inside the objective.
        if not (score.usable and score.value <= before + change / 2 + 64 * math.ulp(before)):
            self.reason = Reason.STAGNATED

    def _probe(self, probes: Population, indices: Ints, heights: Floats) -> None:
        places = probes.rows[np.arange(len(probes)), indices]
        for index, place, height in zip(indices, places.tolist(), heights.tolist(), strict=True):
            self.axes[index].add(place, height)
        better = np.flatnonzero(heights < 0)
        if len(better) == 1:
            self.move(probes.rows[better[0]], probes.scores.at(better.item()))
        elif len(better):
            self.expected = self.score.value, float(heights[better].sum())
            self.move(self.point.copy(), FAILED)
            self.point[indices[better]] = places[better]

    def _adds_up(self, error: float, changes: float) -> bool:
        return abs(error) <= _INTERACTION * changes + 16 * math.ulp(self.score.value) < math.inf
