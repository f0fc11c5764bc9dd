"""Models of the objective as a sum of costs, which predict the rise that a move would cause.

They learn from differences alone, by Kaczmarz's method: each result makes the least change to the
costs that explains it. Each model becomes exact on some problems, and is a rough guide on others.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.state import state
from evotell.strategies.annealing.moves import Moves

MAX_RISE = 1e150
"""The most that a model learns from, so that its sums cannot overflow."""

_SIGNS = {2 * count: np.repeat([1.0, -1.0], count) for count in (2, 3, 4)}


@state
class PairTable:
    """A number for each ordered pair of items. If there are very many, some pairs share one."""

    capacity: ClassVar[int] = 2**16 - 15  # a prime

    items: int
    costs: Floats

    @classmethod
    def blank(cls, items: int) -> Self:
        """A table of zeros."""
        return cls(items, np.zeros(min(items**2, cls.capacity)))

    def keys(self, first: Ints, second: Ints) -> Ints:
        """Where the pairs' numbers are."""
        keys = first * self.items + second
        return keys % self.capacity if len(self.costs) == self.capacity else keys


class CostModel(PairTable, ABC):
    """A cost for each pair. A move's terms are two rows, in which each column is such a pair."""

    __slots__ = ()

    @abstractmethod
    def predict(self, order: Rows, moves: Moves, window: slice) -> Floats:
        """The rise that each of some moves would cause."""

    @abstractmethod
    def terms(self, order: Rows, moves: Moves, index: int) -> Ints:
        """The pairs whose costs make up one move's rise."""

    @abstractmethod
    def learn(self, terms: Ints, rise: float) -> float:
        """Take in a move's rise, and return the error that it had for it."""


@state
class Adjacency(CostModel):
    """The cost of two items being side by side. It is exact for a symmetric tour."""

    capacity: ClassVar[int] = 2**21 - 9

    def predict(self, order: Rows, moves: Moves, window: slice) -> Floats:
        """The rise that each of some moves would cause."""
        pairs = order.take(moves.pairs[window])
        rises: Floats = self.costs.take(self.keys(pairs[:, 0], pairs[:, 1])).dot(
            _SIGNS[pairs.shape[2]]
        )
        return rises

    def terms(self, order: Rows, moves: Moves, index: int) -> Ints:
        """The items that it joins, and then those that it parts."""
        terms: Ints = order.take(moves.pairs[index])
        return terms

    def learn(self, terms: Ints, rise: float) -> float:
        """Take in a move's rise, and return the error that it had for it."""
        costs, items, size = self.costs.data, self.items, len(self.costs)
        pairs = list(zip(*terms.tolist(), _SIGNS[terms.shape[1]].tolist(), strict=True))
        error: float = rise - sum([sign * costs[(a * items + b) % size] for a, b, sign in pairs])
        step = error / len(pairs)
        for a, b, sign in pairs:
            costs[(a * items + b) % size] += sign * step
            costs[(b * items + a) % size] += sign * step
        return error


@state
class Placement(CostModel):
    """The cost of an item being at a place. It is exact for swaps in a linear assignment."""

    def predict(self, order: Rows, moves: Moves, window: slice) -> Floats:
        """The rise that each of some swaps would cause."""
        hops = moves.hops[window]
        costs = self.costs.take(self.keys(order.take(hops[:, :1]), hops))
        rises: Floats = costs.reshape(-1, 4).dot(-_SIGNS[4])
        return rises

    def terms(self, order: Rows, moves: Moves, index: int) -> Ints:
        """The two items at their new places, and then at their old ones."""
        one, other = moves.hops[index, 0].tolist()
        return np.array([[order.item(one), order.item(other)] * 2, [other, one, one, other]])

    def learn(self, terms: Ints, rise: float) -> float:
        """Take in a swap's rise, and return the error that it had for it."""
        keys = self.keys(terms[0], terms[1])
        error = rise - float(self.costs.take(keys).dot(_SIGNS[4]))
        self.costs[keys] += error / 4 * _SIGNS[4]
        return error


@state
class Precedence(CostModel):
    """The cost of one item falling behind another. It is exact for a linear ordering."""

    def predict(self, order: Rows, moves: Moves, window: slice) -> Floats:
        """The rise that each of some insertions or swaps would cause."""
        hops = moves.hops[window]
        start, end = hops[:, 0], hops[:, 1]
        # For each item that hops, the cost of passing from the front to behind each place.
        passing = self.costs.take(self.keys(order.take(start)[..., None], order)).cumsum(axis=2)
        rows = np.arange(0, passing.size, len(order)).reshape(start.shape)
        # Backwards it stops before the end's item. In a swap, that one's passing is counted once.
        backward = end < start
        stop = end - backward if start.shape[1] == 1 else end
        reached = np.where(stop < 0, 0, passing.take(rows + stop))
        rises: Floats = (reached - passing.take(rows + start)).sum(axis=1)
        return rises

    def terms(self, order: Rows, moves: Moves, index: int) -> Ints:
        """The items that fall behind, and those that pass them."""
        start, end = moves.hops[index, :, 0].tolist()
        first, last = min(start, end), max(start, end)
        if moves.hops.shape[2] == 1:
            passed = order[first + 1 : last + 1] if start < end else order[first:last]
            terms = np.empty((2, len(passed)), np.int64)
            terms[int(end < start)], terms[int(start < end)] = order[start], passed
            return terms
        terms, span = np.empty((2, 2 * (last - first) - 1), np.int64), last - first
        terms[0, :span], terms[1, :span] = order[first], order[first + 1 : last + 1]
        terms[0, span:], terms[1, span:] = order[first + 1 : last], order[last]
        return terms

    def learn(self, terms: Ints, rise: float) -> float:
        """Take in a move's rise, and return the error that it had for it."""
        keys, mirrored = self.keys(terms, terms[::-1])
        error = rise - float(self.costs.take(keys).sum())
        self.costs[keys] += error / len(keys)
        self.costs[mirrored] -= error / len(keys)
        return error
