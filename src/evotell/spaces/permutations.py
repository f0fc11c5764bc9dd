"""Orders of items, such as the cities of a tour."""

import math
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np

from evotell.core.arrays import Floats, Ints, Rows, Vector
from evotell.core.domain import Domain
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.spaces.vectors import VectorSpace, as_count, as_numbers


@state
class Orders(Domain):
    """Rows that each hold the numbers from 0 to `length` - 1 once, as int64."""

    searched_as: ClassVar[str] = "Permutations"

    length: int
    starts: Ints | None = None
    """If given, first populations are drawn from these rows."""

    @property
    def width(self) -> int:
        """The number of items."""
        return self.length

    @property
    def cardinality(self) -> float:
        """How many orders there are."""
        return float(math.factorial(min(self.length, 170)))

    @property
    def moves(self) -> int:
        """The number of reversals."""
        return self.length * (self.length - 1) // 2

    def points(self, uniforms: Floats) -> Rows:
        """Uniformly distributed orders."""
        return uniforms[:, : self.length].argsort(axis=1)

    def sample(self, count: int, stream: Stream) -> Rows:
        """Orders for a first population."""
        if self.starts is None:
            return super().sample(count, stream)
        return self.starts[stream.integers(len(self.starts), count)]

    def neighbour(self, row: Rows, uniforms: Floats, radius: float | None) -> Rows:
        """The order after reversing a stretch of it, or as many stretches as the radius says."""
        moved = row.copy()
        reversals = min(max(1, int(radius or 1)), len(uniforms) // 2)
        for pair in uniforms[: 2 * reversals].reshape(-1, 2).tolist():
            first, last = sorted(int(u * self.length) for u in pair)
            moved[first : last + 1] = moved[first : last + 1][::-1]
        return moved


class Permutations(VectorSpace[Orders, np.int64]):
    """Orders of the numbers from 0 to `n` - 1.

    Args:
        n: The number of items.
        starts: Orders to draw first populations from, at every restart too. By default they are
            drawn uniformly.
    """

    def __init__(
        self, n: int, *, starts: Iterable[Sequence[int] | Vector[np.int64]] | None = None
    ) -> None:
        n = as_count("n", n)
        if starts is None:
            super().__init__(Orders(n), n)
            return
        rows = np.array([_order(as_numbers("a start", start), n) for start in starts])
        if not len(rows):
            raise ValueError("starts is empty")
        super().__init__(Orders(n, rows), n, rows)

    def __repr__(self) -> str:
        return f"Permutations({self.dim})"

    def _matrix(self, rows: Rows) -> Rows:
        return rows.astype(np.int64)

    def _row(self, x: Floats) -> Rows:
        return _order(x, self.dim)


def _order(x: Floats, n: int) -> Ints:
    if x.shape != (n,):
        raise ValueError(f"an order has {n} numbers, got the shape {x.shape}")
    if len(missing := np.setdiff1d(np.arange(n), x)):
        raise ValueError(f"an order holds each of 0 to {n - 1} once, but {missing[0]} is missing")
    return x.astype(np.int64)
