"""Restarts with a growing population (A. Auger and N. Hansen, 2005), around any strategy."""

from collections import Counter
from typing import ClassVar

from pydantic import Field

from evotell.core.child import Child
from evotell.core.config import Config
from evotell.core.family import Family
from evotell.core.reason import Reason
from evotell.core.several import AnyDomain
from evotell.core.state import state
from evotell.core.strategy import AnyDomainT, AnySearch, Controller, Serves, Setup
from evotell.core.stream import Stream
from evotell.core.succession import Succession

RESTARTS_WITHOUT_BUDGET = 9


class Stall(Config):
    """A restart rule that looks at a run from outside, for `IPOP`.

    It fires when over half of the members are the same point, when all of their values lie within
    `tolerance`, or after `evaluations` plus `generations` times the size without an improvement.
    """

    evaluations: int = Field(default=0, ge=0)
    generations: float = Field(default=10, ge=0)
    tolerance: float = Field(default=1e-12, ge=0)

    def verdict(self, child: Child, told: int) -> Reason | None:
        """Why a run that was just told so many results should end, if it should."""
        allowance = self.evaluations + self.generations * child.size
        if child.evaluations - child.improved_at >= max(1, allowance):
            return Reason.STAGNATED
        if child.evaluations % child.size >= told:  # a steady state is looked at once a generation
            return None
        members = child.search.population()
        if len(members) <= 1:
            return None
        values = members.scores.values
        level = members.scores.usable.all() and values.max() <= values.min() + self.tolerance
        commonest = max(Counter(map(bytes, members.rows)).values())
        return Reason.CONVERGED if level or commonest > len(members) / 2 else None


class IPOP(Controller[AnyDomainT]):
    """Starts the inner strategy afresh, with a larger population, each time that it stops."""

    serves: ClassVar[Serves] = "any"

    growth: float = Field(default=2, ge=1, le=100)
    """The factor on the size at each restart. 1.5 to 5 is advised."""
    restarts: int | None = Field(default=None, ge=0)
    """After so many it ends as `undecided`. By default it runs to the budget, or 9 without one."""
    stall: Stall | None = None
    """A further reason to restart. By default the inner strategy alone decides."""

    def check_objectives(self, count: int, /) -> None:
        """Refuse a stall rule for several objectives."""
        if count > 1 and self.stall:
            raise TypeError("IPOP's stall rule watches one value: leave it out for several")

    def start(self, domain: AnyDomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return IPOPSearch(Family(domain, setup, stream), self, float(setup.size))


def may_restart(done: int, limit: int | None, setup: Setup) -> bool:
    """Whether another restart is due, by the rule of `IPOP.restarts`."""
    if limit is None:
        return setup.budget is not None or done < RESTARTS_WITHOUT_BUDGET
    return done < limit


@state
class IPOPSearch[D: AnyDomain](Succession[D]):
    """The runs, and the size of the next."""

    recipe: IPOP[D]
    next_size: float

    def launch(self) -> Child | None:
        """Start the next run."""
        family, recipe = self.family, self.recipe
        if not may_restart(family.born - 1, recipe.restarts, family.setup):
            return None
        setup = family.fresh(round(self.next_size))
        self.next_size = min(self.next_size, setup.size + 1) * recipe.growth
        return family.launch(recipe.inner, setup)

    def judge(self, child: Child, told: int) -> str | None:
        """The run's own verdict, or the stall rule's."""
        stall = self.recipe.stall
        return child.reason or stall.verdict(child, told) if stall else child.verdict()
