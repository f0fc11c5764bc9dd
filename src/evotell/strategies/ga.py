"""The genetic algorithm: a whole generation of children a step."""

from pydantic import Field

from evotell import operators
from evotell.core.ordering import Population
from evotell.core.space import Space
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Setup
from evotell.core.stream import Stream
from evotell.operators import Generational, LinearRank, Plus, Replacement
from evotell.operators.breeder import Breeder
from evotell.operators.defaults import Genes, by_domain
from evotell.strategies.shared.evolution import Evolution, Founders
from evotell.strategies.shared.genetic import GenesT, Genetic


class GA(Genetic[GenesT]):
    """A genetic algorithm for numbers, bits or permutations, made of four swappable operators."""

    replacement: Replacement = Field(default_factory=Plus)
    """Who lives on."""

    @staticmethod
    def thesis[D: Genes, X](space: Space[D, X], size: int | None = None) -> GA[D]:
        """The generational model of the thesis on population sizes, which is inspyred's `GA`."""
        crossover, mutation = by_domain(
            space.domain,
            numbers=(operators.OneGene(), operators.Gaussian(rate=0)),
            bits=(operators.OneGene(), operators.BitFlip(rate=0.1)),
            orders=(operators.PartiallyMatched(), operators.Inversion(rate=0.1)),
        )
        return GA(
            size=size,
            selection=LinearRank(),
            crossover=crossover,
            mutation=mutation,
            replacement=Generational(elite=0),
        )

    def start(self, domain: GenesT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        founders = Founders.of(domain, setup, stream, setup.size)
        return GASearch(founders, self._breeder(domain, setup.size, setup.size), self.replacement)


@state
class GASearch[D: Genes](Evolution[D, bool]):
    """A population, sorted best first."""

    breeder: Breeder[D]
    replacement: Replacement

    def breed(self, stream: Stream, /) -> Proposal[bool]:
        """A generation of children."""
        return Proposal(self.breeder.breed(self.members.rows, None, stream), True)

    def select(self, children: Scored[bool], /) -> None:
        """Form the next population."""
        self.members: Population = self.replacement.replace(self.members, children)
