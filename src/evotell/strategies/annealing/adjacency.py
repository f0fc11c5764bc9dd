"""A model of the objective as a sum of costs, one for each pair of neighbouring items."""

import numpy as np

from evotell.core.arrays import Floats, Ints
from evotell.core.state import state

_MAX_COSTS = 2**21 - 9  # a prime; beyond 1,448 items, some pairs share a cost
_SIGNS = {2 * count: np.repeat([1.0, -1.0], count) for count in (2, 3, 4)}


@state
class Adjacency:
    """Learns from differences alone, by Kaczmarz's method. On a symmetric tour it becomes exact.

    A move is given as two rows of items: the columns are the pairs joined, and then those broken.
    """

    items: int
    costs: Floats

    @staticmethod
    def blank(items: int) -> Adjacency:
        """A model in which all pairs cost the same."""
        return Adjacency(items, np.zeros(min(items**2, _MAX_COSTS)))

    def predict(self, moves: Ints) -> Floats:
        """The rise that each of many moves would cause."""
        places = moves[:, 0] * self.items + moves[:, 1]
        if len(self.costs) == _MAX_COSTS:
            places %= _MAX_COSTS
        rises: Floats = self.costs.take(places).dot(_SIGNS[moves.shape[2]])
        return rises

    def learn(self, move: Ints, rise: float) -> float:
        """Make the least change that explains a move's rise, and return the error before it."""
        costs, items, size = self.costs.data, self.items, len(self.costs)
        pairs = list(zip(*move.tolist(), _SIGNS[move.shape[1]].tolist(), strict=True))
        error: float = rise - sum([sign * costs[(a * items + b) % size] for a, b, sign in pairs])
        step = error / len(pairs)
        for a, b, sign in pairs:
            costs[(a * items + b) % size] += sign * step
            costs[(b * items + a) % size] += sign * step
        return error
