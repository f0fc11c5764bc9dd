"""The steady-state model that inspyred calls `DEA`. It is not Storn and Price's algorithm."""

from pydantic import Field

from evotell.core.strategy import AnySearch, Setup, Strategy
from evotell.core.stream import Stream
from evotell.operators import Crossover, Mutation, ReplaceWorst, Selection, Tournament
from evotell.operators.defaults import crossover_for, mutation_for
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
from evotell.strategies.evolution import Evolution, GenesT


class SteadyStateDE(Strategy[GenesT]):
    """Two parents a step make two children, which always replace the two worst members."""

    domains = (Cube, BitStrings, Orders)

    selection: Selection = Field(default_factory=Tournament)
    crossover: Crossover[GenesT] | None = None
    """By default as in `GA`."""
    mutation: Mutation[GenesT] | None = None
    """By default as in `GA`."""

    def start(self, domain: GenesT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return Evolution(
            domain,
            self.selection,
            self.crossover or crossover_for(domain),
            self.mutation or mutation_for(domain),
            ReplaceWorst(),
            size=setup.size,
            brood=2,
            members=setup.known.fittest(setup.size),
        )
