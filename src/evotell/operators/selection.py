"""Selection: who becomes a parent. It sees only places in a population sorted best first."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from evotell.core.arrays import Ints, pick
from evotell.core.strategy import Part
from evotell.core.stream import Stream


class Selection(Part):
    """Chooses parents."""

    @abstractmethod
    def select(self, size: int, count: int, stream: Stream, /) -> Ints:
        """The places of `count` parents among `size` members, 0 being the best."""


class LinearRank(Selection):
    """The chances fall in equal steps, from `size` shares for the best to one for the worst."""

    def select(self, size: int, count: int, stream: Stream, /) -> Ints:
        """The places of the parents."""
        # The k worst hold k (k + 1) / 2 shares together; this is that sum's inverse.
        shares = stream.integers(size * (size + 1) // 2, count)
        from_worst: Ints = ((np.sqrt(8 * shares + 1) - 1) / 2).astype(np.int64)
        return size - 1 - from_worst


class Tournament(Selection):
    """Each parent is the best of a few different members."""

    entrants: int = Field(default=2, ge=1, le=1000)

    def select(self, size: int, count: int, stream: Stream, /) -> Ints:
        """The places of the parents."""
        # The least of one draw from each of size, size - 1, ... places has the same distribution
        # as the least of a sample without replacement.
        entrants = min(self.entrants, size)
        places = np.arange(size, size - entrants, -1)[:, None]
        winners: Ints = np.minimum.reduce(pick(stream.uniform((entrants, count)), places))
        return winners
