"""The genetic algorithm: a whole generation of children a step."""

from pydantic import Field

from evotell.core.strategy import AnySearch, Setup, Strategy
from evotell.core.stream import Stream
from evotell.operators import (
    Crossover,
    Mutation,
    Plus,
    Replacement,
    Selection,
    Tournament,
)
from evotell.operators.defaults import crossover_for, mutation_for
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
from evotell.strategies.evolution import Evolution, GenesT


class GA(Strategy[GenesT]):
    """A genetic algorithm for any space of vectors, made of four swappable operators."""

    domains = (Cube, BitStrings, Orders)

    selection: Selection = Field(default_factory=Tournament)
    crossover: Crossover[GenesT] | None = None
    """By default `Blend` on numbers, `Uniform` on bits and `OrderCrossover` on permutations."""
    mutation: Mutation[GenesT] | None = None
    """By default `Gaussian` on numbers, `BitFlip` on bits and `Inversion` on permutations."""
    replacement: Replacement = Field(default_factory=Plus)

    def start(self, domain: GenesT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return Evolution(
            domain,
            self.selection,
            self.crossover or crossover_for(domain),
            self.mutation or mutation_for(domain),
            self.replacement,
            size=setup.size,
            brood=setup.size,
            members=setup.known.fittest(setup.size),
        )
