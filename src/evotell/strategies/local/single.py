"""What the searches from a single point have in common."""

from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.domain import Domain, Domains
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import Search, Strategy
from evotell.spaces.cube import Cube

MAX_VARIABLES = 2000
"""A step proposes a point for each variable, so its memory grows with the square."""

quietly: np.errstate = np.errstate(all="ignore")
"""For arithmetic on values, which may be of any size. What it gives is checked to be finite."""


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
