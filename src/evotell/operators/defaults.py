"""The variation operators that suit each domain."""

from typing import TypeAlias, TypeVar, cast

from evotell.core.domain import Domain
from evotell.operators.crossover import Blend, Crossover, OrderCrossover, Uniform
from evotell.operators.mutation import BitFlip, Gaussian, Inversion, Mutation
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders

Genes: TypeAlias = Cube | BitStrings | Orders
"""The domains that have ready-made operators."""

D = TypeVar("D", bound=Domain)


def crossover_for(domain: D) -> Crossover[D]:
    """The default crossover."""
    by_domain = {BitStrings: Uniform, Orders: OrderCrossover}
    return cast("Crossover[D]", by_domain.get(type(domain), Blend)())


def mutation_for(domain: D) -> Mutation[D]:
    """The default mutation."""
    by_domain = {BitStrings: BitFlip, Orders: Inversion}
    return cast("Mutation[D]", by_domain.get(type(domain), Gaussian)())
