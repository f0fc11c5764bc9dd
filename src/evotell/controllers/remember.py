"""A memory of results, around any strategy."""

from evotell.controllers.pool import Pool
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.recall import Recall
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Proposal, Scored, Setup
from evotell.core.stream import Stream
from evotell.core.wrapper import Wrapper

_MAX_REPEATS = 100_000  # known points in a row


class Remember(Controller[DomainT]):
    """Looks up recent points instead of evaluating them again, unless noise is declared.

    It ends as `converged` once it has seen every point of the space.
    """

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        if setup.noisy or self.noisy:
            return self.inner.start(domain, setup, stream)
        inner = Child.start(self.inner, domain, setup, stream)
        return RememberSearch(inner, domain, Recall.of(domain, setup.known), setup.budget is None)


@state
class RememberSearch(Wrapper[Pool]):
    """An inner search, and the results that it has been told."""

    domain: Domain
    recall: Recall
    endless: bool
    repeats: int = 0

    def ask(self, stream: Stream, /) -> Proposal[Pool] | None:
        """The new points of the next proposal that has any."""
        pool = Pool(self.domain, self.recall)
        while not self.stop() and (proposal := self.inner.ask(stream)):
            pool.submit(proposal)
            if pool.wanted:
                self.repeats = 0
                return Proposal(pool.rows(), pool)
            self.repeats += len(proposal.rows)
        return None

    def tell(self, scored: Scored[Pool], /) -> None:
        """Complete the proposal with what was known."""
        scored.note.resolve(scored.scores, scored.details)

    def stop(self) -> Reason | None:
        """Whether the inner search has ended, or finds no new points."""
        if len(self.recall) >= self.domain.cardinality:
            return Reason.CONVERGED
        if self.repeats > _MAX_REPEATS:
            return Reason.STAGNATED
        return self.inner.verdict() if self.endless else self.inner.reason

    def learn(self, scored: Population, /) -> None:
        """Remember others' results, and pass them on."""
        self.recall.add(self.domain, scored)
        super().learn(scored)
