"""The settings that `GA` and `SteadyStateDE` share."""

from typing import ClassVar, TypeVar

from pydantic import Field

from evotell.core.domain import Domains
from evotell.core.strategy import Strategy
from evotell.operators import Crossover, Mutation, Selection, Tournament
from evotell.operators.breeder import Breeder
from evotell.operators.defaults import Genes, default_operators
from evotell.operators.draws import Stock
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders

GenesT = TypeVar("GenesT", bound=Genes, contravariant=True, default=Genes)  # noqa: PLC0105


class Genetic(Strategy[GenesT]):
    """A strategy that breeds by selection, crossover and mutation."""

    domains: ClassVar[Domains] = (Cube, BitStrings, Orders)

    selection: Selection = Field(default_factory=Tournament)
    """Who becomes a parent."""
    crossover: Crossover[GenesT] | None = None
    """By default `Blend` on numbers, `Uniform` on bits and `OrderCrossover` on permutations."""
    mutation: Mutation[GenesT] | None = None
    """By default `Gaussian` on numbers, `BitFlip` on bits and `Inversion` on permutations."""

    def _breeder(self, domain: GenesT, size: int, brood: int) -> Breeder[GenesT]:
        crossover, mutation = default_operators(domain)
        crossover, mutation = self.crossover or crossover, self.mutation or mutation
        stock = Stock(brood * domain.width)
        return Breeder(domain, self.selection, crossover, mutation, size, brood, stock)
