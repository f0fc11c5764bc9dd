"""Replacement: who lives on, of the members and as many children."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from evotell.core.ordering import Population, Scores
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
        rows = np.concatenate((children.rows, members.rows))
        keys = np.concatenate((children.scores.keys, members.scores.keys))
        order, size = Scores(keys).order(), len(members.rows)
        ranked = keys[order]
        copies = ranked[1:] == ranked[:-1]
        if np.count_nonzero(copies):
            ordered = rows.take(order, axis=0)
            copies &= np.logical_and.reduce(ordered[1:] == ordered[:-1], axis=1)
            kept = np.ones(len(order), np.bool_)
            kept[1:][copies.nonzero()[0][-len(children.rows) :]] = False
            order = order[kept]
        survivors = order[:size]
        return Population(rows.take(survivors, axis=0), Scores(keys[survivors]))
