"""The moves on a cube that holds orders or subsets, perhaps beside numbers."""

import math
from functools import lru_cache

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.spaces.blocks import Arrangement, Ranking
from evotell.spaces.cube import Cube
from evotell.strategies.annealing.exchanges import Exchange, Exchanges
from evotell.strategies.annealing.nudges import Nudge, Nudges
from evotell.strategies.annealing.proposer import Move, Proposer

_MOST_NUDGED = 0.5  # a share of the moves


@state
class Medley:
    """A source of moves for each arrangement, and one for the other axes."""

    domain: Cube
    sources: list[Proposer | Exchanges]
    nudges: Nudges

    @staticmethod
    def blank(domain: Cube) -> Medley:
        """One that knows nothing of the objective."""
        sources = [
            (Proposer if isinstance(block, Ranking) else Exchanges).blank(block.width)
            for block in domain.arrangements
        ]
        return Medley(domain, sources, Nudges.blank(domain.width))

    def propose(self, row: Rows, temperature: float, stream: Stream) -> Change:
        """A change to one part of a point that is in use. Larger parts have more turns."""
        domain, active = self.domain, self.domain.active(row)
        blocks, loose = domain.arrangements, active & domain.loose
        weights = np.array([block.width * active[block.start] for block in blocks], np.float64)
        nudged = min(loose.sum() / (loose.sum() + weights.sum()), _MOST_NUDGED)
        chance, which = stream.uniform(2).tolist()
        if chance < nudged or not weights.any():
            return Change(*self.nudges.propose(domain, row, loose, stream))
        index = int(weights.cumsum().searchsorted(which * weights.sum(), "right"))
        return _rearranged(row, blocks[index], self.sources[index], temperature, stream)


@state
@attrs.frozen(eq=False)
class Change:
    """A changed point, and the move of one of its parts that made it."""

    order: Rows
    move: Move | Exchange | Nudge

    @property
    def allowance(self) -> float:
        """The greatest rise with which it is accepted."""
        return self.move.allowance

    @property
    def drawn(self) -> int:
        """How many moves it stands for."""
        return self.move.drawn

    def teach(self, rise: float) -> None:
        """Let its source take in the rise that it caused."""
        self.move.teach(rise)


@lru_cache(maxsize=8)
def items_like(domain: Cube) -> int:
    """The length of an order that is about as hard to search."""
    blocks = domain.arrangements
    pairs = sum(block.width**2 if isinstance(block, Ranking) else block.moves for block in blocks)
    return max(2, round(math.sqrt(pairs + 5 * domain.loose.sum())))


def _rearranged(
    row: Rows, block: Arrangement, source: Proposer | Exchanges, temperature: float, stream: Stream
) -> Change:
    moved = row.copy()
    if isinstance(source, Proposer):
        move = source.propose(block.items(row[block.axes]), temperature, stream)
        moved[block.axes] = block.rows(move.order)
        return Change(moved, move)
    chosen = row[block.axes] > 0.5
    exchange = source.propose(chosen, temperature, stream)
    pair = [block.start + exchange.leaving, block.start + exchange.entering]
    moved[pair] = row[pair[::-1]]
    return Change(moved, exchange)
