"""Replacement: who lives on, of the members and their children."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from evotell.core.ordering import Population
from evotell.core.strategy import Part


class Replacement(Part):
    """Forms the next population."""

    @abstractmethod
    def replace(self, members: Population, children: Population, size: int, /) -> Population:
        """At most `size` survivors, sorted best first as `members` is."""


class Generational(Replacement):
    """The children replace their parents, but for an elite that competes with them."""

    elite: int = Field(default=1, ge=0)

    def replace(self, members: Population, children: Population, size: int, /) -> Population:
        """The survivors."""
        kept = max(self.elite, size - len(children))
        return Population.join(children, members[:kept]).fittest(size)


class ReplaceWorst(Replacement):
    """The children replace the worst members, even if they are worse."""

    def replace(self, members: Population, children: Population, size: int, /) -> Population:
        """The survivors."""
        return Population.join(children, members[: max(0, size - len(children))]).fittest(size)


class Plus(Replacement):
    """The best of the members and the children survive. Copies do only if there is room."""

    def replace(self, members: Population, children: Population, size: int, /) -> Population:
        """The survivors."""
        # Children go first, so that they win ties and the population can drift over a plateau.
        pool = Population.join(children, members)
        order = pool.scores.order()
        scores = pool.scores[order]
        copies = scores[1:].ties(scores[:-1]).nonzero()[0] + 1
        if len(copies):
            same = (pool.rows[order[copies]] == pool.rows[order[copies - 1]]).all(axis=1)
            kept = np.ones(len(order), np.bool_)
            kept[copies[same][::-1][: max(0, len(order) - size)]] = False
            order = order[kept]
        return pool[order[:size]]
