"""Parts of a whole, such as a mixture or a portfolio."""

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.spaces.blocks import Mixture
from evotell.spaces.compound import with_block
from evotell.spaces.cube import Cube
from evotell.spaces.vectors import VectorSpace, as_count, require

_SLACK = 1e-6  # of a given point's sum


class Shares(VectorSpace[Cube, np.float64]):
    """Vectors of `n` floats that are at least 0 and add up to 1. A share can be exactly 0."""

    def __init__(self, n: int) -> None:
        n = as_count("n", n)
        self._block = Mixture(0, n)
        cube = Cube.of_reals(np.ones(n if n > 1 else 0))
        super().__init__(with_block(cube, self._block) if cube.width else cube, n)

    def __repr__(self) -> str:
        return f"Shares({self.dim})"

    def _matrix(self, rows: Rows) -> Rows:
        weights = self.domain.canonical(rows) if self.dim > 1 else np.ones((len(rows), 1))
        shares: Floats = weights / weights.sum(axis=1, keepdims=True)
        return shares

    def _row(self, x: Floats) -> Rows:
        require(x >= 0, "a share is at least 0, got {}", x)
        if not abs(x.sum() - 1) <= _SLACK:
            raise ValueError(f"shares add up to 1, and these to {x.sum()}")
        return self._block.canonical(x)[: self.domain.width]
