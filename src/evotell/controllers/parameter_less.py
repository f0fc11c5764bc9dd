"""The parameter-less race of populations (G. Harik and F. Lobo, 1999), around any strategy."""

from typing import ClassVar, Generic, Literal, TypeVar

from pydantic import Field

from evotell.controllers.ipop import may_restart
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import Population, Scores
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Proposal, Scored, Search, Setup
from evotell.core.stream import Stream

D = TypeVar("D", bound=Domain)

_BASE = 4


class ParameterLess(Controller[DomainT]):
    """Races populations that double in size, and drops those that a larger one has overtaken.

    Each gets four generations, and so twice the evaluations, for each one of the next.
    """

    compare: Literal["ranks", "means"] = "ranks"
    """By mean rank in the two populations pooled, which survives failures and any scaling, and a
    search that stops is dropped too. Or by mean value, as in the original."""
    populations: int | None = Field(default=None, ge=1)
    """Once so many have run, it ends as `undecided`. By default it runs to the budget, or 10."""

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return Race(Family(domain, setup, stream), self, setup.size)


@state
class Race(Search[Ticket], Generic[D]):
    """The populations, from the smallest, and the base-4 counter that says whose turn it is."""

    overlap: ClassVar[bool] = True

    family: Family[D]
    recipe: ParameterLess[D]
    next_size: int
    counter: int = 1
    asked: int = 0
    """The evaluations of this turn so far. A generation is as many as the population's size."""
    reason: Reason | None = None

    def ask(self, stream: Stream, /) -> Proposal[Ticket] | None:
        """A proposal of the population whose turn it is or, if that must wait, of a larger one."""
        live, turn = self.family.live, _trailing_zeros(self.counter)
        place = turn
        while child := live[place] if place < len(live) else self._launch():
            if proposal := child.ask(stream):
                self.asked += len(proposal.rows) * (place == turn)
                if place == turn and self.asked >= child.size:
                    self.counter, self.asked = self.counter + 1, 0
                return proposal
            if child.reason:
                self._drop([child], child.reason)
                place = turn = 0
            else:
                place += 1
        if turn:  # the race is closed to newcomers, so the turn passes on
            self.counter, self.asked = self.counter + 1, 0
            return self.ask(stream)
        self.reason = None if live else Reason.UNDECIDED
        return None

    def tell(self, scored: Scored[Ticket], /) -> None:
        """Route the results and, after a generation, drop whoever has lost."""
        child = self.family.tell(scored)
        if child is None:
            return
        by_ranks = self.recipe.compare == "ranks"
        if reason := child.verdict() if by_ranks or not self._is_open() else child.reason:
            self._drop([child], reason)
        elif child.evaluations % child.size < len(scored):
            live, members = self.family.live, child.search.population()
            for place in reversed(range(live.index(child))):
                if _is_fitter(members, live[place].search.population(), by_ranks):
                    self._drop(live[: place + 1], "overtaken")
                    break

    def _is_open(self) -> bool:
        limit = self.recipe.populations
        return may_restart(self.family.born - 1, limit and limit - 1, self.family.setup)

    def _launch(self) -> Child | None:
        if not self._is_open():
            return None
        setup = self.family.fresh(self.next_size)
        self.next_size = 2 * setup.size
        return self.family.launch(self.recipe.inner, setup)

    def _drop(self, losers: list[Child], outcome: str) -> None:
        for child in losers:
            self.family.retire(child, outcome)
        self.counter, self.asked = 1, 0

    def population(self) -> Population:
        """The members of the leading population."""
        return self.family.population()

    def stop(self) -> Reason | None:
        """Why the race has ended, if it has."""
        return self.reason

    def report(self) -> Report:
        """The record of the populations."""
        return self.family.report()


def _trailing_zeros(counter: int) -> int:
    return 0 if counter % _BASE else 1 + _trailing_zeros(counter // _BASE)


def _is_fitter(larger: Population, smaller: Population, by_ranks: bool) -> bool:
    if not (len(larger) and len(smaller)):
        return False
    pooled = Scores.join(larger.scores, smaller.scores)
    merits = pooled.ranks() if by_ranks or not pooled.usable.all() else pooled.values
    return bool(merits[: len(larger)].mean() < merits[len(larger) :].mean())
