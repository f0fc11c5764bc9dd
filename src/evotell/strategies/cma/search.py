"""The recipe and the ask/tell loop of CMA-ES."""

import math
from typing import ClassVar

import attrs
import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.blas import one_core
from evotell.core.domain import Domains
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import MAX_SIZE, AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.spaces.extent import Extent
from evotell.strategies.cma.bounds import fold, unfold
from evotell.strategies.cma.cells import Cells
from evotell.strategies.cma.covariance import Diagonal, Full
from evotell.strategies.cma.distribution import Distribution
from evotell.strategies.cma.rates import Rates
from evotell.strategies.shared.settling import Settling

_DIAGONAL_ABOVE = 500
_MAX_FULL = 10_000


class CMAES(Strategy[Cube]):
    """The covariance matrix adaptation evolution strategy, with the active update.

    It starts from the best known point, or else from the centre of an `Around` or a random point.
    It stops by itself.
    """

    domains: ClassVar[Domains] = (Cube,)

    size: int | None = Field(default=None, ge=2, le=MAX_SIZE)
    """Samples a generation. By default 4 + 3 ln n, for n variables."""
    step_size: float = Field(default=0.2, gt=0, le=1)
    """The first standard deviation, as a share of each variable's range."""
    diagonal: bool | None = None
    """Whether to learn only the variables' scales, in linear time. By default above 500 of them."""

    tolerance: float = Field(default=0, ge=0, lt=1)
    """It stops once the reals' deviations are below this share of their ranges, if not before."""

    def default_size(self, domain: Cube, /) -> int:
        """The tutorial's (48)."""
        return 4 + int(3 * math.log(max(1, domain.width)))

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        start = setup.known.rows[0] if len(setup.known) else None
        cells = None if domain.continuous else Cells.of(domain, start)
        n, size = len(cells.ordered) if cells else domain.width, max(2, setup.size)
        diagonal = n > _DIAGONAL_ABOVE if self.diagonal is None else self.diagonal
        if n > _MAX_FULL and not diagonal:
            raise ValueError(f"a full covariance is limited to {_MAX_FULL:,} variables, got {n:,}")
        covariance: Full | Diagonal
        if diagonal:
            covariance = Diagonal(np.ones(n), np.ones(n))
        else:
            shape = np.eye(n) if cells or setup.shape is None else setup.shape
            with one_core(n**3):
                covariance = Full.of(shape / shape.diagonal().max())
        extent = domain.extent[cells.ordered] if domain.extent and cells else domain.extent
        if start is None:
            mean = _first_mean(stream.uniform(n), extent, setup.scale)
        else:
            mean = _point(start, cells, extent)
        rates = Rates.of(n, size, diagonal=diagonal)
        step_size = self.step_size * setup.scale
        return CMAESSearch(
            cells,
            size,
            Distribution(rates, mean, step_size, covariance, np.zeros(n), np.zeros(n)),
            Settling(20 + 10 * n // size, setup.rival, domain.moves // size if cells else 0),
            self.tolerance,
            members=domain.nobody(),
            work=size * n if diagonal else max(size, n) * n * n,
            extent=extent,
        )


def _first_mean(uniforms: Floats, extent: Extent | None, scale: float) -> Floats:
    """At random. On an open axis it is at the centre, unless its steps are shorter than usual."""
    mean = 0.1 + 0.8 * uniforms
    return mean + extent.open * min(scale, 1) * (extent.centre - mean) if extent else mean


def _point(row: Rows, cells: Cells | None, extent: Extent | None) -> Floats:
    return cells.point(row, extent) if cells else unfold(row, extent)


@state
class Draw:
    """How a proposal came about."""

    generation: int
    normals: Floats  # z
    steps: Floats  # y
    points: Floats  # x, before it is folded into the cube


@state
class CMAESSearch(Search[Draw]):
    """A distribution, updated whenever a generation's worth of results is back.

    Asked ahead, it offers one sample at a time so that each is as fresh as can be, and at most a
    generation of those. Samples from an earlier distribution then count by where they lie.
    """

    overlap: ClassVar[bool] = True

    cells: Cells | None
    size: int
    distribution: Distribution
    settling: Settling
    tolerance: float
    members: Population
    work: int
    """Multiplications in a step."""
    extent: Extent | None = None
    """Of the distribution's axes."""
    out: int = 0
    """Proposals that have not been told."""
    collected: list[Scored[Draw]] = attrs.field(factory=list[Scored[Draw]])
    missing: int = attrs.field(init=False)
    best: tuple[Score, Floats] | None = None
    hinted: Floats | None = None

    def __attrs_post_init__(self) -> None:
        self.missing = self.size

    def ask(self, stream: Stream, /) -> Proposal[Draw] | None:
        """Samples of the distribution."""
        if self.out >= self.size:
            return None
        distribution = self.distribution
        normals = stream.normal((1 if self.out else self.missing, len(distribution.mean)))  # (38)
        with one_core(self.work):
            steps = distribution.covariance.colour(normals)  # (39)
        if self.hinted is not None:
            normals[:1], steps[:1] = distribution.steps_to(self.hinted[None])
            self.hinted = None
        points = distribution.points(steps)
        cells, extent = self.cells, self.extent
        rows = cells.rows(points, extent, stream) if cells else fold(points, extent)
        self.out += 1
        return Proposal(rows, Draw(distribution.generation, normals, steps, points))

    def tell(self, scored: Scored[Draw], /) -> None:
        """Collect results, and update the distribution once there are enough."""
        self.out -= 1
        self.collected.append(scored)
        self.missing -= len(scored)
        while self.missing <= 0:
            with one_core(self.work):
                self._advance(*self._next_generation())

    def _next_generation(self) -> tuple[Population, Draw]:
        distribution, collected, size = self.distribution, self.collected, self.size
        self.collected, self.missing = [], self.missing + size
        first = collected[0]
        if len(collected) == 1 and first.note.generation == distribution.generation:
            return first, first.note
        told = Population.join(*collected)
        points = np.concatenate([scored.note.points for scored in collected])
        if len(told) > size:
            rest = Draw(-1, points[:0], points[:0], points[size:])
            self.collected.append(Scored(told.rows[size:], told.scores[size:], rest))
        normals, steps = distribution.steps_to(points[:size])
        return told[:size], Draw(distribution.generation, normals, steps, points[:size])

    def _advance(self, members: Population, draw: Draw) -> None:
        order = members.scores.order()
        self.members = members
        if self._returned_to_best(members, draw, order):
            return
        distribution = self.distribution
        distribution.update(
            draw.normals, draw.steps, order, self.extent.lengths if self.extent else 1
        )
        deviation = distribution.deviation
        if self.cells:
            deviation = self.cells.learn(distribution, members.rows[order], draw.points[order])
        self.settling.observe(members.scores, order, deviation)
        if deviation < self.tolerance:
            self.settling.reason = Reason.CONVERGED

    def _returned_to_best(self, members: Population, draw: Draw, order: Ints) -> bool:
        """Leave a plateau, such as a penalty, where ranks say nothing and better has been seen."""
        top = members.scores.at(order.item(0))
        best, point = self.best or (FAILED, draw.points[0])
        if top < best:
            self.best = top, draw.points[order.item(0)].copy()
        elif best < top == members.scores.at(order.item(-1)):
            self.distribution.mean = point
            self.distribution.step_size /= 2
            self.best = None
            return True
        return False

    def learn(self, scored: Population, /) -> None:
        """Take the best of others' points as a hint, if it beats all of its own."""
        best = scored.fittest(1)
        if best.scores.at(0) < self.settling.best:
            self.hint(best.rows[0])

    def hint(self, row: Rows, /) -> None:
        """Put the point, or one on the way to it, into the next generation."""
        self.hinted = _point(row, self.cells, self.extent)

    def population(self) -> Population:
        """The last generation."""
        return self.members

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.settling.reason

    def shape(self) -> Floats | None:
        """The covariance."""
        with one_core(self.work):
            return None if self.cells else self.distribution.covariance.shape()
