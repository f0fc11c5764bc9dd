"""Tabu search on bits (F. Glover, 1989), which evaluates only the flips that may be the best.

It takes any flip that is no worse. When it knows of none, it takes the least bad one, and does not
undo that for a while. Under a constraint it crosses the edge of the feasible region back and forth.
"""

import math
from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.reason import Reason
from evotell.core.recall import Recall, digest
from evotell.core.state import state
from evotell.core.strategy import Proposal, Scored, Search
from evotell.core.stream import Stream
from evotell.spaces.bits import BitStrings
from evotell.strategies.greedy.effects import Effects, readable

_TENURE = 0.1  # a flip is tabu for 2 steps, and up to this share of the bits more
_GOLDEN = (math.sqrt(5) - 1) / 2  # spreads the tenures, so that the walk falls into no cycle
_WEAR = 0.4  # in strides: the handicap for each recent flip of a bit
_CLIFF = 10_000  # strides; a greater rise is a penalty, which says nothing of the bit
_CONSTRAINED = 20  # times the patience, since the edge has many optima that are nearly as good
_ROUNDING = 1e-12


@state
class Flip:
    """The note on a proposal: its bit, and the step and score of the string that it changes."""

    bit: int
    step: int
    base: Score


@state
class Position:
    """A string, and what is known or expected of its neighbours."""

    row: Rows
    score: Score
    excess: Floats
    """The change in violation that each flip should cause."""
    handicaps: Floats
    """Infinite for the flips that are ruled out."""
    tried: dict[int, Score] = attrs.field(factory=dict[int, Score])


@state
class Flipping(Search[Flip | None]):
    """The walk. Spare workers try the next most promising flips."""

    overlap: ClassVar[bool] = True

    domain: BitStrings
    patience: int
    """In trials."""
    effects: Effects
    untried: list[int]
    tabu_until: Ints
    wear: Floats
    """How often each bit has been flipped lately."""
    recall: Recall = attrs.field(factory=Recall)
    here: Position | None = None
    out: list[int] = attrs.field(factory=list[int])
    stride: float = 0.0
    """The usual change in value from one step to the next."""
    step: int = 0
    trials: int = 0
    improved_at: int = 0
    best_row: Rows | None = None
    best: Score = FAILED

    @staticmethod
    def begin(domain: BitStrings, patience: int, stream: Stream) -> Flipping:
        """A walk that knows nothing yet."""
        bits = domain.length
        untried = stream.uniform(bits).argsort().tolist()
        return Flipping(
            domain, patience, Effects.blank(bits), untried, np.zeros(bits, np.int64), np.zeros(bits)
        )

    def ask(self, stream: Stream, /) -> Proposal[Flip | None] | None:
        """The most promising neighbour whose score is not known."""
        if self.here is None:
            return Proposal(self.domain.sample(1, stream), None)
        while not self.stop():
            here = self.here
            if (bit := self._choose(here)) is None:
                if self.out:
                    break
                self.trials += 1
                self._arrive(here.row, here.score)  # time passes, and frees the flips that are tabu
            elif bit in here.tried:
                self._flip(here, bit)
            else:
                row, flip = _flipped(here.row, bit), Flip(bit, self.step, here.score)
                if (score := self.recall.get(digest(row))) is None:
                    self.out.append(bit)
                    return Proposal(row[None], flip)
                self._judge(here, flip, row, score)
        return None

    def _choose(self, here: Position) -> int | None:
        """The flip that is best if each is given the benefit of the doubt, unless that is out."""
        if self.untried:
            return self.untried.pop()
        effects = self.effects
        outlook = effects.rises + here.handicaps - effects.doubts(self.step)
        if price := effects.price:
            outlook += price * here.excess
        if (bit := int(outlook.argmin())) in self.out:
            outlook[[*self.out, *here.tried]] = math.inf
            bit = int(outlook.argmin())
        return bit if outlook.item(bit) < math.inf else None

    def tell(self, scored: Scored[Flip | None], /) -> None:
        """Learn a flip's effect, and take it if it is no worse."""
        row, score, flip = scored.rows[0], scored.scores.at(0), scored.note
        if self.here is None or flip is None:
            self.trials += 1
            self.learn(scored)
            return
        self.out.remove(flip.bit)
        improved = self._note(row, score)
        self._judge(self.here, flip, row, score)
        # Lesser violations are no reason to hurry: only beyond the edge do flips show their strain.
        if improved and not score.violation and self.here.score != score:
            self._jump(row, score)

    def learn(self, scored: Population, /) -> None:
        """Remember others' results, and go on from one that beats all of its own."""
        for row, score in zip(scored.rows, scored.scores.each(), strict=True):
            if self._note(row, score):
                self._jump(row, score)

    def _note(self, row: Rows, score: Score) -> bool:
        """Remember a result, and say whether it is the best so far."""
        self.recall.put(digest(row), score)
        if improved := score < self.best:
            self.best_row, self.best, self.improved_at = row, score, self.trials
        return improved

    def _jump(self, row: Rows, score: Score) -> None:
        if self.here:
            self.effects.turn(row != self.here.row)
        self._arrive(row, score)

    def _judge(self, here: Position, flip: Flip, row: Rows, score: Score) -> None:
        self.trials += 1
        bit, base = flip.bit, flip.base
        cliff = 0 < _CLIFF * self.stride < score.value - base.value < math.inf
        seen = Score(score.violation, math.inf) if cliff else score
        if row[bit] != here.row[bit]:
            self.effects.learn(bit, base, seen, flip.step)
        if score == FAILED:  # it shows no effect, and would otherwise be tried at every step
            self._forbid(bit)
        if flip.step != self.step:
            return
        here.tried[bit] = score
        if readable(excess := score.violation - base.violation):
            here.excess[bit] = excess
        if not readable(excess) or not (seen.violation or readable(seen.value)):
            here.handicaps[bit] = math.inf
        elif not score.violation and self.effects.rises[bit] + self.effects.price * excess <= 0:
            self._flip(here, bit)

    def _flip(self, here: Position, bit: int) -> None:
        row, score, bits = _flipped(here.row, bit), here.tried[bit], self.domain.length
        change = abs(score.value - here.score.value)
        if readable(change) and change > _ROUNDING * abs(score.value):
            self._measure(change)
        self.wear *= 1 - 0.5 / bits
        self.wear[bit] += 1
        self._forbid(bit)
        self.effects.flipped(bit, self.step + 1, feasible=not score.violation)
        self._arrive(row, score).tried[bit] = here.score

    def _forbid(self, bit: int) -> None:
        spread = 1 + _TENURE * self.domain.length
        self.tabu_until[bit] = self.step + 3 + int(self.step * _GOLDEN % 1 * spread)

    def _measure(self, change: float) -> None:
        """The stride is slow to grow and quick to shrink, so that penalties leave no trace."""
        if _CLIFF * change < self.stride:  # what it has learnt so far was about a penalty
            self.effects = Effects.blank(self.domain.length)
            self.untried = list(range(self.domain.length))
        mean = 0.9 * self.stride + 0.1 * min(change, 3 * self.stride)
        self.stride = min(mean or change, 20 * change)

    def _arrive(self, row: Rows, score: Score) -> Position:
        self.step += 1
        effects = self.effects
        excess = np.maximum(effects.strains, -score.violation)
        # A tabu flip is allowed if it should lead to a feasible point that beats the best.
        margin = self.best.value - score.value if score.value < math.inf else -math.inf
        aspires = (effects.rises < margin - _ROUNDING * self.stride) & (excess == -score.violation)
        handicaps = self.stride * (_WEAR * self.wear - ~effects.valued)
        handicaps[(self.tabu_until > self.step) & ~aspires] = math.inf
        self.here = Position(row, score, excess, handicaps)
        return self.here

    def population(self) -> Population:
        """The best string."""
        if self.best_row is None:
            return self.domain.nobody()
        return Population.single(self.best_row, self.best)

    def stop(self) -> Reason | None:
        """Whether it has seen every string, or has run out of patience."""
        if len(self.recall) >= self.domain.cardinality:
            return Reason.CONVERGED
        patience = self.patience * (_CONSTRAINED if self.effects.strain else 1)
        return Reason.STAGNATED if self.trials - self.improved_at > patience else None


def _flipped(row: Rows, bit: int) -> Rows:
    flipped = row.copy()
    flipped[bit] ^= 1
    return flipped
