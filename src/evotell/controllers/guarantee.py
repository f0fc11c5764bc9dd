"""Choosing the number of coupled replicas by what their first populations guarantee."""

import math

from pydantic import Field

from evotell.core.child import Child
from evotell.core.config import Config
from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream


class Guarantee(Config):
    """Asks `Coupled` for a result in the best `fraction` of the space, with some `confidence`.

    Each of r replicas then starts from n uniform points, and the result is no worse than the best
    of them. It is in the best fraction q with a probability of at least 1 - (1 - q)^(r·n), for any
    objective without noise, if the budget covers those r·n evaluations.
    """

    fraction: float = Field(gt=0, lt=1)
    confidence: float = Field(default=0.95, gt=0, lt=1)

    def replicas(self, size: int) -> int:
        """The fewest replicas of a size that give the guarantee, and at least two."""
        points = math.log1p(-self.confidence) / math.log1p(-self.fraction)
        return max(2, math.ceil(min(points, 1e18) / size))


@state
class Scout(Search[None]):
    """Draws a replica's uniform points, since not every strategy starts from such."""

    domain: Domain
    size: int
    members: Population

    @staticmethod
    def start(domain: Domain, size: int, known: Population, birth: Stream) -> Child:
        """A run that will add its points to the known ones."""
        return Child(Scout(domain, size, known), "Scout", size, None, birth=birth)

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """Uniform points."""
        return Proposal(self.domain.points(stream.uniform((self.size, self.domain.draws))), None)

    def tell(self, scored: Scored[None], /) -> None:
        """Keep those that did not fail."""
        self.members = Population.join(self.members, scored[~scored.scores.failed]).fittest()

    def population(self) -> Population:
        """The points, the best first."""
        return self.members
