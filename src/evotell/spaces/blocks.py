"""Axes of a cube that mean something only together: an order, a subset, or shares."""

import math
from abc import ABC, abstractmethod
from typing import Self

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows, pick
from evotell.core.state import state


@attrs.define(eq=False)
class Block(ABC):
    """Some adjacent axes. Its methods take and give the coordinates on those alone."""

    start: int
    width: int

    @property
    def axes(self) -> slice:
        """Its place in a row."""
        return slice(self.start, self.start + self.width)

    def shifted(self, offset: int) -> Self:
        """The same block, so much further along a row."""
        return attrs.evolve(self, start=self.start + offset)

    def points(self, uniforms: Floats) -> Rows:
        """Uniformly distributed points."""
        return uniforms

    @abstractmethod
    def canonical(self, rows: Rows) -> Rows:
        """The one form of points that mean the same."""


@state
class Mixture(Block):
    """Weights, of which only the ratios count."""

    def points(self, uniforms: Floats) -> Rows:
        """Weights whose shares are uniformly distributed."""
        return self.canonical(-np.log1p(-uniforms))

    def canonical(self, rows: Rows) -> Rows:
        """The weights of which the largest is 1."""
        largest = rows.max(axis=-1, keepdims=True)
        weights: Rows = np.divide(rows, largest, out=np.ones(rows.shape), where=largest > 0)
        return weights


@state
@attrs.define(eq=False)
class Plateau(Block):
    """An axis whose first stretch is all one value."""

    edge: float

    def canonical(self, rows: Rows) -> Rows:
        """The whole stretch is 0."""
        return np.where(rows < self.edge, 0.0, rows)


@attrs.define(eq=False)
class Arrangement(Block):
    """An axis for each of some items. Any coordinates rank the items, so arithmetic is safe."""

    @property
    @abstractmethod
    def cardinality(self) -> float:
        """How many arrangements there are."""

    @property
    @abstractmethod
    def moves(self) -> int:
        """How many small changes an arrangement has."""

    @abstractmethod
    def items(self, rows: Rows) -> Ints:
        """The items that each point lists."""

    @abstractmethod
    def rows(self, items: Ints) -> Rows:
        """The points that list some items."""

    @abstractmethod
    def changed(self, row: Rows, uniforms: Floats) -> Rows:
        """A point after one small change, which three uniform numbers choose."""

    def canonical(self, rows: Rows) -> Rows:
        """The points at the centres of their cells that rank the items alike."""
        return self.rows(self.items(rows))


@state
class Ranking(Arrangement):
    """An order. Each item's coordinate is its place."""

    @property
    def cardinality(self) -> float:
        """How many orders there are."""
        return float(math.factorial(min(self.width, 170)))

    @property
    def moves(self) -> int:
        """The number of pairs."""
        return self.width * (self.width - 1) // 2

    def items(self, rows: Rows) -> Ints:
        """The items in their order."""
        return rows.argsort(axis=-1, kind="stable")

    def rows(self, items: Ints) -> Rows:
        """Each item's place."""
        return (items.argsort(axis=-1) + 0.5) / self.width

    def changed(self, row: Rows, uniforms: Floats) -> Rows:
        """The order with a stretch reversed, or one item moved, or two swapped."""
        order, one = self.items(row), int(uniforms[0] * self.width)
        other = (one + 1 + int(uniforms[1] * (self.width - 1))) % self.width
        stretch = order[min(one, other) : max(one, other) + 1]
        match int(3 * uniforms[2]):
            case 0:
                stretch[:] = stretch[::-1]
            case 1:
                stretch[:] = np.roll(stretch, 1 if other < one else -1)
            case _:
                stretch[[0, -1]] = stretch[[-1, 0]]
        return self.rows(order)


@state
@attrs.define(eq=False)
class Selected(Arrangement):
    """A subset of a given size. The chosen items are in the upper of two cells."""

    size: int

    @property
    def cardinality(self) -> float:
        """How many subsets there are."""
        fewer = min(self.size, self.width - self.size, 1000)
        return float(min(math.comb(self.width, fewer), 2**1000))

    @property
    def moves(self) -> int:
        """The number of exchanges."""
        return self.size * (self.width - self.size)

    def items(self, rows: Rows) -> Ints:
        """The chosen items, rising."""
        return np.sort((-rows).argsort(axis=-1, kind="stable")[..., : self.size])

    def rows(self, items: Ints) -> Rows:
        """Each item's cell."""
        rows = np.full((*items.shape[:-1], self.width), 0.25)
        np.put_along_axis(rows, items, 0.75, axis=-1)
        return rows

    def changed(self, row: Rows, uniforms: Floats) -> Rows:
        """The subset with one item exchanged for another."""
        row = self.canonical(row)
        leaving, entering = pick(uniforms[:2], np.array([self.size, self.width - self.size]))
        pair = [np.flatnonzero(row > 0.5)[leaving], np.flatnonzero(row < 0.5)[entering]]
        row[pair] = 1 - row[pair]
        return row
