"""The steady-state model that inspyred calls `DEA`. It is not Storn and Price's algorithm."""

import numpy as np

from evotell import operators
from evotell.core.arrays import Ints
from evotell.core.ordering import Population
from evotell.core.space import Space
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Setup
from evotell.core.stream import Stream
from evotell.operators.breeder import Breeder
from evotell.operators.defaults import Genes, by_domain
from evotell.strategies.shared.evolution import Evolution, Founders
from evotell.strategies.shared.genetic import GenesT, Genetic


class SteadyStateDE(Genetic[GenesT]):
    """Two parents a step make two children, which always replace the two worst members."""

    @staticmethod
    def thesis[D: Genes, X](space: Space[D, X], size: int | None = None) -> SteadyStateDE[D]:
        """The steady-state model of the thesis on population sizes, which is inspyred's `DEA`."""
        noise = operators.Gaussian(rate=0.1, step=1, decades=0, absolute=True)
        crossover, mutation = by_domain(
            space.domain,
            numbers=(operators.Blend(reach=0), noise),
            bits=(operators.Uniform(), operators.BitFlip(rate=0.1)),
            orders=(operators.PartiallyMatched(), operators.Inversion(rate=0.1)),
        )
        return SteadyStateDE(size=size, crossover=crossover, mutation=mutation)

    def start(self, domain: GenesT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        founders = Founders.of(domain, setup, stream, setup.size)
        breeder = self._breeder(domain, setup.size, brood=min(2, setup.size))
        return SteadyState(founders, breeder, np.arange(setup.size))


@state
class SteadyState[D: Genes](Evolution[D, bool]):
    """A population whose members stay in their rows, so that a step moves only two of them."""

    breeder: Breeder[D]
    ranking: Ints
    """The members' rows, the best first."""

    def breed(self, stream: Stream, /) -> Proposal[bool]:
        """Two children."""
        return Proposal(self.breeder.breed(self.members.rows, self.ranking, stream), True)

    def select(self, children: Population, /) -> None:
        """Put the children in the rows of the worst."""
        rows, keys, ranking = self.members.rows, self.members.scores.keys, self.ranking
        worst = ranking[-len(children.rows) :]
        rows[worst], keys[worst] = children.rows, children.scores.keys
        # Sorting what is all but sorted takes linear time.
        self.ranking = ranking[keys[ranking].argsort(kind="stable")]

    def admit(self, newcomers: Population, /) -> None:
        """Take in late founders, which sorts the members."""
        super().admit(newcomers)
        self.ranking = np.arange(len(self.members))

    def population(self) -> Population:
        """A copy of the members, the best first."""
        return self.members.fittest()
