"""How the population strategies begin: with the known points, and random ones beside them."""

from abc import abstractmethod
from typing import ClassVar, cast

import attrs

from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube


@state
class Founders[D: Domain]:
    """Gathers a first population, from the birth stream: coupled replicas must not share it."""

    domain: D
    stream: Stream
    size: int
    gathered: Population
    scale: float
    asked: bool = False

    @staticmethod
    def of(domain: D, setup: Setup, stream: Stream, size: int) -> Founders[D]:
        """Begin with the best of the known points."""
        return Founders(domain, stream, size, setup.known.fittest(size), setup.scale)

    @property
    def missing(self) -> int:
        """How many members there are yet to be."""
        return self.size - len(self.gathered)

    def sample(self) -> Rows:
        """The missing members or, while those are out, one more for an idle worker.

        A scale below 1 draws numbers together, towards the best known point or a random one.
        """
        domain = self.domain
        rows = domain.sample(1 if self.asked else self.missing, self.stream)
        self.asked = True
        if self.scale >= 1 or not isinstance(domain, Cube):
            return rows
        centre = (self.gathered.rows if len(self.gathered) else rows)[0]
        return domain.snap(rows + (1 - self.scale) * ~domain.unordered * (centre - rows))


@state
class Evolution[D: Domain, NoteT](Search[NoteT | None]):
    """A population that is founded, and then breeds. The founders' proposals have no note."""

    overlap: ClassVar[bool] = True

    founders: Founders[D] | None
    """None once the population is complete."""
    members: Population = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        if self.founders:
            self._gather(self.founders, self.founders.gathered)

    @abstractmethod
    def breed(self, stream: Stream, /) -> Proposal[NoteT]:
        """Children of the members."""

    @abstractmethod
    def select(self, children: Scored[NoteT], /) -> None:
        """Decide who lives on."""

    def admit(self, newcomers: Population, /) -> None:
        """Take in points that came after the population was complete."""
        self.members = Population.join(self.members, newcomers).fittest(len(self.members))

    def ask(self, stream: Stream, /) -> Proposal[NoteT | None]:
        """Random points until the population is complete, and then children."""
        if self.founders:
            return Proposal(self.founders.sample(), None)
        return cast("Proposal[NoteT | None]", self.breed(stream))

    def tell(self, scored: Scored[NoteT | None], /) -> None:
        """Let the newcomers compete for places."""
        if scored.note is not None:
            self.select(cast("Scored[NoteT]", scored))
        else:
            self.learn(scored)

    def learn(self, scored: Population, /) -> None:
        """Let points that it did not breed compete for places."""
        if self.founders:
            self._gather(self.founders, Population.join(self.members, scored))
        else:
            self.admit(scored)

    def population(self) -> Population:
        """The members."""
        return self.members

    def _gather(self, founders: Founders[D], candidates: Population) -> None:
        self.members = founders.gathered = candidates.fittest(founders.size)
        if not founders.missing:
            self.founders = None
