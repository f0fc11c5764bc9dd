"""The search of `Portfolio` and `Agreement`: whose turn it is, and when the votes are enough."""

import math
from operator import attrgetter
from typing import ClassVar

import attrs

from evotell.controllers.race.basin import Basin, Edges, Survey, fine_axes
from evotell.controllers.race.lanes import Lane
from evotell.controllers.race.optima import Descent, Optima, Optimum
from evotell.core.arrays import Floats
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

_JOINED = "joined"
_SCOUTS, _SCOUTING = 25, 150  # for each vote: runs, or else evaluations for each variable
_EFFORT, _TURN = 1000, 16  # times the domain's moves
_FULL_DESCENTS = 4
_LINES = 8  # through an optimum that two runs have reached
_TURNS = 20  # the fewest in a budget
_OPENING = 100  # evaluations


@state
class AgreementSearch[D: Domain](Search[Ticket]):
    """The lanes, their live runs, and the optima at which the others ended."""

    overlap: ClassVar[bool] = True

    family: Family[D]
    lanes: list[Lane[D]]
    first: Lane[D] | None
    optima: Optima
    runs: int | None
    growth: float
    effort: int | None
    in_turn: bool
    """Whether a run starts only when no other has anything to offer."""
    best: Score
    descents: dict[Child, Descent] = attrs.field(factory=dict[Child, Descent])
    """Of the live runs."""
    queue: list[int] = attrs.field(factory=list[int])
    """The lanes that may run, the most deserving first. It stands for one turn."""
    turn: int = 0
    """The evaluations that are left of this turn."""
    check: tuple[Child, Optimum] | None = None
    """A look around the best optimum that is under way."""
    bordered: Optimum | None = None
    """The last flat optimum whose edges were sought."""
    reason: Reason | None = None

    @staticmethod
    def of(  # noqa: PLR0917
        family: Family[D],
        lanes: list[Lane[D]],
        first: Lane[D] | None,
        runs: int | None,
        growth: float,
        effort: int | None,
        *,
        in_turn: bool,
    ) -> AgreementSearch[D]:
        """A race that has yet to begin."""
        domain, setup = family.domain, family.setup
        effort = effort or (_EFFORT * domain.moves if setup.budget is None else None)
        best = setup.known.scores.at(0) if len(setup.known) else FAILED
        optima = Optima(domain)
        return AgreementSearch(family, lanes, first, optima, runs, growth, effort, in_turn, best)

    def ask(self, stream: Stream, /) -> Proposal[Ticket] | None:
        """A proposal of the most deserving lane that has one. If all wait, another run starts."""
        while not self.reason:
            if self.check and (proposal := self.check[0].ask(stream)):
                return proposal
            if self.turn <= 0:
                self._share_out()
            lane = self._next_lane()
            if proposal := (run := lane.ready[0]).ask(stream):
                lane.spent += len(proposal.rows)
                self.turn -= len(proposal.rows)
                return proposal
            lane.ready.popleft()
            if run.reason:
                self._end(run, run.reason)
        return None

    def _next_lane(self) -> Lane[D]:
        for index in self.queue:
            lane = self.lanes[index]
            if not (lane.live or self.in_turn):
                self._launch(index)
            if lane.ready:
                return lane
        self._share_out()
        return self._launch(self.queue[0])

    def _share_out(self) -> None:
        """Put first the lane that has had the least for its weight, or one that a claim lacks."""
        family, lanes = self.family, self.lanes
        budget, self.turn, live = family.setup.budget, self._turn_length(), self._contenders()
        credits = self.optima.credits(live)
        weights = {
            index: lane.weight(family.domain, budget) + credits[index]
            for index, lane in enumerate(lanes)
            if lane.role != "challenger" or lane.live or self._contested()
        }
        if live and live[0][0] <= self.best:
            weights[live[0][1]] += max(weights.values())
        self.queue = sorted(weights, key=lambda i: lanes[i].cost(self.turn) / weights[i])
        if not lanes[0].ends and lanes[0].spent < _OPENING:
            self.queue.sort(key=bool)
        if self._has_votes() and (lacking := self._lacking()) is not None:
            self.queue.sort(key=lambda index: index != lacking)
        if (left := family.left()) is not None:
            for index, weight in weights.items():
                for run in lanes[index].ready if lanes[index].strategy.paced else ():
                    run.replan(round(left * weight / sum(weights.values())))

    def _turn_length(self) -> int:
        budget = self.family.setup.budget or 2**62
        return min(_TURN * self.family.domain.moves, 1 + budget // _TURNS)

    def _contenders(self) -> list[tuple[Score, int]]:
        """The best scores of the live runs, with their lanes. One that crawls is left out."""
        runs = sorted((run for run in self.descents if run.best < FAILED), key=attrgetter("best"))
        if len(runs) > 1 and self.descents[runs[0]].crawling(runs[1].best):
            del runs[0]
        return [(run.best, self.descents[run].lane) for run in runs]

    def _launch(self, index: int) -> Lane[D]:
        family, lane = self.family, self.lanes[index]
        strategy, setup = lane.strategy, self._setup(index)
        if self.first and index == 0:
            strategy, self.first = self.first.strategy, None
        run = family.launch(strategy, setup)
        self.descents[run] = Descent(index, witness=lane.role != "challenger")
        lane.ready.append(run)
        lane.live += 1
        return lane

    def _setup(self, index: int) -> Setup:
        family, lane = self.family, self.lanes[index]
        scale, chance = 1.0, family.stream.uniform(1).item()
        if lane.role == "scout":
            scale = 0.01**chance
        elif lane.role == "challenger" and (radius := self.optima.radius()):
            # As often as not at one end: where the ripples are, or across the ranges.
            scale = min(400 * radius, 1) ** min(max(2 * chance - 0.5, 0), 1)
        setup = family.fresh(max(1, round(lane.size)), scale)
        if lane.role == "main":
            lane.size = min(lane.size, setup.size + 1) * self.growth
        if self.first and index == 0:
            return family.fresh(round(self.first.size))
        if lane.role == "challenger":
            setup = attrs.evolve(setup, known=self.optima.points())
        if lane.strategy.paced and setup.budget:
            weights = [other.weight(family.domain, family.setup.budget) for other in self.lanes]
            return attrs.evolve(
                setup, budget=math.ceil(setup.budget * weights[index] / sum(weights))
            )
        # With one optimum known, a run that is behind is more likely slow than in another basin.
        return attrs.evolve(setup, rival=self.best) if len(self.optima.found) > 1 else setup

    def tell(self, scored: Scored[Ticket], /) -> None:
        """Route the results, and end their run if it is due."""
        run = scored.note.child
        self.family.tell(scored)
        self.best = min(self.best, run.best)
        if self.effort and self.family.evaluations >= self.effort:
            self.reason = Reason.UNDECIDED
        if descent := self.descents.get(run):
            descent.add(run.best)
            if run.evaluations > (len(descent.marks) + 1) * self._turn_length() and descent.values:
                descent.marks.append(descent.values[-1])
            lane = self.lanes[descent.lane]
            if (
                outcome := _JOINED
                if lane.role != "challenger" and self._joins(run)
                else run.verdict()
            ):
                self._end(run, outcome)
            elif run not in lane.ready:
                lane.ready.appendleft(run)
        elif self.check and run is self.check[0] and run.reason:
            self._end_check(*self.check)

    def _joins(self, run: Child) -> bool:
        """Whether a run has come to the best optimum, or has closed in on one that others reached."""
        optima, row = self.optima, run.best_row
        if row is None or not (radius := optima.radius()) or self.best < optima.bound():
            return False
        domain, leader = self.family.domain, optima.found[0]
        if not domain.close(row, leader.row, radius):
            return False
        if run.best <= (0, leader.value + leader.tolerance()):
            return True
        # Runs from one point are cheap, so several go all the way, to see what the rays missed.
        if self.check or leader.ties < (2 if run.size > 1 else _FULL_DESCENTS):
            return False
        members = run.search.population()
        return domain.close(members.fittest((len(members) + 1) // 2).rows, leader.row, radius)

    def _end(self, run: Child, outcome: str) -> None:
        descent = self.descents.pop(run)
        lane = self.lanes[descent.lane]
        self.family.retire(run, outcome)
        if run in lane.ready:
            lane.ready.remove(run)
        lane.live, lane.ends, self.turn = lane.live - 1, lane.ends + 1, 0
        lane.spent += not run.evaluations
        found_best = self.optima.add(run.best_row, descent, joined=outcome == _JOINED)
        if lane.role == "main" and found_best and self.runs and lane.ends >= self.runs:
            lane.size = run.size  # this size is enough, so repeat it
        self._review()

    def _review(self) -> None:
        """Look around a best optimum that is new or flat, or else see if the votes are enough."""
        domain, found = self.family.domain, self.optima.found
        if self.check or not found:
            return
        leader = found[0]
        if not isinstance(domain, Cube) or not fine_axes(domain).any() or self.family.setup.noisy:
            leader.basin = Basin(precision=0.0)
        elif leader.basin is None or (leader.ties > 1 and leader.basin.lines < _LINES):
            lines = _LINES if leader.ties > 1 else 1
            self.check = Survey.of(domain, self.optima.points()[:1], lines), leader
        elif leader.scattered and leader is not self.bordered:
            edge = Score(0.0, leader.value + leader.tolerance())
            self.check, self.bordered = (Edges.of(domain, leader.row, edge), leader), leader
        if not self.check and self._has_votes() and self._lacking() is None:
            self.reason = Reason.AGREED

    def _end_check(self, check: Child, optimum: Optimum) -> None:
        self.check = None
        if isinstance(survey := check.search, Survey) and survey.centre.scores.at(0).value <= (
            optimum.value + optimum.tolerance()
        ):
            optimum.basin = survey.basin
        if isinstance(check.search, Edges):
            self._take_in(check.champion())
        self._review()

    def _take_in(self, found: Population | None) -> None:
        """Count a point that no independent run found as an optimum, if it is the best."""
        if found and (score := found.scores.at(0)).usable:
            self.best = min(self.best, score)
            follower = max(range(len(self.lanes)), key=lambda i: self.lanes[i].role == "challenger")
            self.optima.add(found.rows[0], Descent(follower, [score.value], witness=False))

    def _contested(self) -> bool:
        found = self.optima.found
        return len(found) > 1 or any(best.basin and best.basin.rippled for best in found)

    def _has_votes(self) -> bool:
        votes = self.optima.votes(self.best)
        return bool(self.runs and votes and votes >= self.optima.quorum(self.runs))

    def _lacking(self) -> int | None:
        """A lane whose runs could still overturn the best, if one has not had enough of them."""
        runs, lanes, width = self.runs or 0, self.lanes, self.family.domain.width
        if sum(lane.ends for lane in lanes if lane.role == "main") + (not self._contested()) < runs:
            return 0
        # A narrow basin is found by many starts, not by a large population.
        for role, votes in (("challenger", runs / 2 * self._contested()), ("scout", runs)):
            for index, lane in enumerate(lanes):
                if lane.role == role:
                    if lane.ends < _SCOUTS * votes and lane.spent < _SCOUTING * votes * width:
                        return index
                    break
        return None

    def learn(self, scored: Population, /) -> None:
        """Tell the oldest run, which is then no independent witness, and note a new best."""
        for run in self.family.live[:1]:
            run.learn(scored)
            self.descents[run].witness = False
        self._take_in(scored.fittest(1))

    def replan(self, left: int, /) -> None:
        """Share out the new budget."""
        self.family.replan(left)
        self.turn = 0

    def population(self) -> Population:
        """The members of the leading run."""
        return self.family.population()

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.reason

    def shape(self) -> Floats | None:
        """What the runs have learnt of the best point's basin."""
        return self.family.shape

    def report(self) -> Report:
        """The runs, and where they ended."""
        return attrs.evolve(self.family.report(), agreement=self.optima.record())
