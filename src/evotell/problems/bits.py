"""Problems on bits that cannot be solved one bit at a time. Higher values are better."""

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.stream import Stream
from evotell.problems.problem import Problem
from evotell.spaces.bits import Bits, BitStrings
from evotell.spaces.vectors import as_count


class _Scrambled(Problem[BitStrings, np.int64]):
    """A problem whose instances hide which bits belong together, and where the optimum lies."""

    def __init__(self, name: str, space: Bits, optimum: int, instance: int | None) -> None:
        super().__init__(f"{name}-{space.dim}", space, optimum=optimum, maximize=True)
        self._order = np.arange(space.dim)
        self._goal = np.ones(space.dim, np.int64)
        if instance is not None:
            stream = Stream.from_seed(instance)
            self._order = stream.uniform(space.dim).argsort()
            self._goal = stream.integers(2, space.dim)

    def _unscrambled(self, x: Rows) -> Mask:
        if np.count_nonzero(x) != np.count_nonzero(x == 1):
            for point in x:
                self.space.encode(point)  # raises, and names the variable
        ones: Mask = x.take(self._order, axis=1) == self._goal
        return ones


class DeceptiveTrap(_Scrambled):
    """Blocks in which every step uphill leads away from the best setting (Deb and Goldberg).

    A block of k bits with u ones scores k if u = k, and otherwise k - 1 - u. The optimum is `n`.

    Args:
        n: The number of bits, a multiple of `block`.
        block: The bits in a block.
        instance: The seed of a shuffle of the variables, and of a mask that inverts about half of
            them. With None, blocks are runs of neighbours and the optimum is all ones.
    """

    def __init__(self, n: int, *, block: int = 7, instance: int | None = 0) -> None:
        space, block = Bits(n), as_count("block", block)
        if n % block:
            raise ValueError(f"n must be a multiple of the block's {block} bits, got {n}")
        super().__init__("trap", space, n, instance)
        self._shape = n // block, block
        self._worth: Floats = np.append(np.arange(block)[::-1], float(block))

    def _values(self, x: Rows) -> Floats:
        ones = self._unscrambled(x).reshape(len(x), *self._shape).sum(axis=2)
        values: Floats = self._worth.take(ones).sum(axis=1)
        return values


class HIFF(_Scrambled):
    """Hierarchical if-and-only-if (Watson, Hornby and Pollack).

    The bits are the leaves of a balanced binary tree, and each node whose leaves are all equal
    scores their number. The two optima score n·(log₂ n + 1).

    Args:
        n: The number of bits, a power of 2.
        instance: As in `DeceptiveTrap`.
    """

    def __init__(self, n: int, *, instance: int | None = 0) -> None:
        space = Bits(n)
        if space.dim.bit_count() != 1:
            raise ValueError(f"n must be a power of 2, got {n}")
        sizes = 2 ** np.arange(space.dim.bit_length())
        super().__init__("hiff", space, n * len(sizes), instance)
        self._firsts = np.concatenate([np.arange(0, n, size) for size in sizes])
        self._sizes = sizes.repeat(n // sizes)

    def _values(self, x: Rows) -> Floats:
        before = np.zeros((len(x), self.space.dim + 1), np.int64)
        self._unscrambled(x).cumsum(axis=1, out=before[:, 1:])
        ones = before.take(self._firsts + self._sizes, axis=1) - before.take(self._firsts, axis=1)
        values: Floats = ((ones % self._sizes == 0) @ self._sizes).astype(np.float64)
        return values
