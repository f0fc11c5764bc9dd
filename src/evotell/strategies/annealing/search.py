"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) on orders, with nothing to tune.

The schedule is one of acceptance, not of temperature: with n items, the share of moves that go
uphill and are accepted falls geometrically from 0.6 / n to 0.6 / n². A run of fewer than 10·n²
evaluations has no time to recover from so much heat, and takes less in proportion.
"""

import math
from typing import ClassVar

import attrs
from pydantic import Field

from evotell.core.arrays import Rows
from evotell.core.domain import Domain, Domains
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.recall import Recall, digest
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
from evotell.strategies.annealing.medley import Change, Medley, items_like
from evotell.strategies.annealing.proposer import Move, Proposer
from evotell.strategies.annealing.thermostat import Thermostat

_UPHILL = 0.6
_FULL_LENGTH = 10  # times n²
_PATIENCE = 2  # times n², which tries most moves once
_QUENCH = 0.98  # from here on, it only goes downhill from the best order
_STEPS_PER_EVALUATION = 4  # at most, so that steps to known orders cannot go on for ever
_ROUNDING = 1e-14


type Arranged = Orders | Cube


class Annealing(Strategy[Arranged]):
    """Reverses, shifts and swaps in one order, and accepts ever fewer changes for the worse.

    It learns which of those moves pay, and where each item belongs, and spends its evaluations
    accordingly. It cools over the whole budget, or without one over `size` times n² evaluations for
    n items. It ends once 2·n² more moves gain nothing. Beyond 200 items, 200·n stands for n².

    It also exchanges the members of `Subsets`, and nudges any numbers beside an order or a subset.
    """

    domains: ClassVar[Domains] = (Orders, Cube)

    self_stop: bool = False
    """Whether `size` sets its length even under a budget, if that holds three such runs."""
    reserve: float = Field(default=0, ge=0, lt=1)
    """If set, it leaves this share of its length to a later stage, and ends once it has cooled."""

    def check(self, domain: Domain, /) -> None:
        """Refuse numbers with no order or subset among them."""
        super().check(domain)
        if isinstance(domain, Cube) and not domain.arrangements and domain.cardinality > 1:
            raise TypeError(f"Annealing cannot search {domain.searched_as} with no order or subset")

    def default_size(self, domain: Arranged, /) -> int:
        """The length of a run, in units of n² evaluations."""
        return _FULL_LENGTH

    def start(self, domain: Arranged, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run, from the best known order if there is one."""
        length = setup.size * neighbours(domain)
        if setup.budget is not None and not (self.self_stop and 3 * length <= setup.budget):
            length = max(1, setup.budget)
        patience = _PATIENCE * neighbours(domain)
        if self.reserve:
            length, patience = math.ceil((1 - self.reserve) * length), -1
        search = Cooling(domain, length, patience, _blank(domain))
        search.learn(setup.known)
        return search


def neighbours(domain: Arranged) -> int:
    """Roughly how many moves from an order are worth trying."""
    return _items(domain) * min(_items(domain), 200)


def _items(domain: Arranged) -> int:
    return domain.length if isinstance(domain, Orders) else items_like(domain)


def _blank(domain: Arranged) -> Proposer | Medley:
    return Proposer.blank(domain.length) if isinstance(domain, Orders) else Medley.blank(domain)


@state
class Step:
    """The note on a proposal: the score of the order that it changes, and how it does so."""

    base: Score
    move: Move | Change | None


@state
class Cooling(Search[Step]):
    """The current order and the best. Spare workers try further moves from the current one."""

    overlap: ClassVar[bool] = True

    domain: Arranged
    length: int
    """The evaluations over which it cools."""
    patience: int
    """The steps without a gain after which it ends, once it is cold."""
    proposer: Proposer | Medley
    thermostat: Thermostat = attrs.field(factory=Thermostat)
    recall: Recall = attrs.field(factory=Recall)
    order: Rows | None = None
    score: Score = FAILED
    best_order: Rows | None = None
    best: Score = FAILED
    evaluations: int = 0
    steps: int = 0
    improved_at: int = 0
    progress: float = 0.0

    def ask(self, stream: Stream, /) -> Proposal[Step] | None:
        """The next order whose score is not known."""
        if self.order is None or self.domain.width <= 1:
            return Proposal(self.domain.sample(1, stream), Step(FAILED, None))
        while not self.stop():
            temperature = self.thermostat.temperature if self.progress < _QUENCH else 0.0
            move = self.proposer.propose(self.order, temperature, stream)
            step = Step(self.score, move)
            if (score := self.recall.get(self._key(move.order))) is None:
                return Proposal(move.order[None], step)
            self._take(step, move.order, score)
        return None

    def tell(self, scored: Scored[Step], /) -> None:
        """Learn from a move, and accept it or not."""
        order, score = scored.rows[0], scored.scores.at(0)
        self.evaluations += 1
        self.recall.put(self._key(order), score)
        self._take(scored.note, order, score)

    def learn(self, scored: Population, /) -> None:
        """Remember others' results, and move to one that is as good as the current order."""
        for order, score in zip(self.domain.snap(scored.rows), scored.scores.each(), strict=True):
            self.recall.put(self._key(order), score)
            self.consider(order, score, 0.0)

    def _key(self, order: Rows) -> bytes:
        domain = self.domain
        conditional = isinstance(domain, Cube) and domain.conditions
        return digest(domain.canonical(order) if conditional else order)

    def _take(self, step: Step, order: Rows, score: Score) -> None:
        self.steps += 1
        self.progress = max(self.evaluations, self.steps / _STEPS_PER_EVALUATION) / self.length
        move, rise = step.move, _rise(step.base, score)
        if move and step.base.usable == self.score.usable:
            move.teach(rise)
            if move.drawn and 0 < rise < math.inf and self.progress < _QUENCH:
                heat = _UPHILL * min(1, self.length / (_FULL_LENGTH * neighbours(self.domain)))
                wanted = move.drawn * heat / _items(self.domain) ** (1 + self.progress)
                self.thermostat.observe(rise, rise <= move.allowance, wanted)
        self.consider(order, score, move.allowance if move else 0.0)
        if self.progress < _QUENCH:
            self.improved_at = self.steps
        elif _rise(self.best, self.score) > 0:
            self.order, self.score = self.best_order, self.best

    def consider(self, order: Rows, score: Score, allowance: float) -> None:
        """Move to an order unless it is worse than the current one by more than the allowance."""
        if score.usable and not self.score.usable and self.steps > 1:
            # What it has learnt was about violations, which have a scale of their own.
            self.proposer, self.thermostat = _blank(self.domain), Thermostat()
        if _rise(self.score, score) <= allowance:
            self.order, self.score = order, score
        if score < self.best:
            self.best_order, self.best, self.improved_at = order, score, self.steps

    def population(self) -> Population:
        """The best order."""
        if self.best_order is None:
            return self.domain.nobody()
        return Population.single(self.best_order, self.best)

    def stop(self) -> Reason | None:
        """Whether it has cooled and settled, or has seen every order."""
        settled = self.progress > 1 and self.steps - self.improved_at > self.patience
        return Reason.CONVERGED if settled or len(self.recall) >= self.domain.cardinality else None


def _rise(before: Score, after: Score) -> float:
    """How much worse a result is: in value or, while constraints are broken, in violation."""
    if bool(before.violation) != bool(after.violation):
        return math.inf if after.violation else -math.inf
    old, new = (
        (before.violation, after.violation) if after.violation else (before.value, after.value)
    )
    return 0.0 if math.isclose(old, new, rel_tol=_ROUNDING) else new - old
