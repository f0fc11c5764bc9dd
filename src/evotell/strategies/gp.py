"""Genetic programming on typed expression trees (J. Koza, 1992; D. Montana, 1995).

Parents and children compete for places on two counts: a tree outdoes another if it is better and no
larger. Of trees that score alike, mostly one function written in many ways, all but the smallest
are copies, and come last. So small building blocks survive beside the best tree, which does not
bloat. No evaluation goes to a tree that was proposed lately.
"""

from typing import ClassVar

import attrs
import numpy as np
from pydantic import Field

from evotell.core.arrays import Rows
from evotell.core.domain import Domains
from evotell.core.ordering import Population
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.operators import Selection, Tournament
from evotell.spaces.trees.grammar import Grammar
from evotell.spaces.trees.subtrees import graft

_GENERATIONS_REMEMBERED = 20
_ROUNDING = 1e-13  # two ways to write one function give values that differ by about this share


class GP(Strategy[Grammar]):
    """Genetic programming: ramped half-and-half, subtree crossover, and two kinds of mutation."""

    domains: ClassVar[Domains] = (Grammar,)

    selection: Selection = Field(default_factory=lambda: Tournament(entrants=4))
    mutation_rate: float = Field(default=0.2, ge=0, le=1)
    """The share of children that are mutants of one parent: half of them get a new subtree, and
    half a new node. The others come from crossover."""

    def default_size(self, domain: Grammar, /) -> int:
        """Two hundred members."""
        return 200

    def start(self, domain: Grammar, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return GPSearch(self, domain, setup.size, _survivors(setup.known, setup.size))


@state
class GPSearch(Search[None]):
    """A population, and the trees that were proposed lately."""

    overlap: ClassVar[bool] = True

    recipe: GP
    domain: Grammar
    size: int
    members: Population
    """In the order of `_survivors`, which puts the best first."""
    proposed: dict[bytes, None] = attrs.field(factory=dict[bytes, None])
    """The oldest first."""

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """Random trees until some have results, and then children."""
        founded = self.proposed and len(self.members)
        rows = self._breed(stream) if founded else self.domain.sample(self.size, stream)
        return Proposal(self._novel(rows), None)

    def tell(self, scored: Scored[None], /) -> None:
        """Let the newcomers compete for places. They win ties, so the population can drift."""
        self.learn(scored)

    def learn(self, scored: Population, /) -> None:
        """Let others' trees compete for places."""
        self.members = _survivors(Population.join(scored, self.members), self.size)

    def population(self) -> Population:
        """The members."""
        return self.members

    def _breed(self, stream: Stream) -> Rows:
        domain, size = self.domain, self.size
        places = self.recipe.selection.select(len(self.members), 2 * size, stream)
        children, donors = self.members.rows[places[:size]], self.members.rows[places[size:]]
        uniforms = stream.uniform((size, 1 + domain.draws))
        crossed = uniforms[:, 0] >= self.recipe.mutation_rate
        children[crossed] = graft(
            children[crossed], donors[crossed], domain, uniforms[crossed, 1:3]
        )
        for index in np.flatnonzero(~crossed):
            children[index] = domain.neighbour(children[index], uniforms[index, 1:], None)
        return children

    def _novel(self, rows: Rows) -> Rows:
        """The trees that were not proposed lately or, if the space has run out of those, all."""
        keys = {row.tobytes().rstrip(b"\0"): index for index, row in enumerate(rows)}
        novel = [index for key, index in keys.items() if key not in self.proposed]
        self.proposed.update(dict.fromkeys(keys))
        if len(self.proposed) > 2 * (kept := _GENERATIONS_REMEMBERED * self.size):
            self.proposed = dict.fromkeys(list(self.proposed)[-kept:])
        return rows[novel] if novel else rows


def _survivors(pool: Population, size: int) -> Population:
    """The trees that the fewest others outdo, in that order, and then copies by their scores."""
    pool = pool.fittest()
    values, violations = pool.scores.values, pool.scores.violations
    copy = np.zeros(len(pool), np.bool_)
    copy[1:] = np.isclose(values[1:], values[:-1], rtol=_ROUNDING, atol=0)
    copy[1:] &= violations[1:] == violations[:-1]
    nodes = np.count_nonzero(pool.rows, axis=1)
    order = np.lexsort((nodes, (~copy).cumsum()))  # of those that score alike, the smallest first
    nodes = nodes[order]
    rivals = (nodes[:, None] <= np.arange(nodes.max(initial=0) + 1)) & ~copy[:, None]
    outdone = rivals.cumsum(axis=0)[np.arange(len(pool)), nodes]
    return pool[order[np.where(copy, len(pool), outdone).argsort(kind="stable")[:size]]]
