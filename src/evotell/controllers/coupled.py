"""Stopping by sampled coupling from the past: replicas share their randomness until they merge."""

from typing import Annotated, cast

import attrs
from pydantic import Field

from evotell.controllers.guarantee import Guarantee, Scout
from evotell.controllers.pool import Pool
from evotell.controllers.replicas import Replicas
from evotell.core.arrays import Floats
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.doubling import Clock, Drawn, Echo, Schedule
from evotell.core.family import Family
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.recall import Recall
from evotell.core.report import CoalescenceRecord, Report
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Proposal, Scored, Search, Setup
from evotell.core.stream import Stream

MAX_REPLICAS = 10_000
_MAX_NUMBERS = 200_000_000
_IDLE_STEPS = 2000
_REPLICAS, _SCOUTS = range(2)


class Coupled(Controller[DomainT]):
    """Runs replicas from independent starts on the same random numbers, and stops when they agree.

    They agree when their populations are equal. On reals, or where the population is not the
    whole state, they agree when their best points are within `tolerance` and each has settled: it
    has stopped, or its best has survived a doubling of its evaluations.

    Coalescence is evidence, not proof: shared noise can also herd replicas into one wrong basin.
    """

    replicas: Annotated[int, Field(ge=2, le=MAX_REPLICAS)] | Guarantee = 10
    """How many, or the guarantee from which that follows."""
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

    def count(self, size: int) -> int:
        """The number of replicas, if each has a population of this size."""
        return self.replicas if isinstance(self.replicas, int) else self.replicas.replicas(size)

    def check(self, domain: Domain, /) -> None:
        """Refuse more replicas than memory holds."""
        size = self.first_size(cast("DomainT", domain))
        count = self.count(size)
        if count > MAX_REPLICAS:
            raise ValueError(
                f"{self.replicas!r} needs {count:,} replicas of size {size:,}, past the limit of "
                f"{MAX_REPLICAS:,}: ask for a larger fraction, or set a larger size"
            )
        if count * size * domain.width > _MAX_NUMBERS:
            raise ValueError(
                f"{count:,} replicas of size {size:,} with {domain.width:,} variables "
                f"are past the limit of {_MAX_NUMBERS:,} numbers"
            )

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run. Only the first replica hears of known points."""
        starts = [setup.known] + [domain.nobody()] * (self.count(setup.size) - 1)
        remember = self.remember and not (self.noisy or setup.noisy)
        pool = Pool(domain, Recall.of(domain, setup.known) if remember else None)
        unborn = Replicas(Family(domain, setup, stream), self.tolerance)
        search = Coupling(self, stream, starts, pool, unborn)
        if isinstance(self.replicas, Guarantee):
            search.scouts = [
                Scout.start(domain, setup.size, known, stream.child(_SCOUTS).child(index))
                for index, known in enumerate(starts)
            ]
        return search


@state
class Coupling[D: Domain](Search[None]):
    """Takes the replicas through the clock's steps together."""

    recipe: Coupled[D]
    births: Stream
    starts: list[Population]
    """The points that each replica knows at its birth."""
    pool: Pool
    replicas: Replicas[D]
    scouts: list[Child] = attrs.field(factory=list[Child])
    founded: bool = False
    """Whether the first populations have their results. Getting those does not count as time."""
    clock: Clock | None = None
    steps: int = 0
    told_at: int = 0
    """The last step that evaluated anything."""
    reason: Reason | None = None
    final: Population | None = None

    def ask(self, stream: Stream, /) -> Proposal[None] | None:
        """Step the replicas until one proposes a point whose result is not known."""
        while not self.reason:
            if self.scouts:
                self._step(self.scouts, stream)
            elif not self.founded:
                births = self.births.child(_REPLICAS)
                self.replicas = self.replicas.reborn(self.recipe.inner, self.starts, births)
                self._step(self.replicas.live, stream)  # a run's first step has its own numbers
            else:
                # The maps come from a step's stream, so that an outer `Coupled` couples these too.
                self.clock = self.clock or Clock(stream.child(stream.draws), self.recipe.schedule)
                self._step(self.replicas.live, self.clock.map())
            if self.pool.wanted:
                return Proposal(self.pool.rows(), None)
            self._finish_step()
        return None

    def tell(self, scored: Scored[None], /) -> None:
        """Finish the step that was waiting for these results."""
        self.replicas.family.evaluations += len(scored.rows)
        self.told_at = self.steps
        self.pool.resolve(scored.scores, scored.details)
        self._finish_step()

    def _step(self, runs: list[Child], stream: Stream) -> None:
        drawn: Drawn = {}
        for run in runs:
            if proposal := run.step(Echo(stream.address, 0, drawn)):
                self.pool.submit(proposal)

    def _finish_step(self) -> None:
        if self.scouts:
            self.starts, self.scouts = [scout.search.population() for scout in self.scouts], []
        elif not self.founded or self.clock is None:
            self.founded = True
        else:
            self.steps += 1
            self._advance(self.clock)

    def _advance(self, clock: Clock) -> None:
        replicas = self.replicas
        replicas.review()
        due = clock.tick()
        # Finite chains may still merge among known points. Other searches would only spin there.
        spinning = not replicas.exact and self.steps > 4 * self.told_at + _IDLE_STEPS
        if due and replicas.agree():
            self._end(Reason.COALESCED)
        elif self.steps >= self.recipe.max_steps or spinning or (due and replicas.stuck()):
            self._end(Reason.UNDECIDED)
        elif due:
            clock.extend()
            self.founded = clock.schedule != "backward"

    def _end(self, reason: Reason) -> None:
        self.reason, self.final = reason, self.population()
        self.replicas.end(reason)

    def population(self) -> Population:
        """The members of the replica with the best point."""
        return self.final or self.replicas.population()

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.reason

    def shape(self) -> Floats | None:
        """What the best replica learnt of its basin."""
        return self.replicas.family.shape

    def report(self) -> Report:
        """Each replica's run, and how they merged."""
        record = CoalescenceRecord(tuple(self.replicas.distinct), None, None)
        if self.clock and self.reason is Reason.COALESCED:
            record = CoalescenceRecord(record.distinct, self.clock.horizon, self.final)
        return attrs.evolve(self.replicas.family.report(), coalescence=record)
