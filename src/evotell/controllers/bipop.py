"""Restarts that alternate between large and small populations (N. Hansen, 2009)."""

import attrs
from pydantic import Field

from evotell.controllers.ipop import may_restart
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Setup
from evotell.core.stream import Stream
from evotell.core.succession import Succession


class BIPOP(Controller[DomainT]):
    """Shares the evaluations equally between ever larger runs and small runs with short steps.

    Large runs suit a landscape with an overall trend, and small ones a landscape without.
    """

    restarts: int | None = Field(default=None, ge=0)
    """After so many large restarts it ends as `undecided`. The default is that of `IPOP`."""

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return BIPOPSearch(Family(domain, setup, stream), self, setup.size)


@state
class BIPOPSearch[D: Domain](Succession[D]):
    """The runs of the two regimes."""

    recipe: BIPOP[D]
    large_size: int  # L
    large_runs: int = 0
    lead: int = 0
    """How many more evaluations the large runs that have ended spent than the small."""
    small: list[Child] = attrs.field(factory=list[Child])
    """The small runs that are live."""

    def launch(self) -> Child | None:
        """Start a run of the regime that has spent less."""
        family, first_size = self.family, self.family.setup.size
        # A run that starts early, beside others, is expected to spend at least ten generations.
        live = (self._sign(run) * max(run.evaluations, 10 * run.size) for run in family.live)
        if self.lead + sum(live) > 0:
            u, v = family.stream.uniform(2).tolist()
            size = int(first_size * max(1, self.large_size / (2 * first_size)) ** (u * u))
            self.small.append(family.launch(self.recipe.inner, family.fresh(size, 10 ** (-2 * v))))
            return self.small[-1]
        if not may_restart(self.large_runs - 1, self.recipe.restarts, family.setup):
            return None
        setup = family.fresh(2 * self.large_size if self.large_runs else first_size)
        self.large_size, self.large_runs = setup.size, self.large_runs + 1
        return family.launch(self.recipe.inner, setup)

    def ended(self, child: Child, outcome: str) -> None:
        """Charge the run to its regime."""
        self.lead += self._sign(child) * max(1, child.evaluations)
        if child in self.small:
            self.small.remove(child)

    def _sign(self, child: Child) -> int:
        return -1 if child in self.small else 1
