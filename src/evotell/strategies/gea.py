"""The generic evolutionary algorithm, whose every step is one random map.

It is the model for which stopping by coupling from the past was devised: see `Coupled`.
"""

from typing import ClassVar, Self

import attrs
import numpy as np
from pydantic import Field, model_validator

from evotell.core.arrays import Floats, Rows, pick
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score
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
        rates = self.local_rate, self.local_rate + self.global_rate
        members = setup.known.fittest(setup.size)
        return GEASearch(domain, stream, setup.size, self.radius, *rates, members)


@state
class GEASearch(Search[Floats | None]):
    """A population. A proposal's note is W, the uniform numbers that fix the step.

    They choose, in order: the operator, the member to mutate, each place's survivor, the mutant.
    """

    memoryless: ClassVar[bool] = True

    domain: Domain
    birth: Stream | None
    """Gives the first population, which coupled replicas must not share."""
    size: int  # n
    radius: float | None  # ε
    local_rate: float  # p_L
    mutation_rate: float  # p_L + p_G
    members: Population
    clones: Score | None = None
    """The members' score, while they are all copies of one point. They nearly always are."""
    draws: int = attrs.field(init=False)
    nothing: Rows = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.draws, self.nothing = 2 + self.size + self.domain.draws, self.members.rows[:0]

    def ask(self, stream: Stream, /) -> Proposal[Floats | None]:
        """The mutant of this step, if it has one that differs from the member it replaces."""
        if self.birth:
            birth, self.birth = self.birth, None
            return Proposal(self.domain.sample(self.size - len(self.members), birth), None)
        uniforms = stream.uniform(self.draws)
        operator = uniforms.item(0)
        if operator >= self.mutation_rate:  # S
            return Proposal(self.nothing, uniforms)
        if operator >= self.local_rate:  # S ∘ V_G
            return Proposal(self.domain.points(uniforms[None, 2 + self.size :]), uniforms)
        parent = self.members.rows[self._mutated(uniforms)]  # S ∘ V_L
        mutant = self.domain.neighbour(parent, uniforms[2 + self.size :], self.radius)
        changed = mutant.tobytes() != parent.tobytes()
        return Proposal(mutant[None] if changed else self.nothing, uniforms)

    def tell(self, scored: Scored[Floats | None], /) -> None:
        """Put the mutant in its place, and select."""
        uniforms, clones = scored.note, self.clones
        if uniforms is None:
            self.members = Population.join(self.members, scored)
        elif not len(scored.rows):
            if clones is None:
                self._select(self.members, uniforms)
        elif clones is None or self.size == 1 or scored.scores.at(0) <= clones:
            members, place = self.members[np.arange(self.size)], self._mutated(uniforms)
            members.rows[place] = scored.rows[0]
            members.scores.put(place, scored.scores.at(0))
            self._select(members, uniforms)

    def learn(self, scored: Population, /) -> None:
        """Let others' points compete for the places that are filled."""
        self.members = Population.join(self.members, scored).fittest(len(self.members))
        self.clones = None

    def population(self) -> Population:
        """The members."""
        return self.members

    def _mutated(self, uniforms: Floats) -> int:
        return int(uniforms.item(1) * self.size)

    def _select(self, members: Population, uniforms: Floats) -> None:
        best = members.scores.at(members.scores.best())
        fittest = members.scores.ties(best).nonzero()[0]
        self.members = members[fittest[pick(uniforms[2 : 2 + self.size], len(fittest))]]
        rows = self.members.rows
        self.clones = best if rows.tobytes() == rows[0].tobytes() * self.size else None
