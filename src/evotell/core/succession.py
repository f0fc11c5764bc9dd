"""The bases of the searches that hold a family of runs."""

from abc import abstractmethod
from typing import ClassVar

import attrs

from evotell.core.arrays import Floats, Rows
from evotell.core.child import Child, Ticket
from evotell.core.family import Family
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.several import AnyDomain
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream


@state
class Parent[D: AnyDomain](Search[Ticket]):
    """Passes the hooks on to its family, so that a subclass only says whose turn it is."""

    overlap: ClassVar[bool] = True

    family: Family[D]
    reason: Reason | None = attrs.field(default=None, kw_only=True)

    def learn(self, scored: Population, /) -> None:
        """Pass others' results to the live runs."""
        self.family.learn(scored)

    def replan(self, left: int, /) -> None:
        """Pass on a change of the budget."""
        self.family.replan(left)

    def population(self) -> Population:
        """The members of the leading run."""
        return self.family.population()

    def stop(self) -> Reason | None:
        """Why the search has ended, if it has."""
        return self.reason

    def shape(self) -> Floats | None:
        """What the runs have learnt of the best point's basin."""
        return self.family.shape

    def report(self) -> Report:
        """The record of the runs."""
        return self.family.report()


@state
class Succession[D: AnyDomain](Parent[D]):
    """A controller's search in which each run is followed by another.

    One run is live at a time, unless it is asked for more while that one waits for results. Then
    the next starts early, and the oldest run that has something to offer always goes first.
    """

    @abstractmethod
    def launch(self) -> Child | None:
        """Start the next run, if there is to be one now."""

    def judge(self, child: Child, told: int) -> str | None:
        """Why a run that was just told so many results should end, if it should."""
        return child.verdict()

    def ended(self, child: Child, outcome: str) -> None:
        """Learn from a run that has ended. Setting `reason` ends the whole search."""

    def exhausted(self) -> Reason:
        """Why the search has ended, once no run is live and none follows."""
        return Reason.UNDECIDED

    def ask(self, stream: Stream, /) -> Proposal[Ticket] | None:
        """The proposal of the oldest run that has one."""
        family, live = self.family, self.family.live
        while not self.reason:
            child = live[family.waiting] if family.waiting < len(live) else self.launch()
            if child is None:
                self.reason: Reason | None = None if live else self.exhausted()
                break
            if proposal := child.ask(stream):
                return proposal
            if child.reason:
                self._end(child, child.reason)
            else:
                family.waiting += 1
        return None

    def tell(self, scored: Scored[Ticket], /) -> None:
        """Route the results, and end their run if it is due."""
        child = self.family.tell(scored)
        if child and (outcome := self.judge(child, len(scored))):
            self._end(child, outcome)

    def _end(self, child: Child, outcome: str) -> None:
        self.family.retire(child, outcome)
        self.ended(child, outcome)

    def hint(self, row: Rows, /) -> None:
        """Pass a point that may be good to the oldest run."""
        for child in self.family.live[:1]:
            child.search.hint(row)
