"""Strings of bits."""

import itertools
import math
from bisect import bisect
from functools import lru_cache
from typing import ClassVar

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domain
from evotell.core.state import state
from evotell.spaces.vectors import VectorSpace, as_count, require


@state
class BitStrings(Domain):
    """Rows of zeros and ones, as uint8."""

    searched_as: ClassVar[str] = "Bits"

    length: int

    @property
    def width(self) -> int:
        """The number of bits."""
        return self.length

    @property
    def cardinality(self) -> float:
        """How many strings there are."""
        return 2.0 ** min(self.length, 1000)

    @property
    def moves(self) -> int:
        """Roughly how many mutations it takes to flip each bit alone."""
        return 5 * self.length

    def points(self, uniforms: Floats) -> Rows:
        """Uniformly distributed strings."""
        return (uniforms[:, : self.length] < 0.5).view(np.uint8)

    def neighbour(self, row: Rows, uniforms: Floats, radius: float | None) -> Rows:
        """A uniform string within a Hamming distance, which is at least 1."""
        shares = _ball(self.length, min(max(1, int(radius or 1)), self.length))
        flips = bisect(shares, uniforms[-1])
        moved = row.copy()
        moved[uniforms[: self.length].argsort()[:flips]] ^= 1
        return moved


@lru_cache(maxsize=8)
def _ball(length: int, radius: int) -> list[float]:
    """The share of a Hamming ball that lies within each distance."""
    counts = list(itertools.accumulate(math.comb(length, k) for k in range(radius + 1)))
    return [count / counts[-1] for count in counts]


class Bits(VectorSpace[BitStrings, np.int64]):
    """Vectors of `n` zeros and ones."""

    def __init__(self, n: int) -> None:
        n = as_count("n", n)
        super().__init__(BitStrings(n), n)

    def __repr__(self) -> str:
        return f"Bits({self.dim})"

    def _matrix(self, rows: Rows) -> Rows:
        return rows.astype(np.int64)

    def _row(self, x: Floats) -> Rows:
        require((x == 0) | (x == 1), "{} is neither 0 nor 1", x)
        return x.astype(np.uint8)
