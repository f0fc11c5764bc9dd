"""A look around the best optimum, since only the values near it say which others are the same."""

import math
from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.child import Child
from evotell.core.ordering import Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

NEAR = 0.01
"""The widest that a basin is taken to be, as a share of the ranges."""

_RADII = NEAR / 4.0 ** np.arange(12, -1, -1)  # from under a billionth
_HALVINGS = 30
_MANY_LEVELS = 1000


def fine_axes(domain: Cube, row: Rows) -> Mask:
    """The variables of a point that are in use and real, or as good as."""
    many = (domain.levels > _MANY_LEVELS) & ~domain.unordered & domain.loose
    return domain.reals(row) | (many & domain.active(row))


def rounding(value: float) -> float:
    """How far apart two computations of one value may be."""
    return 512 * math.ulp(value)


@state
@attrs.frozen
class Basin:
    """What is known of the surroundings of an optimum."""

    precision: float = math.inf
    """How much the value changes within a billionth of the ranges."""
    radius: float = 0.0
    """How far it rises as one smooth bowl does, as a share of the ranges."""
    lines: int = 0
    """How many were looked along."""

    @property
    def rippled(self) -> bool:
        """Whether other optima may lie within a hundredth of the ranges."""
        return self.lines > 0 and self.radius < NEAR


@state
class Survey(Search[None]):
    """Evaluates random lines through an optimum, at distances that grow fourfold."""

    overlap: ClassVar[bool] = True

    domain: Cube
    centre: Population
    lines: int
    ways: list[Rows] = attrs.field(factory=list[Rows])
    """Of the rays that have been proposed. Every second one is opposite to the one before."""
    rays: list[Population] = attrs.field(factory=list[Population])
    basin: Basin | None = None
    dips: list[Rows] = attrs.field(factory=list[Rows])
    """Where the rays' values fell short, which may be in other basins. The nearest come last."""

    @staticmethod
    def of(domain: Cube, centre: Population, lines: int) -> Child:
        """A run that moves the fine variables of a point."""
        return Child(Survey(domain, centre, lines), "Survey", len(_RADII), patience=None)

    def ask(self, stream: Stream, /) -> Proposal[None] | None:
        """The next ray, mirrored at the bounds."""
        if len(self.ways) == 2 * self.lines:
            return None
        way = (stream.uniform(self.domain.width) - 0.5) * fine_axes(
            self.domain, self.centre.rows[0]
        )
        self.ways.append(-self.ways[-1] if len(self.ways) % 2 else way / np.abs(way).max())
        rows = self.centre.rows + np.outer(_RADII, self.ways[-1])
        return Proposal(self.domain.snap(self.domain.reflect(rows)), None)

    def tell(self, scored: Scored[None], /) -> None:
        """Collect the rays."""
        self.rays.append(Population(scored.rows, scored.scores))
        if len(self.rays) == 2 * self.lines:
            self._measure(Population.join(*self.rays))

    @np.errstate(all="ignore")
    def _measure(self, scored: Population) -> None:
        value, scores = self.centre.scores.at(0).value, scored.scores
        rays = np.where(scores.usable, scores.values - value, np.inf).reshape(-1, len(_RADII))
        changes = np.abs(rays)
        nearest, top = changes[:, 0].min().item(), changes[:, -1].min().item()
        # Where it changes as much nearby as further off, that is noise or a wall.
        precision = min(nearest, 1e-4 * top) if top > 16 * nearest else 0.0
        # Where it does not change nearby, the least change is the step of a rounded output.
        step = 0.0 if nearest else min(changes[changes > 0].min(initial=np.inf), 1e-4 * top)
        floor = 4 * max(precision, rounding(value), step)
        rungs = np.array([_reach(ray, floor) for ray in rays])
        self.basin = Basin(precision, _RADII.item(max(0, int(rungs.min()) - 1)), self.lines)
        short = [ray for ray in (-rungs).argsort(kind="stable") if rungs[ray] < len(_RADII)]
        self.dips = [scored.rows[ray * len(_RADII) + rungs[ray]].copy() for ray in short]

    def population(self) -> Population:
        """The optimum."""
        return self.centre

    def stop(self) -> Reason | None:
        """Whether every ray is back."""
        return Reason.CONVERGED if self.basin else None


def _reach(rises: Floats, floor: float) -> int:
    """For how many radii a ray's values keep growing as they began to.

    Ripples slow them down a lot. The edge of another basin may do so only a little, but at once.
    """
    last, ratios = 0.0, list[float]()
    for rung, rise in enumerate(rises.tolist()):
        if rise < -floor:
            return rung
        if rise == math.inf:  # outside what is feasible, which another ray may see better
            continue
        # The first rise that shows may be a single step of a rounded output.
        if last > floor:
            ratio, (older, old) = rise / last, [math.nan, math.nan, *ratios][-2:]
            sudden = old - ratio > max(20 * abs(old - older), 0.02 * old) and len(ratios) > 1
            if ratio < 2 or ratio < min(old, 16) / 2 or sudden:
                return rung
            ratios.append(ratio)
        last = rise
    return len(rises)


@state
class Edges(Search[None]):
    """Follows each variable from a flat optimum to where the value changes, by halving.

    A parameter that has no effect over most of its range often has its best value at that edge.
    """

    domain: Cube
    point: Rows
    bound: Score
    """A score that is worse than this is outside."""
    axes: Rows
    inside: Floats
    outside: Floats
    halvings: int = 0

    @staticmethod
    def of(domain: Cube, point: Rows, bound: Score) -> Child:
        """A run towards both bounds of each real."""
        axes = np.flatnonzero(fine_axes(domain, point)).repeat(2)
        ends = np.arange(len(axes)) % 2.0
        if domain.extent:  # an open axis is followed for as far as its first window is long
            ends = np.where(domain.extent.open[axes], point[axes] + 2 * ends - 1, ends)
        search = Edges(domain, point, bound, axes, point[axes], ends)
        return Child(search, "Edges", len(axes), patience=None)

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """A point on each axis that has an edge to find."""
        rows = np.tile(self.point, (len(self.axes), 1))
        rows[np.arange(len(rows)), self.axes] = self._places()
        return Proposal(self.domain.snap(rows), None)

    def tell(self, scored: Scored[None], /) -> None:
        """Narrow each bracket. The bound itself comes first."""
        within, places = scored.scores.beats(self.bound), self._places()
        inside = np.where(within, places, self.inside)
        outside = np.where(within, self.outside, places)
        # A variable that has an effect right at the optimum is left to the searches.
        start = self.point[self.axes]
        kept = (inside != outside) & ((inside != start) | (np.abs(outside - start) > 2 * NEAR))
        self.axes, self.inside, self.outside = self.axes[kept], inside[kept], outside[kept]
        self.halvings += 1

    def _places(self) -> Floats:
        return (self.inside + self.outside) / 2 if self.halvings else self.outside

    def population(self) -> Population:
        """The optimum."""
        return Population.single(self.point, self.bound)

    def stop(self) -> Reason | None:
        """Whether every edge has been found."""
        return Reason.CONVERGED if self.halvings > _HALVINGS or not len(self.axes) else None
