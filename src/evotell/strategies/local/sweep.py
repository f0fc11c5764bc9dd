"""Global line searches along all the axes at once."""

import math

import numpy as np
from pydantic import Field

from evotell.core.arrays import Ints, Rows
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.local.axis import Axis


class Sweep(Strategy[Cube]):
    """Searches the whole range of each variable while the others stay at the best point."""

    domains = (Cube,)

    probes: int = Field(default=80, ge=1, le=10_000)
    interacting: int = Field(default=0, ge=0, le=10_000)

    def default_size(self, domain: Cube, /) -> int:
        """It has one point."""
        return 1

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        point, score = setup.origin(domain, stream)
        return SweepSearch(domain, self, point, score, _axes(domain, point))


def _axes(domain: Cube, point: Rows) -> list[Axis]:
    return [Axis(levels, point[[i]], np.zeros(1)) for i, levels in enumerate(domain.levels.tolist())]


@state
class SweepSearch(Search[Ints | None]):
    """The best point, and what is known of each axis through it."""

    domain: Cube
    recipe: Sweep
    point: Rows
    score: Score | None
    """None when the point combines several moves, and has yet to be evaluated."""
    axes: list[Axis]
    separable: bool | None = None
    reason: Reason | None = None

    def ask(self, stream: Stream, /) -> Proposal[Ints | None] | None:
        if self.score is None:
            return Proposal(self.point[None], None)
        if self.separable is None:
            far, n = self.domain.sample(1, stream)[0], self.domain.width
            half = stream.uniform(n).argsort() < n // 2
            return Proposal(np.where([half, ~half, half | ~half], far, self.point), None)
        patience = self.recipe.probes if self.separable else self.recipe.interacting
        rounding = 4 * math.ulp(self.score.value)
        places = {
            index: place
            for index, axis in enumerate(self.axes)
            if axis.idle < patience and (place := axis.next_place(rounding)) is not None
        }
        if not places:
            self.reason = Reason.CONVERGED
            return None
        indices = np.array(list(places))
        rows = np.tile(self.point, (len(places), 1))
        rows[np.arange(len(rows)), indices] = list(places.values())
        return Proposal(rows, indices)

    def tell(self, scored: Scored[Ints | None], /) -> None:
        if self.score is None:
            self.score = scored.scores.at(0)
        elif scored.note is None:
            first, second, both = (v - self.score.value for v in scored.scores.values.tolist())
            tolerance = 1e-9 * (abs(first) + abs(second)) + 16 * math.ulp(self.score.value)
            self.separable = bool(scored.scores.usable.all()) and abs(first + second - both) <= tolerance
        else:
            heights = np.where(scored.scores.usable, scored.scores.values, np.inf) - self.score.value
            better = [
                at for at, index in enumerate(scored.note.tolist())
                if self.axes[index].add(scored.rows[at, index], heights[at])
            ]
            if self.separable and len(better) > 1:
                self.point, self.score = self.point.copy(), None
                self.point[scored.note[better]] = scored.rows[better, scored.note[better]]
            elif better:
                best = scored.scores.best()
                self.point, self.score = scored.rows[best], scored.scores.at(best)
                if not self.separable:
                    axes = _axes(self.domain, self.point)
                    for a, b in zip(axes, self.axes): a.idle = b.idle
                    axes[scored.note[best]] = self.axes[scored.note[best]]
                    self.axes = axes
        if self.score and not self.score.usable:
            self.reason = Reason.STAGNATED

    def population(self) -> Population:
        """Its point."""
        return Population.single(self.point, self.score or FAILED)[: 1 if self.score else 0]

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.reason
