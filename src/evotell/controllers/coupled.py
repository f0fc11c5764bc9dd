"""Stopping by sampled coupling from the past: replicas share their randomness until they merge."""

from typing import Generic, TypeVar

import attrs
import numpy as np
from pydantic import Field

from evotell.controllers.memory import Memory, keys_of, scores_of
from evotell.core import codec
from evotell.core.arrays import Rows
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domain
from evotell.core.doubling import Clock, Schedule
from evotell.core.ordering import Population, Score
from evotell.core.reason import Reason
from evotell.core.report import CoalescenceRecord, Report
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Proposal, Scored, Search, Setup
from evotell.core.stream import Stream

D = TypeVar("D", bound=Domain)


class Coupled(Controller[DomainT]):
    """Runs replicas from independent starts on the same random numbers, and stops when they agree.

    They agree when their populations are equal. On reals, or where the population is not the
    whole state, they agree when their best points are within `tolerance` and each has settled: it
    has stopped, or its best has survived a doubling of its evaluations.

    Coalescence is evidence, not proof: shared noise can also herd replicas into one wrong basin.
    """

    replicas: int = Field(default=10, ge=2, le=10_000)
    schedule: Schedule = "forward"
    """ "forward" runs on, and compares after every step. "backward" is true coupling from the
    past: it replays from the first populations, from twice as far back each time. "paper" replays
    the same maps from where the replicas are, and twice as many each time."""
    tolerance: float = Field(default=1e-3, ge=0, le=1)
    """How near best points must be, as a share of each variable's range."""
    remember: bool = True
    """Whether a point is evaluated once, however many replicas or replays propose it."""
    max_steps: int = Field(default=200_000, ge=1)
    """After so many steps it ends as `undecided`. Remembered points spend none of the budget."""

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        memory = Memory.for_width(domain.width) if self.remember and not self.noisy else None
        search = Coupling(self, domain, setup, stream, memory)
        search.found()
        return search


@state
class Coupling(Search[None], Generic[D]):
    """The replicas that still differ, all at the same step."""

    recipe: Coupled[D]
    domain: D
    setup: Setup
    births: Stream
    memory: Memory | None
    replicas: list[Child] = attrs.field(factory=list[Child])
    founding: bool = True
    """Whether the step under way evaluates the first populations. It does not count as time."""
    clock: Clock | None = None
    steps: int = 0
    waiting: list[tuple[Proposal[Ticket], list[Score | int]]] = attrs.field(
        factory=list[tuple[Proposal[Ticket], list[Score | int]]]
    )
    """Proposals of this step, with each point's score or its row in the proposal that is out."""
    distinct: list[tuple[int, int]] = attrs.field(factory=list[tuple[int, int]])
    reason: Reason | None = None

    def found(self) -> None:
        """Start the replicas, the same way every time. Only the first hears of known points."""
        independent = attrs.evolve(self.setup, known=self.domain.nobody(), shape=None)
        self.replicas = [
            Child.start(
                self.recipe.inner,
                self.domain,
                independent if index else self.setup,
                self.births.child(index),
            )
            for index in range(self.recipe.replicas)
        ]
        self.founding, self.distinct = True, [(0, len(self.replicas))]

    def ask(self, stream: Stream, /) -> Proposal[None] | None:
        """Step the replicas until one proposes a point whose result is not known."""
        # The maps come from the step stream, so that an outer `Coupled` couples these too.
        clock = self.clock = self.clock or Clock(stream.child(stream.draws), self.recipe.schedule)
        while not self.reason:
            if wanted := self._step(clock):
                return Proposal(np.array(wanted), None)
            self._finish_step(clock)
        return None

    def tell(self, scored: Scored[None], /) -> None:
        """Finish the step that was waiting for these results."""
        told = [scored.scores.at(index) for index in range(len(scored))]
        if self.memory:
            for key, score in zip(keys_of(scored.rows), told, strict=True):
                self.memory.keep(key, score)
        for proposal, answers in self.waiting:
            scores = [told[answer] if isinstance(answer, int) else answer for answer in answers]
            proposal.note.tell(proposal.rows, scores_of(scores))
        self.waiting = []
        if self.clock:
            self._finish_step(self.clock)

    def _step(self, clock: Clock) -> list[Rows]:
        """Ask every replica, and return the points that need evaluating."""
        wanted: list[Rows] = []
        places: dict[bytes, int] = {}
        for index, replica in enumerate(self.replicas):
            # First populations are independent, whichever stream a strategy draws them from.
            stream = self.births.child(len(self.replicas) + index) if self.founding else clock.map()
            proposal = replica.step(stream)
            if proposal is None:
                continue
            answers: list[Score | int] = []
            for at, key in enumerate(keys_of(proposal.rows)):
                answer = (self.memory.recall(key) or places.get(key)) if self.memory else None
                if answer is None:
                    answer = places[key] = len(wanted)
                    wanted.append(proposal.rows[at])
                answers.append(answer)
            scores = [answer for answer in answers if not isinstance(answer, int)]
            if len(scores) == len(answers):
                proposal.note.tell(proposal.rows, scores_of(scores))
            else:
                self.waiting.append((proposal, answers))
        return wanted

    def _finish_step(self, clock: Clock) -> None:
        if self.founding:
            self.founding = False
            return
        self.steps += 1
        self._merge(clock)
        if clock.tick():
            if self._agree():
                self.reason = Reason.COALESCED
                return
            if all(replica.reason for replica in self.replicas):
                self.reason = Reason.UNDECIDED
            elif self.steps < self.recipe.max_steps:
                clock.extend()
                if clock.schedule == "backward":
                    self.found()
        if self.steps >= self.recipe.max_steps:
            self.reason = Reason.UNDECIDED

    def _merge(self, clock: Clock) -> None:
        """Keep one of any replicas whose whole states are equal: they would stay equal."""
        kept: dict[object, Child] = {}
        for replica in self.replicas:
            key: object = replica.search.population().rows.tobytes()
            if key in kept and not replica.search.memoryless and not self._same(replica, kept[key]):
                key = replica
            kept.setdefault(key, replica)
        if len(kept) < len(self.replicas):
            self.replicas = list(kept.values())
            time = clock.horizon if clock.schedule == "forward" else clock.position + 1
            self.distinct.append((self.steps if clock.schedule == "paper" else time, len(kept)))

    def _same(self, one: Child, other: Child) -> bool:
        return codec.encode(one.search, [self.domain]) == codec.encode(other.search, [self.domain])

    def _agree(self) -> bool:
        first = self.replicas[0]
        if first.search.memoryless and self.domain.cardinality < np.inf:
            return len(self.replicas) == 1
        return all(
            (replica.reason or replica.evaluations >= 2 * replica.improved_at + self.domain.moves)
            and replica.best_row is not None
            and first.best_row is not None
            and self.domain.close(replica.best_row, first.best_row, self.recipe.tolerance)
            for replica in self.replicas
        )

    def _leader(self) -> Child:
        return min(self.replicas, key=lambda replica: replica.best)

    def population(self) -> Population:
        """The members of the replica with the best point."""
        return self._leader().search.population()

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.reason

    def report(self) -> Report:
        """How the replicas merged, and what the leading one reports of its own work."""
        record = CoalescenceRecord(tuple(self.distinct), None, None)
        if self.clock and self.reason is Reason.COALESCED:
            record = CoalescenceRecord(record.distinct, self.clock.horizon, self.population())
        inner = self._leader().search.report()
        return Report(inner.runs, record, estimate=inner.estimate)
