"""Chooses the moves worth evaluating: of the kinds that pay, and likely to be accepted."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.strategies.annealing.models import (
    MAX_RISE,
    Adjacency,
    CostModel,
    PairTable,
    Placement,
    Precedence,
)
from evotell.strategies.annealing.moves import INSERTION, KINDS, REVERSAL, SHIFT, SWAP, Moves

_SCREENED = 32  # the most moves looked at for one evaluation
_UNSCREENED = 0.25  # without this share, a pair whose cost is overrated would never be tried again
_EVEN_SHARE = 0.05  # of the moves, which is spread over the sources whether they pay or not
_ROUND = 16  # moves, after which the shares are set anew
_MEMORY = 20, 1000  # moves; in between, it is 30% of those so far
_OWN_MEMORY = 50  # results of one source
_TIE = 0.2  # what a move that changes nothing counts for: it may lead off a plateau


@state
class Source:
    """The moves of one kind, the model that screens them, and what their results have shown."""

    kind: int
    model: CostModel
    tried: PairTable | None = None
    """Until when the move between two items is left alone, where the model is only a rough one."""
    moves: Moves | None = None
    used: int = 0
    results: int = 0
    tries: float = 0.0
    paid: float = 0.0
    """The recent moves, and those of them that were accepted."""
    size: float = 0.0
    """The recent mean change in value."""
    error: float = 0.0
    """The model's recent mean error."""

    def propose(
        self, order: Rows, temperature: float, clock: int, stream: Stream, *, screened: bool
    ) -> Move:
        """The next move, or the next that passes the screen."""
        if self.moves is None or self.used + _SCREENED > len(self.moves):
            self.moves, self.used = Moves.draw(KINDS[self.kind], len(order), stream), 0
        moves = self.moves
        skipped, drawn = self._screen(moves, order, temperature, clock) if screened else (0, 1)
        index, self.used = self.used + skipped, self.used + drawn
        if self.tried:
            ends = order.take(moves.hops[index])
            self.tried.costs[self.tried.keys(ends[0], ends[1])] = clock + len(self.tried.costs) / 2
        terms = self.model.terms(order, moves, index)
        allowance = temperature * moves.luck.item(index)
        return Move(moves.apply(index, order), self, terms, allowance, drawn)

    def _screen(self, moves: Moves, order: Rows, temperature: float, clock: int) -> tuple[int, int]:
        """The first move that the model gives a chance, within its error, or the nearest to one.

        It gives how far ahead that is, and how many moves it has looked at.
        """
        window = slice(self.used, self.used + _SCREENED)
        excess = self.model.predict(order, moves, window) - temperature * moves.luck[window]
        if self.tried:
            ends = order.take(moves.hops[window, :, 0])
            excess[self.tried.costs.take(self.tried.keys(ends[:, 0], ends[:, 1])) > clock] = np.inf
        chosen = int(np.maximum(excess, self.error).argmin())
        return chosen, chosen + 1 if excess.item(chosen) <= self.error else _SCREENED


@state
@attrs.frozen(eq=False)
class Move:
    """A changed order, and how it came about."""

    order: Rows
    source: Source
    pairs: Ints
    """Its terms in the source's model."""
    allowance: float
    """The greatest rise with which it is accepted."""
    drawn: int
    """How many moves it stands for, with those that were passed over."""

    def teach(self, rise: float) -> None:
        """Let its source take in the rise that it caused."""
        source = self.source
        source.tries += 1
        source.paid += rise <= self.allowance if rise else _TIE
        if abs(rise) < MAX_RISE:
            source.results += 1
            memory = min(source.results, _OWN_MEMORY)
            source.size += (abs(rise) - source.size) / memory
            source.error += (abs(source.model.learn(self.pairs, rise)) - source.error) / memory


@state
class Proposer:
    """The sources of moves, and whose turn it is."""

    sources: list[Source]
    turns: list[tuple[int, bool]] = attrs.field(factory=list[tuple[int, bool]])
    """Sources, and whether to screen their moves."""
    clock: int = 0

    @staticmethod
    def blank(items: int) -> Proposer:
        """One that knows nothing of the items."""
        adjacency = Adjacency.blank(items)
        rough = (INSERTION, Precedence), (SWAP, Precedence), (SWAP, Placement)
        return Proposer(
            [Source(kind, adjacency) for kind in (REVERSAL, SHIFT, SWAP)]
            + [Source(kind, model.blank(items), PairTable.blank(items)) for kind, model in rough]
        )

    def propose(self, order: Rows, temperature: float, stream: Stream) -> Move:
        """A move of the source whose turn it is."""
        if not self.turns:
            self._deal(stream)
        self.clock += 1
        index, screened = self.turns.pop()
        source = self.sources[index]
        return source.propose(order, temperature, self.clock, stream, screened=screened)

    def _deal(self, stream: Stream) -> None:
        """Share out a round's turns, and let the past count for less."""
        uniforms = stream.uniform((2, _ROUND))
        indices = self._shares().cumsum()[:-1].searchsorted(uniforms[0])
        self.turns = list(zip(indices.tolist(), (uniforms[1] >= _UNSCREENED).tolist(), strict=True))
        kept = (1 - 1 / min(_MEMORY[0] + 0.3 * self.clock, _MEMORY[1])) ** _ROUND
        for source in self.sources:
            source.tries, source.paid = kept * source.tries, kept * source.paid

    def _shares(self) -> Floats:
        """Most goes to moves that are often accepted, and that disturb the value little.

        The second shows which moves suit the problem while any kind is still accepted often.
        """
        tries, paid, size = np.array([(s.tries, s.paid, s.size) for s in self.sources]).T
        # Each starts with half an accepted move, at the rate of all.
        rates = (paid + 0.5) / (tries + 0.5 * (tries.sum() + 1) / (paid.sum() + 0.5))
        weights = (rates / (size / (size.sum() or 1) + 0.1 / len(size))) ** 2
        shares: Floats = _EVEN_SHARE / len(size) + (1 - _EVEN_SHARE) * weights / weights.sum()
        return shares
