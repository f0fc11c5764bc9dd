"""Crossover: two children from each pair of parents."""

from abc import abstractmethod
from typing import ClassVar, Generic

import numpy as np
from pydantic import Field

from evotell.core.arrays import Ints, Rows
from evotell.core.domain import Domains
from evotell.core.strategy import DomainT, Part
from evotell.core.stream import Stream
from evotell.operators.draws import stretches
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders


class Crossover(Part, Generic[DomainT]):
    """Makes two children from each pair of parents, each of whom is `first` to one of them.

    Its random choices are apart from their use, so that many steps' worth can be drawn at once.
    """

    @abstractmethod
    def draw(self, pairs: int, domain: DomainT, stream: Stream, /) -> Rows:
        """The random choices for twice so many children: a row each, siblings side by side."""

    @abstractmethod
    def cross(self, first: Rows, second: Rows, draws: Rows, /) -> Rows:
        """A child for each row of the three arrays. It may overwrite the parents."""


class _Exchange(Crossover[Cube | BitStrings]):
    domains: ClassVar[Domains] = (Cube, BitStrings)

    def cross(self, first: Rows, second: Rows, draws: Rows, /) -> Rows:
        """The second parent's genes where the mask says so, and the first's elsewhere."""
        return np.where(draws, second, first)


class OnePoint(_Exchange):
    """The parents exchange everything after a random cut."""

    def draw(self, pairs: int, domain: Cube | BitStrings, stream: Stream, /) -> Rows:
        """Masks of the genes to exchange."""
        cuts = stream.integers(domain.width - 1, (pairs, 1)).repeat(2, axis=0)
        return np.arange(domain.width) > cuts


class OneGene(_Exchange):
    """The parents exchange only the gene after a random cut, as in inspyred's one-point."""

    def draw(self, pairs: int, domain: Cube | BitStrings, stream: Stream, /) -> Rows:
        """Masks of the genes to exchange."""
        cuts = stream.integers(domain.width - 1, (pairs, 1)).repeat(2, axis=0)
        return np.equal(np.arange(domain.width), cuts + 1)


class Uniform(_Exchange):
    """The parents exchange each gene with probability one half."""

    def draw(self, pairs: int, domain: Cube | BitStrings, stream: Stream, /) -> Rows:
        """Masks of the genes to exchange."""
        return (stream.uniform((pairs, domain.width)) < 0.5).repeat(2, axis=0)


class Blend(Crossover[Cube]):
    """Each gene is uniform between the parents' genes (BLX-α). A choice comes from either."""

    domains: ClassVar[Domains] = (Cube,)

    reach: float = Field(default=0.5, ge=0, le=10)
    """How far beyond the parents a gene may go, as a share of the distance between them."""

    def draw(self, pairs: int, domain: Cube, stream: Stream, /) -> Rows:
        """How far each gene lies from the first parent's towards the second's."""
        shares = stream.uniform((2 * pairs, domain.width))
        shares *= 1 + 2 * self.reach
        shares -= self.reach
        return shares if domain.continuous else np.where(domain.unordered, shares > 0.5, shares)

    def cross(self, first: Rows, second: Rows, draws: Rows, /) -> Rows:
        """The children."""
        second -= first
        second *= draws
        second += first
        return second


class _KeepStretch(Crossover[Orders]):
    domains: ClassVar[Domains] = (Orders,)

    def draw(self, pairs: int, domain: Orders, stream: Stream, /) -> Rows:
        """Masks of the stretch that each child keeps of its first parent."""
        return stretches(pairs, domain.width, stream)[2].repeat(2, axis=0)


def _offsets(rows: Rows) -> Ints:
    """Added to orders, these number the items of all rows apart, for one flat look-up table."""
    return np.arange(0, rows.size, rows.shape[1])[:, None]


class OrderCrossover(_KeepStretch):
    """A child keeps a stretch of one parent in place, and has the rest in the other's order."""

    def cross(self, first: Rows, second: Rows, draws: Rows, /) -> Rows:
        """The children."""
        offsets, free = _offsets(first), ~draws
        missing = np.empty(first.size, np.bool_)
        missing[first + offsets] = free
        first[free] = second[missing[second + offsets]]
        return first


class PartiallyMatched(_KeepStretch):
    """A child keeps a stretch of one parent, and the other's places where it can (PMX)."""

    def cross(self, first: Rows, second: Rows, draws: Rows, /) -> Rows:
        """The children."""
        offsets = _offsets(first)
        second += offsets
        # An item of the stretch gives way to the one that it displaced, and that one may have to
        # in turn. Each pass doubles the length of the chains that have been followed.
        stand_in = np.arange(first.size)
        stand_in[(first + offsets)[draws]] = second[draws]
        for _ in range(first.shape[1].bit_length()):
            stand_in = stand_in[stand_in]
        return np.where(draws, first, stand_in[second] - offsets)
