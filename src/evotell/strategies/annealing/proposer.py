"""Chooses the moves worth evaluating: of the kinds that pay, and likely to be accepted."""

import attrs
import numpy as np

from evotell.core.arrays import Ints, Rows
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.strategies.annealing.adjacency import Adjacency
from evotell.strategies.annealing.moves import KINDS, Moves

_SCREENED = 32  # the most moves looked at for one evaluation
_UNSCREENED = 0.25  # without this share, a pair whose cost is overrated would never be tried again
_EVEN_SHARE = 0.1  # of the moves, which is spread over the kinds whether they pay or not
_MEMORY = 200  # results of one kind
_MAX_RISE = 1e150  # so that the model's sums cannot overflow


@state
class Source:
    """The moves of one kind, and what their results have shown."""

    kind: int
    moves: Moves | None = None
    used: int = 0
    results: int = 0
    payoff: float = 1.0
    """The recent share that were accepted, and changed the value."""
    error: float = 0.0
    """The model's recent mean error."""


@state
@attrs.frozen(eq=False)
class Move:
    """A changed order, and how it came about."""

    order: Rows
    source: Source
    pairs: Ints
    """The items that it joins and parts, as `Adjacency` takes them."""
    allowance: float
    """The greatest rise with which it is accepted."""
    drawn: int
    """How many moves it stands for, with those that were passed over."""


@state
class Proposer:
    """The sources of moves, and the model that screens them."""

    model: Adjacency
    sources: list[Source] = attrs.field(factory=lambda: [Source(k) for k in range(len(KINDS))])
    uniforms: list[float] = attrs.field(factory=list[float])

    def propose(self, order: Rows, temperature: float, stream: Stream) -> Move:
        """The first move that the model gives a chance, within its error, or the nearest to one."""
        if not self.uniforms:
            self.uniforms = stream.uniform(256).tolist()
        source = self._source(self.uniforms.pop())
        if source.moves is None or source.used + _SCREENED > len(source.moves):
            source.moves, source.used = Moves.draw(KINDS[source.kind], len(order), stream), 0
        moves, index, drawn = source.moves, source.used, 1
        if self.uniforms.pop() >= _UNSCREENED:
            window = slice(index, index + _SCREENED)
            rises = self.model.predict(order.take(moves.pairs[window]))
            excess = rises - temperature * moves.luck[window]
            chosen = int(np.maximum(excess, source.error).argmin())
            drawn = chosen + 1 if excess.item(chosen) <= source.error else _SCREENED
            index += chosen
        source.used += drawn
        allowance = temperature * moves.luck.item(index)
        pairs = order.take(moves.pairs[index])
        return Move(moves.apply(index, order), source, pairs, allowance, drawn)

    def learn(self, move: Move, rise: float) -> None:
        """Take in the rise that a move caused."""
        source = move.source
        source.results += 1
        paid = rise != 0 and rise <= move.allowance
        source.payoff += (paid - source.payoff) / min(source.results + 10, _MEMORY)
        if abs(rise) < _MAX_RISE:
            error = abs(self.model.learn(move.pairs, rise))
            source.error += (error - source.error) / min(source.results, _MEMORY / 4)

    def _source(self, uniform: float) -> Source:
        total = sum([source.payoff for source in self.sources])
        for source in self.sources:
            uniform -= _EVEN_SHARE / len(KINDS) + (1 - _EVEN_SHARE) * source.payoff / total
            if uniform < 0:
                break
        return source
