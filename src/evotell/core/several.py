"""Searches with several objectives: their domain, and their results."""

from typing import Generic, TypeVar

import numpy as np

from evotell.core.arrays import Floats, Ints, Mask
from evotell.core.domain import Domain
from evotell.core.dominance import crowding, layers
from evotell.core.ordering import Population, Scores
from evotell.core.state import state

PointsT_co = TypeVar("PointsT_co", bound=Domain, covariant=True)

type AnyDomain = Domain | Several[Domain]


@state
class Several(Generic[PointsT_co]):
    """A domain whose points each have several objectives.

    It is no `Domain` itself, so a strategy for one kind of run is a type error in the other.
    """

    points: PointsT_co
    objectives: int

    @property
    def width(self) -> int:
        """The length of a row."""
        return self.points.width

    @property
    def moves(self) -> int:
        """Roughly how many mutations it takes to try each small change to a point once."""
        return self.points.moves

    def nobody(self) -> Population:
        """An empty population."""
        return Population(self.points.nobody().rows, Tradeoffs.told(np.empty((0, self.objectives))))


@state
class Tradeoffs(Scores):
    """The results of many points in several objectives. As a single value, each has its first.

    Their order is the crowded comparison of NSGA-II, so `Population.fittest` keeps the first
    fronts, and of the last one that fits the points with most room around them.
    """

    matrix: Floats

    @staticmethod
    def told(objectives: Floats, violations: Floats | None = None) -> Tradeoffs:
        """The scores of told results, in which a NaN anywhere is a failure."""
        failed = np.isnan(objectives).any(axis=1)
        scores = Scores.of(np.where(failed, np.nan, objectives[:, 0]), violations)
        return Tradeoffs(scores.keys, np.where(scores.failed[:, None], np.inf, objectives))

    def __getitem__(self, which: Ints | Mask | slice) -> Tradeoffs:
        return Tradeoffs(self.keys[which], self.matrix[which])

    def followed_by(self, others: tuple[Scores, ...]) -> Tradeoffs:
        """These and then the others."""
        matrix = np.concatenate([self.matrix, *(part.objectives for part in others)])
        return Tradeoffs(Scores.followed_by(self, others).keys, matrix)

    @property
    def objectives(self) -> Floats:
        """A row for each point. A failure's is infinite."""
        return self.matrix

    def order(self) -> Ints:
        """The feasible by their fronts and then by their room, and the rest by violation."""
        feasible, layer = self._layers()
        room = np.zeros(len(self))
        room[feasible] = crowding(self.matrix[feasible], layer[feasible])
        return np.lexsort((-room, layer, self.violations))

    def ranks(self) -> Floats:
        """Each one's place, from 0 for the best. A front shares the mean of its places."""
        return Scores(self.violations + 1j * self._layers()[1]).ranks()

    def _layers(self) -> tuple[Mask, Ints]:
        feasible, layer = self.violations == 0, np.zeros(len(self), np.int64)
        if feasible.any():
            layer[feasible] = layers(self.matrix[feasible])
        return feasible, layer
