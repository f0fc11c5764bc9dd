"""Choices of so many items out of more."""

import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.spaces.blocks import Selected
from evotell.spaces.compound import with_block
from evotell.spaces.cube import Cube
from evotell.spaces.vectors import VectorSpace, as_count, require


class Subsets(VectorSpace[Cube, np.int64]):
    """Vectors of `size` different numbers from 0 to `n` - 1, in rising order.

    Args:
        n: The number of items.
        size: How many of them to choose.
    """

    def __init__(self, n: int, *, size: int) -> None:
        n, size = as_count("n", n), as_count("size", size)
        if size > n:
            raise ValueError(f"size must be at most n, got {size} out of {n}")
        self._block = Selected(0, n, size)
        cube = Cube.of_cells(n if size < n else 0, levels=2)
        super().__init__(with_block(cube, self._block) if cube.width else cube, size, np.array([n]))

    def __repr__(self) -> str:
        return f"Subsets({self._block.width}, size={self.dim})"

    def _matrix(self, rows: Rows) -> Rows:
        return self._block.items(rows if self.domain.width else np.ones((len(rows), self.dim)))

    def _row(self, x: Floats) -> Rows:
        n = self._block.width
        require((x >= 0) & (x < n) & (x == x.round()), f"{{}} is not one of 0 to {n - 1}", x)
        if len(set(x.tolist())) < len(x):
            raise ValueError(f"a subset holds each item once, got {x.astype(np.int64)}")
        return self._block.rows(x.astype(np.int64))[: self.domain.width]
