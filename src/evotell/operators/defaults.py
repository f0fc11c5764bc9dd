"""The variation operators that suit each domain."""

from typing import cast

from evotell.core.domain import Domain
from evotell.operators.crossover import Blend, Crossover, OrderCrossover, Uniform
from evotell.operators.mutation import BitFlip, Gaussian, Inversion, Mutation
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders

type Genes = Cube | BitStrings | Orders
"""The domains that have ready-made operators."""

type _Pair[D: Domain] = tuple[Crossover[D], Mutation[D]]


def by_domain[D: Domain](
    domain: D, *, numbers: _Pair[Cube], bits: _Pair[BitStrings], orders: _Pair[Orders]
) -> _Pair[D]:
    """The crossover and mutation that suit a domain, out of three pairs."""
    pair = (
        bits
        if isinstance(domain, BitStrings)
        else orders
        if isinstance(domain, Orders)
        else numbers
    )
    return cast("_Pair[D]", pair)


def default_operators[D: Domain](domain: D) -> _Pair[D]:
    """The crossover and mutation to use when none is set."""
    return by_domain(
        domain,
        numbers=(Blend(), Gaussian()),
        bits=(Uniform(), BitFlip()),
        orders=(OrderCrossover(), Inversion()),
    )
