"""Domains: a space as strategies see it. Strategies are typed by the domain that they search."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.ordering import Population, Scores
from evotell.core.stream import Stream

MAX_WIDTH = 1_000_000
"""The most variables that a space may have."""


class Domain(ABC):
    """A set of points, each of which is a row of `width` numbers."""

    __slots__ = ()

    searched_as: ClassVar[str]
    """The spaces that have this domain, in users' words, for error messages."""

    @property
    @abstractmethod
    def width(self) -> int:
        """The length of a row."""

    @property
    @abstractmethod
    def cardinality(self) -> float:
        """How many points there are: infinite for reals, and a large finite number at most."""

    @property
    @abstractmethod
    def moves(self) -> int:
        """Roughly how many mutations it takes to try each small change to a point once."""

    @property
    def draws(self) -> int:
        """How many uniform numbers `points` and `neighbour` take for one point."""
        return self.width + 2

    @abstractmethod
    def points(self, uniforms: Floats) -> Rows:
        """Uniformly distributed points, one for each row of `draws` uniform numbers."""

    @abstractmethod
    def neighbour(self, row: Rows, uniforms: Floats, radius: float | None) -> Rows:
        """A point within `radius` of `row`, chosen by `draws` uniform numbers."""

    def sample(self, count: int, stream: Stream) -> Rows:
        """Points for a first population."""
        return self.points(stream.uniform((count, self.draws)))

    def snap(self, rows: Rows) -> Rows:
        """The nearest points of the domain."""
        return rows

    def canonical(self, rows: Rows) -> Rows:
        """Snapped rows, which are equal wherever they mean the same point."""
        return self.snap(rows)

    def astray(self, row: Rows) -> bool:
        """Whether a point has run off along an axis with no bound, so that it is no optimum."""
        return False

    def close(self, first: Rows, second: Rows, tolerance: float) -> bool:
        """Whether two points are the same, reals to within a share of their ranges."""
        return np.array_equal(first, second)

    def nobody(self) -> Population:
        """An empty population."""
        return Population(self.points(np.empty((0, self.draws))), Scores.of(np.empty(0)))


type Domains = tuple[type[Domain], ...]
