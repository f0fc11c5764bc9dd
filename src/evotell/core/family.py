"""The runs of a controller: starting them, routing their results, and keeping their record."""

from collections import deque

import attrs

from evotell.core.arrays import Floats
from evotell.core.child import Child, Ticket
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.report import Estimate, Report, RunRecord, Slopes
from evotell.core.several import AnyDomain, Several
from evotell.core.state import state
from evotell.core.strategy import Scored, Setup, Strategy
from evotell.core.stream import Stream

_RECORDS_KEPT = 1000


def size_cap(domain: AnyDomain) -> int:
    """The size at which populations stop growing: 100,000 members, or 10 million numbers."""
    return max(2, min(100_000, 10_000_000 // max(1, domain.width)))


@state
class Family[D: AnyDomain]:
    """A controller's runs, live and ended."""

    domain: D
    setup: Setup
    stream: Stream
    live: list[Child] = attrs.field(factory=list[Child])
    """The oldest first."""
    started: list[int] = attrs.field(factory=list[int])
    records: deque[RunRecord] = attrs.field(factory=lambda: deque(maxlen=_RECORDS_KEPT))
    born: int = 0
    evaluations: int = 0
    champion: Population | None = None
    """The best point of the runs that have ended."""
    shape: Floats | None = None
    """What the last run to learn one knew of the champion's basin."""
    estimate: Estimate | None = None
    slopes: Slopes | None = None
    """Those of the last champion to have any."""
    waiting: int = 0
    """How many of the oldest runs are known to wait for results."""

    def fresh(self, size: int, scale: float = 1.0) -> Setup:
        """The setup of an independent run. Only the first hears of the known points."""
        setup = self.setup
        size = min(size, max(setup.size, size_cap(self.domain)))
        budget = self.left()
        if self.born:
            return Setup(size, self.domain.nobody(), budget, scale, noisy=setup.noisy)
        return attrs.evolve(setup, size=size, budget=budget, scale=scale * setup.scale)

    def left(self) -> int | None:
        """The evaluations that are left of the budget, if there is one."""
        return None if self.setup.budget is None else max(0, self.setup.budget - self.evaluations)

    def replan(self, left: int) -> None:
        """Change the budget, for the live runs too."""
        self.setup = attrs.evolve(self.setup, budget=self.evaluations + left)
        for child in self.live:
            child.replan(left)

    def launch(self, strategy: Strategy[D], setup: Setup) -> Child:
        """Start a run. It is born from the controller's own birth stream, not from a step's."""
        child = Child.start(strategy, self.domain, setup, self.stream.child(self.born))
        self.born += 1
        self.live.append(child)
        self.started.append(self.evaluations)
        return child

    def tell(self, scored: Scored[Ticket]) -> Child | None:
        """Route results to their run, and return it unless it has been retired."""
        self.evaluations += len(scored.rows)
        scored.note.tell(scored.rows, scored.scores, scored.details)
        self.waiting = 0
        return scored.note.child if scored.note.child in self.live else None

    def learn(self, scored: Population) -> None:
        """Pass others' results to the live runs, and keep the best of them as known points."""
        known = Population.join(scored[~scored.scores.failed], self.setup.known)
        most = max(len(self.setup.known), self.setup.size)
        self.setup = attrs.evolve(self.setup, known=known.fittest(most))
        self.waiting = 0
        for child in self.live:
            child.learn(scored)

    def retire(self, child: Child, outcome: str) -> None:
        """End a run. Its late results will be dropped."""
        report = child.search.report()
        index = self.live.index(child)
        self.records.append(self._record(child, self.started.pop(index), outcome, report))
        del self.live[index]
        self.waiting = min(self.waiting, index)
        child.reason = child.reason or Reason.UNFINISHED
        self.estimate = _better(self.estimate, report.estimate)
        if self.champion is None or child.best < self.champion.scores.at(0):
            self.champion, self.slopes = child.champion(), report.slopes or self.slopes
            if (shape := child.search.shape()) is not None:
                self.shape = shape

    def population(self) -> Population:
        """The members of the live run with the best point, and the champion if that is better.

        With several objectives no point is the best, so it is the members of every live run.
        """
        if isinstance(self.domain, Several):
            return Population.join(
                self.domain.nobody(), *(c.search.population() for c in self.live)
            )
        leader = min(self.live, key=lambda child: child.best, default=None)
        members = leader.search.population() if leader else self.domain.nobody()
        if self.champion and not (leader and leader.best <= self.champion.scores.at(0)):
            return Population.join(self.champion, members)
        return members

    def report(self) -> Report:
        """The last thousand runs, in the order in which they started."""
        records, estimate, slopes = list(self.records), self.estimate, self.slopes
        for child, started in zip(self.live, self.started, strict=True):
            report = child.search.report()
            records.append(self._record(child, started, Reason.UNFINISHED, report))
            estimate = _better(estimate, report.estimate)
            if self.champion is None or child.best < self.champion.scores.at(0):
                slopes = report.slopes or slopes
        records.sort(key=lambda run: run.started)
        return Report(tuple(records), estimate=estimate, slopes=slopes)

    def _record(self, child: Child, started: int, outcome: str, report: Report) -> RunRecord:
        times = started, child.evaluations, self.evaluations
        return RunRecord(child.kind, child.size, *times, child.best, str(outcome), report.runs)


def _better(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    """The estimate that is better after allowing two standard errors for luck."""
    return min(
        filter(None, (first, second)),
        key=lambda e: (e.score.violation, e.score.value + 2 * e.error),
        default=None,
    )
