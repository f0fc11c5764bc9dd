"""The parameter-less race of populations (G. Harik and F. Lobo, 1999), around any strategy."""

from typing import ClassVar, Literal

import attrs
from pydantic import Field

from evotell.controllers.ipop import may_restart
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import Scores
from evotell.core.reason import Reason
from evotell.core.several import AnyDomain, Several, Tradeoffs
from evotell.core.state import state
from evotell.core.strategy import (
    AnyDomainT,
    AnySearch,
    Controller,
    Proposal,
    Scored,
    Serves,
    Setup,
    Strategy,
)
from evotell.core.stream import Stream
from evotell.core.succession import Parent

_BASE = 4


class ParameterLess(Controller[AnyDomainT]):
    """Races populations that double in size, and drops those that a larger one has overtaken.

    Each gets four generations, and so twice the evaluations, for each one of the next.
    """

    serves: ClassVar[Serves] = "any"

    compare: Literal["ranks", "means"] = "ranks"
    """By mean rank in the two populations pooled, which survives failures and any scaling, and a
    search that stops is dropped too. Or by mean value, as in the original."""
    populations: int | None = Field(default=None, ge=1)
    """Once so many have run, it ends as `undecided`. By default it runs to the budget, or 10."""

    @staticmethod
    def thesis[D: Domain](inner: Strategy[D], size: int | None = None) -> ParameterLess[D]:
        """The race as published, and as the thesis on population sizes ran it."""
        return ParameterLess(inner=inner, size=size, compare="means")

    def check_objectives(self, count: int, /) -> None:
        """Refuse to compare means for several objectives."""
        if count > 1 and self.compare == "means":
            raise TypeError("several objectives have no mean value: ParameterLess compares ranks")

    def start(self, domain: AnyDomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return Race(Family(domain, setup, stream), self, setup.size)


@state
class Race[D: AnyDomain](Parent[D]):
    """The populations, from the smallest, and the base-4 counter that says whose turn it is."""

    recipe: ParameterLess[D]
    next_size: int
    standings: list[Scores] = attrs.field(factory=list[Scores])
    """Each live population's scores after its last whole generation, the best first."""
    counter: int = 1
    asked: int = 0
    """The evaluations of this turn so far. A generation is as many as the population's size."""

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
        self.reason: Reason | None = None if live else Reason.UNDECIDED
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
            self._judge(child, by_ranks)

    def _judge(self, child: Child, by_ranks: bool) -> None:
        live, standings = self.family.live, self.standings
        place, scores = live.index(child), child.search.population().scores
        before, now = standings[place], scores[scores.order()]
        standings[place] = now
        losers = [live[i] for i in range(place) if _is_fitter(now, standings[i], by_ranks)]
        # Without elitism a population can also fall behind by its own step.
        several = isinstance(self.family.domain, Several)
        slipped = several or len(before) != len(now) or before.beats(now).any()
        if slipped and any(_is_fitter(other, now, by_ranks) for other in standings[place + 1 :]):
            losers.append(child)
        if losers:
            self._drop(losers, "overtaken")

    def _is_open(self) -> bool:
        limit = self.recipe.populations
        return may_restart(self.family.born - 1, limit and limit - 1, self.family.setup)

    def _launch(self) -> Child | None:
        if not self._is_open():
            return None
        setup = self.family.fresh(self.next_size)
        self.next_size = 2 * setup.size
        self.standings.append(self.family.domain.nobody().scores)
        return self.family.launch(self.recipe.inner, setup)

    def _drop(self, losers: list[Child], outcome: str) -> None:
        for child in losers:
            del self.standings[self.family.live.index(child)]
            self.family.retire(child, outcome)
        self.counter, self.asked = 1, 0


def _trailing_zeros(counter: int) -> int:
    return 0 if counter % _BASE else 1 + _trailing_zeros(counter // _BASE)


def _is_fitter(larger: Scores, smaller: Scores, by_ranks: bool) -> bool:
    """Whether the larger population has the better mean. Both are sorted."""
    if not (len(larger) and len(smaller)):
        return False
    if isinstance(larger, Tradeoffs):
        ranks = Scores.join(larger, smaller).ranks()
        return bool(ranks[: len(larger)].mean() < ranks[len(larger) :].mean())
    if not by_ranks and larger.at(-1).usable and smaller.at(-1).usable:
        return bool((larger.values / len(larger)).sum() < (smaller.values / len(smaller)).sum())
    # Its mean rank in the pool is the better one just when it wins most pairings, ties counting
    # half. Counting those takes no pass over the larger population.
    wins, unbeaten = (larger.keys.searchsorted(smaller.keys, side) for side in ("left", "right"))
    return bool((wins + unbeaten).sum() > len(larger) * len(smaller))
