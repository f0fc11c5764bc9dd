"""The state of an optimizer, in rows and scores."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from evotell.controllers.auto import Auto
from evotell.core.arrays import Rows
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domain
from evotell.core.family import size_cap
from evotell.core.ordering import FAILED, Population, Score, Scores
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.several import AnyDomain
from evotell.core.state import state
from evotell.core.strategy import Setup, Strategy
from evotell.core.stream import Stream
from evotell.driver.ending import is_seeking, verdict
from evotell.driver.inputs.objectives import Objectives
from evotell.driver.inputs.readings import Layout, Readings
from evotell.driver.ledger import Ledger, Round
from evotell.driver.recheck import Recheck
from evotell.driver.records.history import History
from evotell.driver.tally import Tally
lazy from evotell.controllers.plans.fitting import Fitting

_FIRST_STEP = 2**62
"""The streams below this index are those of births."""
_BEST_POINTS = 1000


@state
class Engine[D: Domain]:
    """Runs a strategy within a budget, until one of the rules in `ending` ends the run."""

    domain: D
    strategy: Strategy[D]
    stream: Stream
    budget: int | None
    target: Score | None
    known: Population
    tally: Tally
    history: History
    noisy: bool
    ledger: Ledger = attrs.field(factory=Ledger)
    root: Child | None = None
    """The strategy's search. It starts once the first guesses are back."""
    recheck: Child | None = None
    """Follows the search, if that ends as agreed."""
    past: Report = attrs.field(factory=Report)
    """Of a search from an older release, whose place today's has taken."""
    births: int = 0
    steps: int = 0
    ended: Reason | None = None
    layout: Layout = attrs.field(factory=Layout)
    horizon: int | None = None
    """Without a budget: by how many evaluations the search expects the run to end."""

    @property
    def objectives(self) -> Objectives | None:
        """Their names and directions, if there are several."""
        return None

    def begin(self, guesses: Rows, readings: Readings | None) -> None:
        """Take in the known points, with the best's vectors, and prepare the first candidates."""
        if len(self.known):
            self.tally.consider(-1, self.known.rows, 0, self.known.scores.at(0), readings)
            self.history.best = self.tally.best
        if self.domain.cardinality == 1:
            guesses = self.domain.sample(1, self.stream)
        if len(guesses):
            self.ledger.add(guesses, None)
        self._settle()

    def ask(self, most: int | None) -> tuple[range, Rows]:
        """Hand out one proposal's points or, asking ahead if need be, up to `most`."""
        ledger = self.ledger
        first = ledger.next_id
        room = 0 if self.ended else self._room(most)
        pieces: list[Rows] = []
        while room and (ledger.waiting or (most and self._propose_ahead())):
            pieces.append(ledger.issue(room))
            room -= len(pieces[-1])
        ids = range(first, ledger.next_id)
        if len(pieces) == 1:
            return ids, pieces[0]
        return ids, np.concatenate(pieces) if pieces else self.known.rows[:0]

    def tell(self, ids: Sequence[int], scores: Scores) -> None:
        """Take results. If an id is not open, raise and change nothing."""
        if ids and (round_ := self.ledger.take_whole(ids)):
            self._collect_whole(ids[0], round_, scores)
        else:
            for at, (round_, index) in enumerate(self.ledger.take(ids)):
                self._collect(ids[at], round_, index, scores.at(at), None)
        self._settle()

    def tell_one(self, identity: int, score: Score) -> None:
        """Take one result, without the cost of arrays."""
        [(round_, index)] = self.ledger.take((identity,))
        self._collect(identity, round_, index, score, None)
        self._settle()

    def tell_readings(
        self, ids: Sequence[int], scores: Sequence[Score], told: Sequence[Readings | None]
    ) -> None:
        """Take results with vectors. If one's form has changed, raise and change nothing."""
        layout, ordered = self.layout, list(told)
        for at, readings in enumerate(told):
            if readings:
                layout, ordered[at] = layout.admit(readings)
        slots = self.ledger.take(ids)
        former = None if layout is self.layout else type(self._plan())
        self.layout = layout
        for identity, slot, score, readings in zip(ids, slots, scores, ordered, strict=True):
            self._collect(identity, *slot, score, readings)
        if former and self.root and type(self._plan()) is not former:
            self.replace_search()
        self._settle()

    def learn(self, scored: Population, readings: Readings | None = None) -> None:
        """Take results from elsewhere, with the best's vectors. They cost no budget."""
        best = scored.scores.best()
        self.tally.consider(-1, scored.rows, best, scored.scores.at(best), readings)
        self._inform(scored)
        self._settle()

    def add_known(self, known: Population) -> None:
        """Learn those of some earlier results that this run has not been given yet."""
        had = set(_pairs(self.known))
        new = known[np.array([pair not in had for pair in _pairs(known)], np.bool_)]
        if len(new):
            if self.root:  # until there is one, `learn` keeps them
                self.known = Population.join(self.known, new).fittest()
            self.learn(new)

    def adopt(self, identity: int, row: Rows, score: Score, readings: Readings | None) -> None:
        """Take a result that this run has paid for, though its search did not propose the point."""
        self.ledger.next_id = max(self.ledger.next_id, identity + 1)
        self._collect(identity, Round(row[None], None, 1), 0, score, readings)
        self._settle()

    def replace_search(self) -> None:
        """Drop the search but for its report. A new one starts from the best points."""
        self.past, self.root, self.recheck = self.report(), None, None
        self.ledger.orphan()
        known = self.results()[:_BEST_POINTS]
        self.known = known[np.sort(np.unique(known.rows, axis=0, return_index=True)[1])]
        self._settle()

    def results(self) -> Population:
        """The points that it still holds, the best first."""
        tally, found = self.tally, [self.known, self.history.whole().told]
        if self.past.agreement:
            found.append(self.past.agreement.optima)
        if tally.best_row is not None and not any(f.scores.ties(tally.best).any() for f in found):
            found.append(Population.single(tally.best_row, tally.best))
        return Population.join(*found).fittest()

    def borrowed(self) -> Population:
        """The points of its result that came from elsewhere."""
        tally = self.tally
        if tally.best_row is None or tally.best_id >= 0:
            return self.domain.nobody()
        return Population.single(tally.best_row, tally.best)

    def expect(self, left: int) -> None:
        """Without a budget, have the search plan for so many more evaluations. It may get more."""
        if self.budget is None and not self.noisy:  # `Noisy` would end there
            self.horizon = self.tally.evaluations + left
            if self.root:
                self.root.replan(left)

    def set_limits(self, budget: int | None, target: Score | None) -> None:
        """Change the limits, and judge the run anew if it ended at one."""
        spent = self.tally.evaluations + self.ledger.pending
        if budget is None and self.budget is not None:
            raise ValueError("a run that has a budget must keep one, since it may never stop")
        if budget is not None and budget < spent:
            raise ValueError(f"a budget of {budget:,} is below the {spent:,} told and pending")
        if self.root and budget and budget != self.budget:
            self.root.replan(budget - self.tally.evaluations + self.ledger.held())
        self.budget, self.target = budget, target
        if self.ended in (Reason.BUDGET, Reason.TARGET):
            self.ended = None
        self._settle()

    def report(self) -> Report:
        """What the strategy says of its work."""
        return self.past.followed_by(self.root.search.report()) if self.root else self.past

    def stopped(self) -> Reason | None:
        """Why the search has ended, if it has. A claim of agreement is checked first."""
        if self.root is None:
            return None
        if self.root.reason is Reason.AGREED and self.tally.varied and not self.noisy:
            return self._rechecked()
        # A search that has no stop rule of its own is given all of a budget.
        return self.root.verdict() if self.budget is None else self.root.reason

    def _room(self, most: int | None) -> int:
        room = 2**62 if most is None else most
        if self.budget is None:
            return room
        return min(room, self.budget - self.tally.evaluations - self.ledger.pending)

    def _collect_whole(self, first_id: int, round_: Round, scores: Scores) -> None:
        self.history.add(first_id, round_.rows, scores.keys, round_.ticket)
        self.tally.add(first_id, round_.rows, scores)
        self._deliver(round_, scores)

    def _collect(
        self, identity: int, round_: Round, index: int, score: Score, readings: Readings | None
    ) -> None:
        self.tally.add_one(identity, round_.rows, index, score, readings)
        if readings:
            round_.readings = round_.readings or [None] * len(round_.rows)
            round_.readings[index] = readings
            self.history.add_readings(readings)
        if round_.scores is None:
            round_.scores = Scores.repeat(FAILED, len(round_.rows))
        round_.scores.put(index, score)
        place = slice(index, index + 1)
        self.history.add(identity, round_.rows[place], round_.scores.keys[place], round_.ticket)
        round_.missing -= 1
        if not round_.missing:
            self._deliver(round_, round_.scores)

    def _deliver(self, round_: Round, scores: Scores) -> None:
        if round_.ticket is None:
            self._inform(Population(round_.rows, scores))
        else:
            details = self.layout.details(round_.readings) if round_.readings else None
            _tell_quietly(round_.ticket, round_.rows, scores, details)

    def _inform(self, scored: Population) -> None:
        if self.root:
            _learn_quietly(self.root, scored)
        else:
            self.known = Population.join(scored, self.known).fittest()

    def _settle(self) -> None:
        """Learn whether the run has ended, so that `done` is true before the user next looks."""
        self.ended = self.ended or verdict(self)
        while not (self.ended or self.ledger.pending or self.ledger.waiting or self._propose()):
            self.ended = verdict(self)

    def _propose_ahead(self) -> bool:
        return self.ledger.pending < size_cap(self.domain) and self._propose()

    def _propose(self) -> bool:
        if self.root is None and (self.ledger.pending or self.ledger.waiting):
            return False
        if self.horizon and self.tally.evaluations >= self.horizon:
            self.expect(self.horizon)
        wanting = not self.tally.varied or (self.tally.best.violation and is_seeking(self))
        if self.root is None or (wanting and self.stopped()):
            self.root = self._start()
        proposal = _ask_quietly(
            self.recheck or self.root, self.stream.child(_FIRST_STEP + self.steps)
        )
        if proposal is None:
            self.ended = verdict(self)
            return False
        self.steps += 1
        self.ledger.add(proposal.rows, proposal.note)
        return True

    def _start(self) -> Child:
        end = self.budget or self.horizon
        left = None if end is None else end - self.tally.evaluations
        known = self.known[: 0 if self.root else None]
        plan, domain = self._plan(), self._searched()
        setup = Setup(plan.first_size(domain), known[~known.scores.failed], left)
        stream = self.stream.child(self.births)
        self.births += 1
        root = Child.start(plan, domain, setup, stream)
        if root.reason and self.root:
            raise RuntimeError(f"{root.kind} stops before it has proposed anything")
        return root

    def _searched(self) -> AnyDomain:
        return self.domain

    def _plan(self) -> Strategy[Any]:
        """The strategy. The default has another plan, once the run turns out to be a fit."""
        if "residuals" in self.layout.first and isinstance(self.strategy, Auto):
            return Fitting(self_stop=self.strategy.self_stop)
        return self.strategy

    def _rechecked(self) -> Reason | None:
        if self.recheck is None:
            agreement = self.report().agreement
            if agreement is None:
                return Reason.AGREED
            self.recheck = Recheck.of(agreement)
        return self.recheck.reason


def _pairs(scored: Population) -> list[tuple[bytes, bytes]]:
    results = np.column_stack([scored.scores.violations, scored.scores.objectives])
    return list(zip(map(bytes, scored.rows), map(bytes, results), strict=True))


# Steps that shrink to nothing are routine, even for users who have numpy raise on underflow.
_ask_quietly = np.errstate(under="ignore")(Child.ask)
_learn_quietly = np.errstate(under="ignore")(Child.learn)
_tell_quietly = np.errstate(under="ignore")(Ticket.tell)
