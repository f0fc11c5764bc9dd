"""The generic evolutionary algorithm, whose every step is one random map.

It is the model for which stopping by coupling from the past was devised: see `Coupled`.
"""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from evotell.core.arrays import Floats, pick
from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream


class GEA(Strategy[Domain]):
    """Mutates at most one member a step, then refills every place from the fittest."""

    radius: float | None = Field(default=None, gt=0)
    """How far a local mutation reaches, as an L1 distance.

    On a lattice it is in the user's units (default: one step), on reals a share of the ranges
    (0.05), on bits a number of flips (1), and on permutations a number of reversals (1).
    """
    local_rate: float = Field(default=0.3, ge=0, le=1)
    """The chance that a step replaces a member by one of its neighbours."""
    global_rate: float = Field(default=0.2, ge=0, le=1)
    """The chance that a step replaces a member by a uniform point."""

    @model_validator(mode="after")
    def _rates_fit(self) -> Self:
        if not 0.01 <= self.local_rate + self.global_rate <= 1:
            raise ValueError("local_rate and global_rate must add up to between 0.01 and 1")
        return self

    def default_size(self, domain: Domain, /) -> int:
        """Eight members."""
        return 8

    def start(self, domain: Domain, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return GEASearch(self, domain, stream, setup.size, setup.known.fittest(setup.size))


@state
class GEASearch(Search[Floats | None]):
    """A population. A proposal's note is the uniform numbers that fix the step."""

    memoryless: ClassVar[bool] = True

    recipe: GEA
    domain: Domain
    birth: Stream | None
    """Gives the first population, which coupled replicas must not share."""
    size: int
    members: Population

    def ask(self, stream: Stream, /) -> Proposal[Floats | None]:
        """The mutant of this step, if it has one."""
        recipe, domain, rows = self.recipe, self.domain, self.members.rows
        if self.birth:
            founders, self.birth = domain.sample(self.size - len(rows), self.birth), None
            return Proposal(founders, None)
        uniforms = stream.uniform(2 + self.size + domain.draws)
        operator, point = uniforms.item(0), uniforms[2 + self.size :]
        if operator < recipe.local_rate:
            mutant = domain.neighbour(rows[self._mutated(uniforms)], point, recipe.radius)
            return Proposal(mutant[None], uniforms)
        if operator < recipe.local_rate + recipe.global_rate:
            return Proposal(domain.points(point[None]), uniforms)
        return Proposal(rows[:0], uniforms)

    def tell(self, scored: Scored[Floats | None], /) -> None:
        """Put the mutant in its place, and select."""
        uniforms = scored.note
        if uniforms is None:
            self.members = Population.join(self.members, scored)
            return
        members = self.members
        if len(scored):
            members = members[np.arange(self.size)]
            place = self._mutated(uniforms)
            members.rows[place] = scored.rows[0]
            members.scores.put(place, scored.scores.at(0))
        scores = members.scores
        fittest = scores.ties(scores.at(scores.best())).nonzero()[0]
        self.members = members[fittest[pick(uniforms[2 : 2 + self.size], len(fittest))]]

    def population(self) -> Population:
        """The members."""
        return self.members

    def _mutated(self, uniforms: Floats) -> int:
        return int(uniforms.item(1) * self.size)
