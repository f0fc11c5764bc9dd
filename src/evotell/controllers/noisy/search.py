"""The recipe and the ask/tell loop of `Noisy`."""

import math

import attrs
import numpy as np
from pydantic import Field

from evotell.controllers.noisy.effort import Effort
from evotell.controllers.noisy.judge import Judge
from evotell.controllers.noisy.means import Means, without_luck
from evotell.controllers.noisy.review import Review
from evotell.core.arrays import Ints, Rows
from evotell.core.child import Child, Seeded, Ticket
from evotell.core.domain import Domain
from evotell.core.family import size_cap
from evotell.core.ordering import FAILED, Population, Scores
from evotell.core.reason import Reason
from evotell.core.report import Estimate, Report
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Proposal, Scored, Setup
from evotell.core.stream import Stream
from evotell.core.wrapper import Wrapper

_REPEATS_WITHOUT_BUDGET = 100
_STALLS_WITHOUT_BUDGET = 3


class Noisy(Controller[DomainT]):
    """Optimizes the mean of an objective that gives different values for the same point.

    Repeats come as ordinary candidates, and there are more as noise starts to hide the differences
    between points. The result's `f` is the mean of new evaluations of the chosen point, so it is
    unbiased, and `standard_error` is that mean's. Until it sees noise, it only spot-checks.
    """

    max_repeats: int | None = Field(default=None, ge=2)
    """It ends once noise hides the differences at so many evaluations a point. By default it runs
    to the budget, or to 100 without one."""
    common_seeds: bool = False
    """Whether points that are compared get the same `seed`s, so that their luck mostly cancels. It
    is for simulators that take the seed, and strategies that compare within a generation."""

    @property
    def noisy(self) -> bool:
        """It takes the objective to be noisy."""
        return True

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        inner = Child.start(self.inner, domain, setup, stream.child(0))
        return NoisySearch(inner, self, domain, setup, stream, Judge(domain))


@state
class Repeated(Seeded):
    """The note on a proposal: how often each point comes, and whose they are."""

    repeats: Ints
    origin: Proposal[Ticket] | Review


@state
class NoisySearch[D: Domain](Wrapper[Repeated]):
    """An inner search that is told means, with reviews between its steps and at its end."""

    recipe: Noisy[D]
    domain: D
    setup: Setup
    births: Stream
    judge: Judge
    effort: Effort | None = None
    """None until noise shows."""
    review: Review | None = None
    asked: int = 0
    told: int = 0
    out: int = 0
    """Proposals that have not been told."""
    stalls: int = 0
    closing: Reason | None = None
    """Why the inner search is asked no more. The final review follows."""
    final: bool = False
    reason: Reason | None = None

    def ask(self, stream: Stream, /) -> Proposal[Repeated] | None:
        """A round of a review if one is due, or else the inner search's points."""
        # The second look at reviews is for a search that has only now turned out to be over.
        proposal = self._ask_review(stream) or self._ask_inner(stream) or self._ask_review(stream)
        if proposal:
            self.asked += len(proposal.rows)
            self.out += 1
        return proposal

    def tell(self, scored: Scored[Repeated], /) -> None:
        """Give the means to whoever asked for them."""
        self.told += len(scored.rows)
        self.out -= 1
        origin, repeats = scored.note.origin, scored.note.repeats
        if not isinstance(origin, Review):
            self._tell_inner(origin, scored)
        elif estimate := origin.conclude(Means.of(scored, repeats)):
            self._end_review(estimate)

    def _ask_inner(self, stream: Stream) -> Proposal[Repeated] | None:
        if self.recipe.common_seeds and self.out:  # a generation must go out whole
            return None
        room = self._room()
        if room <= 0:
            self.closing = self.closing or Reason.BUDGET
        proposal = None if self.closing else self.inner.ask(stream)
        if proposal is None:
            self.closing = self.closing or self.inner.reason
            return None
        points = len(proposal.rows)
        repeats = np.ones(points, np.int64)
        if self.effort:
            repeats *= self.effort.allot(1 if self.recipe.common_seeds else points)
        if repeats.sum() > room:
            repeats = np.full(min(points, int(room)), max(1, int(room) // points))
            self.closing = Reason.BUDGET
        return self._repeat(proposal.rows[: len(repeats)], repeats, proposal, stream)

    def _repeat(
        self, rows: Rows, repeats: Ints, origin: Proposal[Ticket] | Review, stream: Stream
    ) -> Proposal[Repeated]:
        draws = None
        if self.recipe.common_seeds:
            draws = np.tile(stream.integers(2**32, repeats.item(0)), len(rows)).tolist()
        return Proposal(rows.repeat(repeats, axis=0), Repeated(draws, repeats, origin))

    def _tell_inner(self, proposal: Proposal[Ticket], scored: Scored[Repeated]) -> None:
        effort, scores = self.effort, scored.scores
        if effort:
            told = without_luck(scored, len(scored.note.repeats)) if scored.note.draws else scored
            means = Means.of(told, scored.note.repeats)
            scores = effort.discount(means.scores)
            if (better := effort.observe(means)) is not None:
                self.judge.follow(better, self.asked)
        if unasked := len(proposal.rows) - len(scores):
            scores = Scores.join(scores, Scores.repeat(FAILED, unasked))
        proposal.note.tell(proposal.rows, scores)
        self.closing = self.closing or self.inner.reason or self._verdict()

    def _verdict(self) -> Reason | None:
        effort, inner, endless = self.effort, self.inner, self.setup.budget is None
        if effort is None:
            return inner.verdict() if endless else None
        if inner.verdict():  # it may be stuck behind a lucky point
            effort.redouble()
            inner.improved_at, self.stalls = inner.evaluations, self.stalls + 1
        stalled = endless and self.stalls >= _STALLS_WITHOUT_BUDGET
        blind = effort.spent and (endless or self.recipe.max_repeats)
        return Reason.STAGNATED if stalled or blind else None

    def _ask_review(self, stream: Stream) -> Proposal[Repeated] | None:
        review = self.review = self.review or self._call_review()
        if review is None or review.out:
            return None
        rows, repeats = review.next_round()
        return self._repeat(rows, repeats, review, stream)

    def _call_review(self) -> Review | None:
        judge, left = self.judge, self._left()
        cost = judge.cost(self.asked, final=bool(self.closing))
        if not self.closing:
            if not judge.is_due(self.inner.best, self.asked) or cost > self._room():
                return None
        elif self.out:
            return None
        else:
            cost, self.final = int(left if self.closing is Reason.BUDGET else min(left, cost)), True
        if not (cost and len(leaders := self._leaders())):
            self.reason = self.closing
            return None
        return judge.call(leaders, cost, self.effort.noise if self.effort else 0.0, self.asked)

    def _end_review(self, estimate: Estimate) -> None:
        self.review = None
        self.judge.accept(estimate, final=self.final)
        if self.judge.noisy and not self.effort:
            self._begin_repeating(estimate.error * math.sqrt(estimate.samples))
        elif self.final:
            self.reason = self.closing

    def _begin_repeating(self, noise: float) -> None:
        """Start the inner search afresh, from what it has found, now that it must expect noise."""
        setup, recipe, cap = self.setup, self.recipe, size_cap(self.domain)
        size, budget = setup.size, setup.budget and int(self._left())
        if not (recipe.size or recipe.inner.size):
            # More points average the noise out as well as more repeats do, and keep steps long.
            factor = 3 if budget is None else min(8, math.sqrt(budget / (100 * size)))
            size = max(size, min(int(factor * size), cap // 2))
        most = recipe.max_repeats or (_REPEATS_WITHOUT_BUDGET if budget is None else cap)
        most = min(most, max(2, cap // size))
        self.effort = Effort(max(40, 3 * size), most, noise if noise < math.inf else 0.0)
        found = self._leaders()
        known = Population(found.rows, self.effort.discount(found.scores))
        self.setup = attrs.evolve(setup, known=known[:1])
        fresh = attrs.evolve(setup, size=size, known=known, budget=budget, noisy=True)
        self.inner: Child = Child.start(recipe.inner, self.domain, fresh, self.births.child(1))
        self.closing, self.final = None, False

    def _leaders(self) -> Population:
        """The best points that the inner search knows of, the best first."""
        champion = self.inner.champion() or self.domain.nobody()
        pool = Population.join(champion, self.setup.known[:1], self.population())
        return pool[~pool.scores.failed].fittest()

    def _left(self) -> float:
        return math.inf if self.setup.budget is None else self.setup.budget - self.asked

    def _room(self) -> float:
        """The evaluations that are left, beyond those kept for reviews."""
        budget = self.setup.budget or 0
        reserve = min(self.judge.cost(budget, final=True), budget // 2)
        return self._left() - reserve - (self.review.left if self.review else 0)

    def learn(self, scored: Population, /) -> None:
        """Pass on others' results, as the single samples that they are."""
        scores = self.effort.discount(scored.scores) if self.effort else scored.scores
        super().learn(Population(scored.rows, scores))

    def replan(self, left: int, /) -> None:
        """Keep to a new budget. If the last has run out, go on if this pays for another review."""
        super().replan(left)
        if self.setup.budget is not None:
            self.setup = attrs.evolve(self.setup, budget=max(self.asked, self.told + left))
            if self.closing is Reason.BUDGET and self._room() > 0:
                self.closing, self.final, self.reason = None, False, None

    def stalled(self) -> Reason | None:
        """Whether the inner search has stagnated. Under noise, more repeats are the cure."""
        return None if self.effort or self.closing else super().stalled()

    def stop(self) -> Reason | None:
        """Why it has ended, if it has. Runs that agree on noisy values prove no optimum."""
        return Reason.CONVERGED if self.reason is Reason.AGREED else self.reason

    def report(self) -> Report:
        """The estimate, beside what the inner search reports."""
        inner = self.inner.search.report()
        return attrs.evolve(inner, agreement=None, estimate=self.judge.estimate)
