"""The search of `Portfolio` and `Agreement`: whose turn it is, and what becomes of its results."""

import math

import attrs

from evotell.controllers.race import shares
from evotell.controllers.race.lanes import Lane
from evotell.controllers.race.optima import Descent
from evotell.controllers.race.vote import Vote
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Setup, Strategy
from evotell.core.stream import Stream
from evotell.core.succession import Parent

_JOINED = "joined"
_TURN = 16  # times the domain's moves
_TURNS = 20  # the fewest in a budget
_HEAD_START, _FEW = 100, 500  # evaluations
_NEAR = 0.1  # the scale of a run from a result from elsewhere
_CURVATURE = 2.5  # evaluations for each pair of variables


@state
class AgreementSearch[D: Domain](Parent[D]):
    """The lanes, their live runs, and the vote on where the others ended."""

    lanes: list[Lane[D]]
    first: Lane[D] | None
    """What takes the place of the first lane's next run."""
    vote: Vote
    growth: float
    effort: int | None
    in_turn: bool
    """Whether a run starts only when no other has anything to offer."""
    descents: dict[Child, Descent] = attrs.field(factory=dict[Child, Descent])
    """Of the live runs."""
    queue: list[int] = attrs.field(factory=list[int])
    """The lanes that may run, the most deserving first. It stands for one turn."""
    turn: int = 0
    """The evaluations that are left of this turn."""
    follower: Child | None = None
    """The run from the last result from elsewhere that was the best."""

    def ask(self, stream: Stream, /) -> Proposal[Ticket] | None:
        """A proposal of the most deserving lane that has one. If all wait, another run starts."""
        while not self.reason:
            if self.vote.check and (proposal := self.vote.check.ask(stream)):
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
        family, lanes, self.turn = self.family, self.lanes, self._turn_length()
        weights = shares.weights(
            family.domain, lanes, self.vote, self.descents, family.setup.budget
        )
        urgent = shares.lacking(lanes, self.vote)[:1] if self.vote.carried() else []
        if not lanes[0].ends:
            urgent = [0] if lanes[0].spent < _HEAD_START else self._descending()
        if self.follower in self.descents and self.follower.evaluations < _HEAD_START:
            urgent = [self.vote.follower]
        self.queue = sorted(
            weights, key=lambda i: (i not in urgent, lanes[i].cost(self.turn) / weights[i])
        )
        if (left := family.left()) is not None:
            for index, weight in weights.items():
                for run in lanes[index].ready if lanes[index].strategy.paced else ():
                    run.replan(round(left * weight / sum(weights.values())))

    def _descending(self) -> list[int]:
        """The lane of a leading descent that the budget lets learn its basin. That soon ends."""
        width, budget = self.family.domain.width, self.family.setup.budget or math.inf
        if budget < max(_FEW, _CURVATURE * width**2):
            return []
        return [
            d.lane for run, d in self.descents.items() if d.local and run.best <= self.vote.best
        ]

    def _turn_length(self) -> int:
        budget = self.family.setup.budget or 2**62
        return min(_TURN * self.family.domain.moves, 1 + budget // _TURNS)

    def _launch(self, index: int) -> Lane[D]:
        lane, setup = self.lanes[index], self._setup(index)
        strategy = lane.strategy
        if lane.role == "main":
            lane.size = min(lane.size, setup.size + 1) * self.growth
        if self.first and index == 0 and not (lane.live or lane.ends):
            strategy, setup = self.first.strategy, self.family.fresh(round(self.first.size))
        self._enter(strategy, setup, Descent(index, witness=lane.role != "challenger"))
        return lane

    def _enter(self, strategy: Strategy[D], setup: Setup, descent: Descent) -> Child:
        run, lane = self.family.launch(strategy, setup), self.lanes[descent.lane]
        self.descents[run] = descent
        lane.ready.appendleft(run)
        lane.live += 1
        return run

    def _setup(self, index: int) -> Setup:
        family, lane, optima = self.family, self.lanes[index], self.vote.optima
        scale = lane.scale(family.stream.uniform(1).item(), optima.radius())
        setup = family.fresh(max(1, round(lane.size)), scale)
        if lane.role == "challenger" and self.vote.dips and lane.ends % 2:
            dip = Population.single(self.vote.dips.pop(), FAILED)
            return attrs.evolve(setup, known=dip, scale=optima.radius())
        if lane.role == "challenger" and optima.found:
            setup = attrs.evolve(setup, known=optima.points())
        if lane.strategy.paced and setup.budget:
            weights = [other.weight(family.domain, family.setup.budget) for other in self.lanes]
            expected = math.ceil(setup.budget * weights[index] / sum(weights))
            return attrs.evolve(setup, budget=expected)
        # With one optimum known, a run that is behind is more likely slow than in another basin.
        return attrs.evolve(setup, rival=self.vote.best) if len(optima.found) > 1 else setup

    def tell(self, scored: Scored[Ticket], /) -> None:
        """Route the results, and end their run if it is due."""
        run, vote = scored.note.child, self.vote
        self.family.tell(scored)
        vote.best = min(vote.best, run.best)
        if self.effort and self.family.evaluations >= self.effort:
            self.reason: Reason | None = Reason.UNDECIDED
        if descent := self.descents.get(run):
            descent.add(run.best, run.evaluations // self._turn_length())
            descent.local = scored.note.origin().size == 1
            lane = self.lanes[descent.lane]
            if outcome := _JOINED if descent.witness and vote.joins(run) else run.verdict():
                self._end(run, outcome)
            elif run not in lane.ready:
                lane.ready.appendleft(run)
        elif run is vote.check and vote.checked and run.reason:
            vote.conclude(run, vote.checked)
            self._decide()

    def _end(self, run: Child, outcome: str) -> None:
        descent = self.descents.pop(run)
        lane = self.lanes[descent.lane]
        self.family.retire(run, outcome)
        if run in lane.ready:
            lane.ready.remove(run)
        lane.live, lane.ends, self.turn = lane.live - 1, lane.ends + 1, 0
        lane.spent += not run.evaluations
        found_best = self.vote.count(run, descent, joined=outcome == _JOINED)
        runs = self.vote.runs
        if lane.role == "main" and found_best and runs and (lane.ends >= runs or self.vote.plain()):
            lane.size = run.size  # this size is enough, so repeat it
        self._decide()

    def _decide(self) -> None:
        vote = self.vote
        if not vote.check and vote.carried() and not shares.lacking(self.lanes, vote):
            self.reason = Reason.AGREED

    def learn(self, scored: Population, /) -> None:
        """Start a run from a new best, or else tell the oldest. Neither is a witness then."""
        family, best = self.family, scored.fittest(1)
        if best.scores.at(0) < self.vote.best:
            if self.follower in self.descents:
                self._end(self.follower, "overtaken")
            lane = self.first or self.lanes[0]
            setup = attrs.evolve(family.fresh(round(lane.size), _NEAR), known=best)
            descent = Descent(self.vote.follower, witness=False)
            self.follower, self.turn = self._enter(lane.strategy, setup, descent), 0
            self.follower.best = self.vote.best = best.scores.at(0)
            self.follower.best_row = best.rows[0]
        else:
            for run in family.live[:1]:
                run.learn(scored)
                self.descents[run].witness = False
        self.vote.take_in(best)

    def replan(self, left: int, /) -> None:
        """Share out the new budget."""
        self.family.replan(left)
        self.turn = 0

    def report(self) -> Report:
        """The runs, and where they ended."""
        return attrs.evolve(self.family.report(), agreement=self.vote.optima.record())
