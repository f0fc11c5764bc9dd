"""The base of a search that stands between its holder and one inner search."""

from typing import ClassVar

from evotell.core.arrays import Floats, Rows
from evotell.core.child import Child
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import Search


@state
class Wrapper[NoteT](Search[NoteT]):
    """Passes on every hook, so that a subclass writes `ask`, `tell` and only what it changes."""

    overlap: ClassVar[bool] = True

    inner: Child

    def population(self) -> Population:
        """The inner search's members."""
        return self.inner.search.population()

    def stop(self) -> Reason | None:
        """Why the inner search has ended, if it has."""
        return self.inner.reason

    def stalled(self) -> Reason | None:
        """Whether the inner search has ended or stagnated."""
        return self.inner.verdict()

    def learn(self, scored: Population, /) -> None:
        """Pass on others' results."""
        self.inner.learn(scored)

    def replan(self, left: int, /) -> None:
        """Pass on a change of the budget."""
        self.inner.replan(left)

    def hint(self, row: Rows, /) -> None:
        """Pass on a point that may be good."""
        self.inner.search.hint(row)

    def shape(self) -> Floats | None:
        """What the inner search has learnt of its basin."""
        return self.inner.search.shape()

    def report(self) -> Report:
        """The inner search's report."""
        return self.inner.search.report()
