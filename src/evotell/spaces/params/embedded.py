"""A space of vectors as one named parameter."""

from collections.abc import Sequence, Set
from typing import Any

import numpy as np

from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.spaces.bits import BitStrings
from evotell.spaces.blocks import Ranking
from evotell.spaces.compound import with_block
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders
from evotell.spaces.vectors import VectorSpace, as_numbers

type AnyVectors = VectorSpace[Domain, Any]
"""The type of their numbers is invariant, so no bound can stand for all of them."""


class Embedded:
    """Gives a space axes in a cube. Its values are tuples."""

    def __init__(self, space: AnyVectors) -> None:
        self._space, self._order = space, Ranking(0, space.dim)
        self.length: int = space.dim
        self.domain: Cube
        match space.domain:
            case Cube() as cube:
                self.domain = cube
            case BitStrings():
                self.domain = Cube.of_cells(space.dim, levels=2, unordered=True)
            case Orders(starts=None) if space.dim > 1:
                self.domain = with_block(Cube.of_cells(space.dim, space.dim), self._order)
            case Orders(starts=None):
                self.domain = Cube.of_cells(0, levels=1)
            case Orders():
                raise ValueError("an order among other parameters takes no starts: give a guess")
            case _:
                raise TypeError(f"{space!r:.80} cannot go among other parameters")

    def __str__(self) -> str:
        return self._space.fingerprint()

    def value(self, coordinates: Sequence[float], /) -> tuple[float, ...]:
        """The vector at some coordinates."""
        rows: Rows = np.array([coordinates], np.float64)
        match self._space.domain:
            case BitStrings():
                rows = self.domain.cells(rows)
            case Orders():
                rows = self._order.items(rows) if rows.size else np.zeros((1, 1))
        return tuple(self._space.decode(rows)[0].tolist())

    def coordinates(self, value: object, /) -> Rows:
        """Where a vector lies. It raises as the space's `encode` does."""
        row = self._space.encode(as_numbers("it", listed(value)))
        match self._space.domain:
            case BitStrings():
                return self.domain.centres(row)
            case Orders():
                return self._order.rows(row)[: self.domain.width]
        return row


def listed(value: object) -> object:
    """A vector as a tuple, whatever held it, with ints for bools. Anything else is left alone."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    elif isinstance(value, Set):
        value = sorted(value)
    if not isinstance(value, list | tuple):
        return value
    return tuple(int(member) if isinstance(member, bool) else member for member in value)
