"""Replacement: who lives on, of the members and as many children."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from evotell.core.ordering import Population
from evotell.core.strategy import Part


class Replacement(Part):
    """Forms the next population."""

    @abstractmethod
    def replace(self, members: Population, children: Population, /) -> Population:
        """As many survivors as there are members, and sorted as they are, the best first."""


class Generational(Replacement):
    """The children replace their parents, but for an elite that competes with them."""

    elite: int = Field(default=1, ge=0)

    def replace(self, members: Population, children: Population, /) -> Population:
        """The survivors."""
        return Population.join(children, members[: self.elite]).fittest(len(members))


class Plus(Replacement):
    """The best of the members and the children survive. Copies do only if there is room."""

    def replace(self, members: Population, children: Population, /) -> Population:
        """The survivors."""
        # Children go first, so that they win ties and the population can drift over a plateau.
        pool = Population.join(children, members)
        order = pool.scores.order()
        scores = pool.scores[order]
        tied = scores[1:].ties(scores[:-1]).nonzero()[0]
        if len(tied):
            same = pool.rows.take(order[tied], axis=0) == pool.rows.take(order[tied + 1], axis=0)
            copies = tied[same.all(axis=1)] + 1
            kept = np.ones(len(order), np.bool_)
            kept[copies[::-1][: len(children)]] = False
            order = order[kept]
        return pool[order[: len(members)]]
