"""The non-dominated sorting genetic algorithm NSGA-II (K. Deb and others, 2002).

Its crowded comparison is the order of `Tradeoffs`, so the rest is an elitist genetic algorithm.
"""

from typing import ClassVar

import numpy as np

from evotell.core.child import allowance
from evotell.core.domain import Domains
from evotell.core.growth import Growth
from evotell.core.reason import Reason
from evotell.core.several import Several
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Serves, Setup, Strategy
from evotell.core.stream import Stream
from evotell.operators import (
    BitFlip,
    Crossover,
    Inversion,
    Mutation,
    OrderCrossover,
    Tournament,
    Uniform,
)
from evotell.operators.breeder import Breeder
from evotell.operators.defaults import Genes, by_domain
from evotell.operators.draws import Stock
from evotell.strategies.nsga2.operators import Polynomial, SimulatedBinary
from evotell.strategies.shared.evolution import Evolution, Founders
from evotell.strategies.shared.genetic import GenesT, Genetic


class NSGA2(Strategy[Several[GenesT]]):
    """A genetic algorithm for several objectives, on numbers, bits or permutations.

    Feasible members rank by their fronts and then by the room around them, and the others by their
    violations. `ParameterLess` and `IPOP` take the guess out of its size.
    """

    domains: ClassVar[Domains] = Genetic.domains
    serves: ClassVar[Serves] = "several"

    crossover: Crossover[GenesT] | None = None
    """By default simulated binary crossover on numbers, and elsewhere that of `GA`."""
    mutation: Mutation[GenesT] | None = None
    """By default polynomial mutation on numbers, and elsewhere that of `GA`."""

    def default_size(self, domain: Several[GenesT], /) -> int:
        """A hundred members, as published."""
        return 100

    def start(self, domain: Several[GenesT], setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        points, size = domain.points, setup.size
        crossover, mutation = by_domain(
            points,
            numbers=(SimulatedBinary(), Polynomial()),
            bits=(Uniform(), BitFlip()),
            orders=(OrderCrossover(), Inversion()),
        )
        operators = Tournament(), self.crossover or crossover, self.mutation or mutation
        return NSGA2Search(
            Founders.of(points, setup, stream, size),
            Breeder(points, *operators, size, size, Stock(size * points.width)),
            Growth(allowance(domain, size)),
        )


@state
class NSGA2Search[D: Genes](Evolution[D, bool]):
    """A population in the order of the crowded comparison."""

    breeder: Breeder[D]
    growth: Growth
    bred: int = 0

    def breed(self, stream: Stream, /) -> Proposal[bool]:
        """A generation of children, less the copies unless there is nothing else."""
        members, canonical = self.members.rows, self.breeder.domain.canonical
        children = self.breeder.breed(members, None, stream)
        places = {key: place for place, key in enumerate(map(bytes, canonical(children)))}
        for member in map(bytes, canonical(members)):
            places.pop(member, None)
        return Proposal(children[np.array(list(places.values()) or [0])], True)

    def select(self, children: Scored[bool], /) -> None:
        """Keep the first fronts of parents and children together."""
        self.admit(children)
        self.bred += self.breeder.size
        if self.growth.is_due(self.bred):
            self.growth.look(self.bred, self.members.scores)

    def stop(self) -> Reason | None:
        """It never stops by itself, and so is given all of a budget."""
        return None

    def stalled(self) -> Reason | None:
        """Whether its front has stopped growing."""
        return Reason.STAGNATED if self.growth.stopped else None
