"""What the searches from a single point have in common."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import attrs
import numpy as np

from evotell.core.arrays import Mask, Rows
from evotell.core.domain import Domain, Domains
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.shared.roaming import Roaming

MAX_VARIABLES = 2000
"""A step proposes a point for each variable, so its memory grows with the square."""

quietly: np.errstate = np.errstate(all="ignore")
"""For arithmetic on values, which may be of any size. What it gives is checked to be finite."""


class Origin(NamedTuple):
    """Where a run starts, and the axes along which it can move."""

    point: Rows
    score: Score
    moving: Mask


class Local(Strategy[Cube]):
    """Starts from the best known point or else from a random one."""

    domains: ClassVar[Domains] = (Cube,)

    def check(self, domain: Domain, /) -> None:
        """Refuse too many variables."""
        super().check(domain)
        if domain.width > MAX_VARIABLES:
            raise ValueError(
                f"{self.kind} is limited to {MAX_VARIABLES:,} variables, got {domain.width:,}"
            )

    def default_size(self, domain: Cube, /) -> int:
        """It has one point."""
        return 1

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        if domain.extent:
            return Roaming.begin(self, domain, domain.extent, setup, stream)
        point, score = setup.origin(domain, stream)
        moving = self._moving(domain, point)
        if not moving.any():
            return Standstill(point, score or FAILED, reason=Reason.CONVERGED if score else None)
        if setup.shape is not None and not setup.shape.diagonal()[moving].all():
            setup = attrs.evolve(setup, shape=None)  # it is of a point with other axes in use
        return self._begin(domain, Origin(point, score or FAILED, moving), setup, stream)

    def _moving(self, domain: Cube, point: Rows) -> Mask:
        return domain.reals(point)

    @abstractmethod
    def _begin(self, domain: Cube, origin: Origin, setup: Setup, stream: Stream) -> AnySearch:
        """Begin a run on a cube with no open axes."""


@state
class LocalSearch[NoteT](Search[NoteT]):
    """A point, and why the search from it has ended."""

    point: Rows
    score: Score
    """`FAILED` while the point has yet to be evaluated."""
    reason: Reason | None = attrs.field(default=None, kw_only=True)

    def move(self, point: Rows, score: Score) -> None:
        """Go to a point."""
        self.point, self.score = point, score

    def population(self) -> Population:
        """Its point."""
        return Population.single(self.point, self.score)[: self.score != FAILED]

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.reason if self.score.usable or self.score == FAILED else Reason.STAGNATED


@state
class Standstill(LocalSearch[None]):
    """A run from a point that has nothing in use that it could move."""

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """The point."""
        return Proposal(self.point[None], None)

    def tell(self, scored: Scored[None], /) -> None:
        """Learn its value, and end."""
        self.move(self.point, scored.scores.at(0))
        self.reason: Reason | None = Reason.CONVERGED
