"""Mutation: small random changes to children."""

from abc import abstractmethod
from typing import Annotated, Generic, TypeAlias

import numpy as np
from pydantic import Field

from evotell.core.arrays import Rows
from evotell.core.strategy import DomainT, Part
from evotell.core.stream import Stream
from evotell.operators.stretches import stretches
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.spaces.permutations import Orders

Probability: TypeAlias = Annotated[float, Field(ge=0, le=1)]


class Mutation(Part, Generic[DomainT]):
    """Changes children at random."""

    @abstractmethod
    def mutate(self, rows: Rows, domain: DomainT, stream: Stream, /) -> Rows:
        """The changed rows. It may change `rows` in place."""


def _per_gene(rate: float | None, width: int) -> float:
    return min(1 / width, 0.5) if rate is None else rate


class Gaussian(Mutation[Cube]):
    """Adds normal noise to some genes. Integers move at least a step; choices are redrawn."""

    domains = (Cube,)

    rate: Probability | None = None
    """The chance for each gene. By default, one gene a child on average."""
    step: float = Field(default=0.3, gt=0)
    """The largest standard deviation, as a share of the variable's range."""
    decades: float = Field(default=4, ge=0, le=16)
    """Each gene's deviation is log-uniform over so many powers of ten below `step`."""
    absolute: bool = False
    """Whether `step` is in the variable's own units."""

    def mutate(self, rows: Rows, domain: Cube, stream: Stream, /) -> Rows:
        """The changed rows."""
        rate = _per_gene(self.rate, domain.width)
        uniforms = stream.uniform(rows.size)
        genes = (uniforms < rate).nonzero()[0]
        if not len(genes):
            return rows
        spare = uniforms[genes] / rate  # uniform again, given that the gene was chosen
        axes = genes % domain.width
        noise = stream.child(stream.draws).normal(len(genes)) * self.step
        if self.decades:
            noise *= 0.1 ** (self.decades * spare)
        if self.absolute:
            noise /= domain.spans[axes]
        flat = rows.reshape(-1)
        if not domain.continuous:
            cell = np.where(domain.levels, 1 / np.maximum(domain.levels, 1), 0)[axes]
            noise = np.copysign(np.maximum(np.abs(noise), cell), noise)
            noise = np.where(domain.unordered[axes], spare - flat[genes], noise)
        flat[genes] += noise
        return flat.reshape(rows.shape)


class BitFlip(Mutation[BitStrings]):
    """Flips some bits."""

    domains = (BitStrings,)

    rate: Probability | None = None
    """The chance for each bit. By default, one bit a child on average."""

    def mutate(self, rows: Rows, domain: BitStrings, stream: Stream, /) -> Rows:
        """The changed rows."""
        rows ^= stream.uniform(rows.shape) < _per_gene(self.rate, domain.width)
        return rows


class Inversion(Mutation[Orders]):
    """Reverses a random stretch, which changes two edges of a tour."""

    domains = (Orders,)

    rate: Probability = 1.0
    """The chance for each child."""

    def mutate(self, rows: Rows, domain: Orders, stream: Stream, /) -> Rows:
        """The changed rows."""
        first, last, inside = stretches(len(rows), domain.width, stream)
        if self.rate < 1:
            inside &= stream.uniform((len(rows), 1)) < self.rate
        places = np.arange(domain.width)
        sources = np.where(inside, first + last - places, places)
        return rows[np.arange(len(rows))[:, None], sources]
