"""What the paper compares coupling with: as many runs, each on random numbers of its own."""

from pydantic import Field

from evotell.controllers.pool import Pool
from evotell.core.child import Child
from evotell.core.ordering import Population
from evotell.core.recall import Recall
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Proposal, Scored, Search, Setup
from evotell.core.stream import Stream


class UncoupledRuns(Controller[DomainT]):
    """Steps independent runs of a strategy together, to the end of a budget.

    With `remember`, that must not exceed the number of points that they can reach.
    """

    runs: int = Field(ge=1)
    remember: bool
    """Whether a point is evaluated once, as under `Coupled`."""

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin the runs."""
        runs = [Child.start(self.inner, domain, setup, stream.child(i)) for i in range(self.runs)]
        return UncoupledSearch(runs, Pool(domain, Recall() if self.remember else None))


@state
class UncoupledSearch(Search[None]):
    """The runs, all at the same step."""

    runs: list[Child]
    pool: Pool

    def ask(self, stream: Stream, /) -> Proposal[None]:
        """The new points of one step. Each run takes the next of the stream's draws."""
        for run in self.runs:
            if proposal := run.step(stream):
                self.pool.submit(proposal)
        return Proposal(self.pool.rows(), None)

    def tell(self, scored: Scored[None], /) -> None:
        """Finish the step."""
        self.pool.resolve(scored.scores)

    def population(self) -> Population:
        """The members of the run with the best point."""
        return min(self.runs, key=lambda run: run.best).search.population()
