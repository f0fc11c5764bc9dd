"""The loop of selection, variation and replacement that `GA` and `SteadyStateDE` share."""

from typing import ClassVar, Generic

from typing_extensions import TypeVar

from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream
from evotell.operators import Crossover, Mutation, Replacement, Selection
from evotell.operators.defaults import Genes

GenesT = TypeVar("GenesT", bound=Genes, contravariant=True, default=Genes)  # noqa: PLC0105


@state
class Evolution(Search[bool], Generic[GenesT]):
    """A population that breeds `brood` children a step. A proposal's note: are they children?"""

    overlap: ClassVar[bool] = True

    domain: GenesT
    selection: Selection
    crossover: Crossover[GenesT]
    mutation: Mutation[GenesT]
    replacement: Replacement
    size: int
    brood: int
    members: Population
    """Sorted, the best first."""
    founded: bool = False

    def ask(self, stream: Stream, /) -> Proposal[bool]:
        """Random founders until some have results, and then children."""
        domain, members = self.domain, self.members
        if not (self.founded and len(members)):
            count = self.brood if self.founded else self.size - len(members)
            self.founded = True
            return Proposal(domain.sample(count, stream), False)
        pairs = (self.brood + 1) // 2
        places = self.selection.select(len(members), 2 * pairs, stream)
        parents = members.rows.take(places.reshape(2, pairs), axis=0)
        children = self.crossover.cross(parents, domain, stream).reshape(2 * pairs, -1)
        return Proposal(
            domain.snap(self.mutation.mutate(children[: self.brood], domain, stream)), True
        )

    def tell(self, scored: Scored[bool], /) -> None:
        """Let the newcomers compete for places."""
        if scored.note:
            self.members = self.replacement.replace(self.members, scored, self.size)
        else:
            self.members = Population.join(self.members, scored).fittest(self.size)

    def population(self) -> Population:
        """The members, the best first."""
        return self.members
