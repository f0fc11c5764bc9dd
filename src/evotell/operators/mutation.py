"""Mutation: small random changes to children."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Generic

import numpy as np
from pydantic import Field

from evotell.core.arrays import Rows, pick
from evotell.core.domain import Domains
from evotell.core.strategy import DomainT, Part
from evotell.core.stream import Stream
from evotell.operators.draws import stretches, successes
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube, cell_widths
from evotell.spaces.permutations import Orders

type Probability = Annotated[float, Field(ge=0, le=1)]


class Mutation(Part, Generic[DomainT]):
    """Changes children at random.

    Its random choices are apart from their use, so that many steps' worth can be drawn at once.
    """

    @abstractmethod
    def draw(self, count: int, domain: DomainT, stream: Stream, /) -> Rows:
        """The random choices for so many children, a row each."""

    @abstractmethod
    def mutate(self, rows: Rows, draws: Rows, domain: DomainT, /) -> Rows:
        """The changed rows. It may overwrite `rows`, and numbers may leave their bounds."""


def _per_gene(rate: float | None, width: int) -> float:
    return 1 / max(width, 2) if rate is None else rate


class Gaussian(Mutation[Cube]):
    """Adds normal noise to some genes. An integer moves at least a step, and a choice changes."""

    domains: ClassVar[Domains] = (Cube,)

    rate: Probability | None = None
    """The chance for each gene. By default, one gene a child on average."""
    step: float = Field(default=0.3, gt=0, le=1e100)
    """The largest standard deviation, as a share of the variable's range."""
    decades: float = Field(default=4, ge=0, le=16)
    """Each gene's deviation is log-uniform over so many powers of ten below `step`."""
    absolute: bool = False
    """Whether `step` is in the variable's own units."""

    def draw(self, count: int, domain: Cube, stream: Stream, /) -> Rows:
        """What to add to each gene."""
        width = domain.width
        loose = int(domain.loose.sum()) if domain.blocks else width
        genes = successes(count * width, _per_gene(self.rate, loose), stream)
        axes, uniforms = genes % width, stream.uniform(len(genes))
        noise = self.step * stream.normal(len(genes)) * 0.1 ** (self.decades * uniforms)
        if self.absolute:
            noise /= domain.spans[axes]
        if not domain.continuous:
            levels = domain.levels[axes]
            cell = cell_widths(levels)
            noise = np.copysign(np.maximum(np.abs(noise), cell), noise)
            noise = np.where(domain.unordered[axes], (1 + pick(uniforms, levels - 1)) * cell, noise)
        shifts = np.zeros(count * width)
        shifts[genes] = noise
        return shifts.reshape(count, width)

    def mutate(self, rows: Rows, draws: Rows, domain: Cube, /) -> Rows:
        """The changed rows. Choices wrap around."""
        rows += draws * domain.extent.remoteness(rows) if domain.extent else draws
        return rows if domain.continuous else np.remainder(rows, 1, rows, where=domain.unordered)


class BitFlip(Mutation[BitStrings]):
    """Flips some bits."""

    domains: ClassVar[Domains] = (BitStrings,)

    rate: Probability | None = None
    """The chance for each bit. By default, one bit a child on average."""

    def draw(self, count: int, domain: BitStrings, stream: Stream, /) -> Rows:
        """Ones at the bits to flip."""
        flips = np.zeros(count * domain.width, np.uint8)
        flips[successes(len(flips), _per_gene(self.rate, domain.width), stream)] = 1
        return flips.reshape(count, domain.width)

    def mutate(self, rows: Rows, draws: Rows, domain: BitStrings, /) -> Rows:
        """The changed rows."""
        rows ^= draws
        return rows


class Inversion(Mutation[Orders]):
    """Reverses a random stretch, which changes two edges of a tour."""

    domains: ClassVar[Domains] = (Orders,)

    rate: Probability = 1.0
    """The chance for each child."""

    def draw(self, count: int, domain: Orders, stream: Stream, /) -> Rows:
        """How many places further on each place finds its new item."""
        first, last, inside = stretches(count, domain.width, stream)
        inside &= stream.uniform((count, 1)) < self.rate
        distances: Rows = first + last - np.arange(0, 2 * domain.width, 2)
        distances *= inside
        return distances

    def mutate(self, rows: Rows, draws: Rows, domain: Orders, /) -> Rows:
        """The changed rows."""
        changed: Rows = rows.take(np.arange(rows.size).reshape(rows.shape) + draws)
        return changed
