"""The recipe of `Agreement`, and the order in which it starts its runs."""

import math

import attrs
from pydantic import Field

from evotell.controllers.agreement.optima import Descent, Optima
from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.family import Family, Succession
from evotell.core.ordering import FAILED, Score
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Setup, Strategy
from evotell.core.stream import Stream

_MAIN, _CHALLENGER, _FIRST_SCOUT = 0, 1, 2  # lanes; each further scout has another
_JOINED = "joined"
_NEAR = 0.01  # a share of each range
_MAIN_CREDIT, _SIDE_CREDIT = 0.8, 0.15  # before a lane has found anything
_SCOUTS, _SCOUTING = 25, 150  # for each vote: runs, or else evaluations for each variable
_GENERATIONS = 60  # of a scout's run, roughly
_EFFORT = 1000  # times the domain's moves


class Agreement(Controller[DomainT]):
    """Starts independent runs of growing size, and ends as `agreed` once enough found one best.

    Runs agree when their last values are the same to within about a billionth of how far they fell.
    Once two do, a run that closes in on the same point counts too, and ends early as "joined".
    """

    runs: int | None = Field(default=4, ge=2)
    """How many must agree. As many runs of the inner strategy must have ended, or one fewer if no
    run ended elsewhere. With None it makes no claim, and goes on."""
    growth: float = Field(default=1.7, ge=1, le=100)
    """The factor on the size from each run of the inner strategy to the next."""
    first: Strategy[DomainT] | None = None
    """What takes the place of the inner strategy's first run."""
    scouts: tuple[Strategy[DomainT], ...] = ()
    """Small runs in between, whose first steps are up to 100 times shorter than usual. The
    strategies that have found the best optima get the most evaluations. A claim also waits until
    the first scout has had 25 runs, or 150 evaluations a variable, for each of `runs`."""
    challenger: Strategy[DomainT] | None = None
    """Small runs that are told the optima so far, once there are two, and look for a better one.
    Only a run that finds one counts. A claim waits for half as many as of the first scout."""
    effort: int | None = Field(default=None, ge=1)
    """After so many evaluations it ends as `undecided`. By default it runs to the budget or,
    without one, to 25,000 for each number, 5,000 for each bit, or 500·n² for n items."""

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return AgreementSearch(
            Family(domain, setup, stream),
            self,
            Optima(domain),
            effort=self.effort or (_EFFORT * domain.moves if setup.budget is None else None),
            next_size=float(setup.size),
            ends=[0] * (_FIRST_SCOUT + len(self.scouts)),
            spent=[0] * (_FIRST_SCOUT + len(self.scouts)),
            best=setup.known.scores.at(0) if len(setup.known) else FAILED,
        )


@state
class AgreementSearch[D: Domain](Succession[D]):
    """The runs, each in the lane of its strategy, and the optima at which they ended."""

    recipe: Agreement[D]
    optima: Optima
    effort: int | None
    next_size: float
    ends: list[int]
    """How many runs of each lane have ended."""
    spent: list[int]
    """The evaluations of those."""
    best: Score
    descents: dict[Child, Descent] = attrs.field(factory=dict[Child, Descent])
    """Of the live runs."""

    def launch(self) -> Child | None:
        """Start a run in the lane that has had the least for its credit."""
        lanes = self._side_lanes()
        lane = min((_MAIN, *lanes), key=lambda lane: self._served(lane, lanes.get(lane)))
        if self._has_votes():
            lane = self._lacking() or _MAIN
        strategy, setup = self._side_run(lane, lanes[lane]) if lane != _MAIN else self._main_run()
        # With one optimum known, a run that is behind is more likely slow than in another basin.
        if len(self.optima.found) > 1:
            setup = attrs.evolve(setup, rival=self.best)
        child = self.family.launch(strategy, setup)
        self.descents[child] = Descent(lane)
        return child

    def _side_lanes(self) -> dict[int, Strategy[D]]:
        lanes = dict(enumerate(self.recipe.scouts, _FIRST_SCOUT))
        if self.recipe.challenger and len(self.optima.found) > 1:
            lanes[_CHALLENGER] = self.recipe.challenger
        return lanes

    def _main_run(self) -> tuple[Strategy[D], Setup]:
        family, recipe = self.family, self.recipe
        setup = family.fresh(round(self.next_size))
        self.next_size = min(self.next_size, setup.size + 1) * recipe.growth
        if family.born or recipe.first is None:
            return recipe.inner, setup
        # An outer controller may have changed the size, and then the first run follows in ratio.
        usual = recipe.default_size(family.domain)
        size = recipe.first.first_size(family.domain) * setup.size // usual
        return recipe.first, family.fresh(max(1, size))

    def _side_run(self, lane: int, strategy: Strategy[D]) -> tuple[Strategy[D], Setup]:
        family = self.family
        size = strategy.first_size(family.domain)
        if lane == _CHALLENGER:
            return strategy, attrs.evolve(family.fresh(size), known=self.optima.points())
        return strategy, family.fresh(size, scale=0.01 ** family.stream.uniform(1).item())

    def _served(self, lane: int, side: Strategy[D] | None) -> float:
        live = (run for run, descent in self.descents.items() if descent.lane == lane)
        spent = self.spent[lane] + sum(max(run.evaluations, 10 * run.size) for run in live)
        if side:  # a run is paid for in advance, or a long scout would hold up the second main run
            spent += _GENERATIONS * side.first_size(self.family.domain)
        return spent / ((_SIDE_CREDIT if side else _MAIN_CREDIT) + self.optima.credit(lane))

    def judge(self, child: Child, told: int) -> str | None:
        """Follow the run's descent, and say whether it has ended or need not go on."""
        (descent := self.descents[child]).add(child.best)
        self.best = min(self.best, child.best)
        if self.effort and self.family.evaluations >= self.effort:
            self.reason: Reason | None = Reason.UNDECIDED
        return _JOINED if descent.lane != _CHALLENGER and self._joins(child) else child.verdict()

    def _joins(self, child: Child) -> bool:
        """Whether the better half of a run has closed in on a best that two others reached."""
        domain, row = self.family.domain, child.best_row
        if row is None or self.optima.votes(self.best) < 2 or domain.cardinality < math.inf:
            return False
        if not domain.close(row, best := self.optima.found[0].row, _NEAR):
            return False
        members = child.search.population()
        return domain.close(members.fittest((len(members) + 1) // 2).rows, best, _NEAR)

    def ended(self, child: Child, outcome: str) -> None:
        """Count the run's end as a vote, and see whether the votes are enough."""
        descent, optima, runs = self.descents.pop(child), self.optima, self.recipe.runs
        self.spent[descent.lane] += max(1, child.evaluations)
        counts = descent.lane != _CHALLENGER or child.best < optima.bound()
        found_best = counts and optima.add(child.best_row, descent, joined=outcome == _JOINED)
        self.ends[descent.lane] += 1
        if descent.lane == _MAIN and found_best and runs and self.ends[_MAIN] >= runs:
            self.next_size = child.size  # this size is enough, so repeat it
        if self._has_votes() and self._lacking() is None:
            self.reason = Reason.AGREED

    def _has_votes(self) -> bool:
        return self.optima.votes(self.best) >= (self.recipe.runs or math.inf)

    def _lacking(self) -> int | None:
        """A lane whose runs could still overturn the best, if one has not had enough of them."""
        runs = self.recipe.runs or 0
        if self.ends[_MAIN] + (len(self.optima.found) == 1) < runs:
            return _MAIN
        # A narrow basin is found by many starts, not by a large population.
        lanes, width = self._side_lanes(), self.family.domain.width
        for lane, votes in ((_CHALLENGER, runs / 2), (_FIRST_SCOUT, runs)):
            most_runs, most_spent = _SCOUTS * votes, _SCOUTING * votes * width
            if lane in lanes and self.ends[lane] < most_runs and self.spent[lane] < most_spent:
                return lane
        return None

    def report(self) -> Report:
        """The runs, and where they ended."""
        return attrs.evolve(self.family.report(), agreement=self.optima.record())
