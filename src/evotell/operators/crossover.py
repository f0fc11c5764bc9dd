"""Crossover: two children from each pair of parents."""

from abc import abstractmethod
from typing import Generic

import numpy as np
from pydantic import Field

from evotell.core.arrays import Mask, Rows
from evotell.core.strategy import DomainT, Part
from evotell.core.stream import Stream
from evotell.operators.stretches import stretches
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders


class Crossover(Part, Generic[DomainT]):
    """Makes two children from each pair of parents."""

    @abstractmethod
    def cross(self, parents: Rows, domain: DomainT, stream: Stream, /) -> Rows:
        """New children in the parents' shape, (2, pairs, width). Mates share a middle index."""


def _exchange(parents: Rows, where: Mask) -> Rows:
    return np.where(where, parents[::-1], parents)


class OnePoint(Crossover[Cube | BitStrings]):
    """The parents exchange everything after a random cut."""

    domains = (Cube, BitStrings)

    def cross(self, parents: Rows, domain: Cube | BitStrings, stream: Stream, /) -> Rows:
        """The children."""
        cuts = stream.integers(domain.width - 1, (parents.shape[1], 1))
        return _exchange(parents, np.arange(domain.width) > cuts)


class Uniform(Crossover[Cube | BitStrings]):
    """The parents exchange each gene with probability one half."""

    domains = (Cube, BitStrings)

    def cross(self, parents: Rows, domain: Cube | BitStrings, stream: Stream, /) -> Rows:
        """The children."""
        return _exchange(parents, stream.uniform(parents.shape[1:]) < 0.5)


class Blend(Crossover[Cube]):
    """Each gene is uniform between the parents' genes (BLX-α). A choice comes from either."""

    domains = (Cube,)

    reach: float = Field(default=0.5, ge=0, le=10)
    """How far beyond the parents a gene may go, as a share of the distance between them."""

    def cross(self, parents: Rows, domain: Cube, stream: Stream, /) -> Rows:
        """The children."""
        children = stream.uniform(parents.shape)
        if self.reach:
            children *= 1 + 2 * self.reach
            children -= self.reach
        if not domain.continuous:
            children = np.where(domain.unordered, children > 0.5, children)
        children *= parents[1] - parents[0]
        children += parents[0]
        return children


class OrderCrossover(Crossover[Orders]):
    """A child keeps a stretch of one parent in place, and has the rest in the other's order."""

    domains = (Orders,)

    def cross(self, parents: Rows, domain: Orders, stream: Stream, /) -> Rows:
        """The children."""
        width = domain.width
        own, other = parents.reshape(-1, width), parents[::-1].reshape(-1, width)
        *_, kept = stretches(len(own), width, stream)
        offsets = np.arange(0, own.size, width)[:, None]
        present = np.empty(own.size, np.bool_)
        present[own + offsets] = kept
        children = own.copy()
        children[~kept] = other[~present[other + offsets]]
        return children.reshape(parents.shape)
