"""The handle through which the driver and every controller hold a search."""

from evotell.core.arrays import Rows
from evotell.core.details import Details
from evotell.core.ordering import FAILED, Population, Score, Scores
from evotell.core.reason import Reason
from evotell.core.several import AnyDomain
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream

_MAX_IDLE_STEPS = 100_000


def allowance(domain: AnyDomain, size: int) -> int:
    """The evaluations that a population may spend in vain before it counts as stagnant."""
    return 100 + 20 * size + 4 * domain.moves


@state
class Child:
    """A search, with its counters and its best point."""

    search: AnySearch
    kind: str
    size: int
    patience: int | None
    """The stagnation rule's allowance, or None if the search has a stop rule of its own."""
    birth: Stream | None = None
    """For the first proposal, which coupled replicas must not share even after a restart."""
    reason: Reason | None = None
    open: int = 0
    tells: int = 0
    evaluations: int = 0
    improved_at: int = 0
    best: Score = FAILED
    best_row: Rows | None = None

    @staticmethod
    def start[D: AnyDomain](
        strategy: Strategy[D], domain: D, setup: Setup, stream: Stream
    ) -> Child:
        """Begin a run of a strategy."""
        search = strategy.start(domain, setup, stream)
        stops_itself = type(search).stop is not Search.stop
        patience = None if stops_itself else allowance(domain, setup.size)
        return Child(
            search, strategy.kind, setup.size, patience, stream.child(2**63), search.stop()
        )

    def step(self, stream: Stream) -> Proposal[Ticket] | None:
        """The search's next proposal, even an empty one. None if it must wait, or has ended."""
        if self.reason or (self.open and not self.search.overlap):
            return None
        if self.birth:
            stream, self.birth = self.birth, None
        proposal = self.search.ask(stream)
        if proposal is None:
            self.reason = self.search.stop()
            if not (self.reason or self.open):
                raise RuntimeError(f"{self.kind} proposes nothing, yet has not stopped")
            return None
        self.open += 1
        return Proposal(proposal.rows, Ticket(self, proposal.note, self.tells))

    def ask(self, stream: Stream) -> Proposal[Ticket] | None:
        """The next proposal that has something to evaluate."""
        for _ in range(_MAX_IDLE_STEPS):
            proposal = self.step(stream)
            if proposal is None or len(proposal.rows):
                return proposal
            proposal.note.tell(proposal.rows, Scores.repeat(FAILED, 0))
        raise RuntimeError(f"{self.kind} made {_MAX_IDLE_STEPS:,} empty proposals in a row")

    def learn(self, scored: Population) -> None:
        """Pass on others' results, unless it has ended. They do not count as its own."""
        if len(scored) and not self.reason:
            self.search.learn(scored)
            self.reason = self.search.stop()

    def replan(self, left: int) -> None:
        """Pass on how many more results it can expect, unless it has ended but for its budget."""
        if self.reason in (None, Reason.BUDGET):
            self.search.replan(left)
            self.reason = self.reason and self.search.stop()

    def verdict(self) -> Reason | None:
        """The search's own reason to stop or, if it has no rule, whether it has stagnated.

        It has when the time since its last improvement exceeds both its allowance and half of the
        time before, so that a slow search is given longer.
        """
        if self.patience is None:
            return self.reason or self.search.stalled()
        waited = self.evaluations - self.improved_at
        return Reason.STAGNATED if waited > max(self.patience, self.improved_at // 2) else None

    def champion(self) -> Population | None:
        """The best point that it was told, unless all failed."""
        return None if self.best_row is None else Population.single(self.best_row, self.best)


@state
class Ticket:
    """The note on a child's proposal, which leads its results back to it."""

    child: Child
    note: object
    tells: int

    def tell(self, rows: Rows, scores: Scores, details: Details | None = None) -> None:
        """Give the results to the child, unless it has ended meanwhile."""
        child = self.child
        child.open -= 1
        if child.reason:
            return
        if len(rows):
            index = scores.best()
            if (score := scores.at(index)) < child.best:
                child.best, child.best_row = score, rows[index].copy()
                child.improved_at = child.evaluations + index + 1
            child.evaluations += len(rows)
        child.search.tell(Scored(rows, scores, self.note, child.tells - self.tells, details))
        child.tells += 1
        child.reason = child.search.stop()

    def origin(self) -> Child:
        """The innermost run that the proposal came from."""
        return self._innermost().child

    def draws(self) -> list[int] | None:
        """For each point, what fixes its seed, if the search has points share seeds."""
        note = self._innermost().note
        return note.draws if isinstance(note, Seeded) else None

    def _innermost(self) -> Ticket:
        ticket = self
        while type(ticket.note) is Ticket:
            ticket = ticket.note
        return ticket


@state
class Seeded:
    """The base of a note that may say which points of its proposal share a seed."""

    draws: list[int] | None
