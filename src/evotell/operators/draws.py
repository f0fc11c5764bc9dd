"""Random choices that do not depend on the population, and a stock to keep them in."""

import math
from collections.abc import Callable

import numpy as np

from evotell.core.arrays import Ints, Mask, Rows, pick
from evotell.core.state import state
from evotell.core.stream import Stream

_GENES_AHEAD = 32_768
_MAX_STEPS_AHEAD = 128


@state
class Stock:
    """Draws for many steps at once, since a small step's time goes into calls, not arithmetic."""

    genes: int
    """The numbers in one step's children."""
    arrays: tuple[Rows, ...] = ()
    """Each has a first axis of steps."""
    left: int = 0
    ahead: int = 4
    """It grows with each draw, so that a short run wastes little."""

    def next_step(self, draw: Callable[[int, Stream], tuple[Rows, ...]], stream: Stream) -> int:
        """The next step's index in the arrays, which are drawn anew when they are used up."""
        if not self.left:
            self.left = min(4 * self.ahead, 1 + _GENES_AHEAD // self.genes, _MAX_STEPS_AHEAD)
            self.ahead = self.left
            self.arrays = draw(self.left, stream)
        self.left -= 1
        return self.left


def others(own: Ints, count: int, size: int, stream: Stream) -> Ints:
    """For each index in `own`, `count` different others below `size`, along a new first axis."""
    chosen = [own]
    for taken, uniforms in enumerate(stream.uniform((count, *own.shape)), 1):
        index = pick(uniforms, size - taken)
        for earlier in np.sort(chosen, axis=0):
            index += index >= earlier
        chosen.append(index)
    return np.array(chosen[1:])


def stretches(count: int, width: int, stream: Stream) -> tuple[Ints, Ints, Mask]:
    """A uniform stretch of at least two places for each row: first, last, and the mask."""
    uniforms = stream.uniform((2, count, 1))
    one = pick(uniforms[0], width)
    other = (one + 1 + pick(uniforms[1], width - 1)) % width
    first, last = np.minimum(one, other), np.maximum(one, other)
    places = np.arange(width)
    return first, last, (first <= places) & (places <= last)


def successes(trials: int, chance: float, stream: Stream) -> Ints:
    """Which of some independent trials succeed, in time proportional to those that do."""
    if chance > 0.2 or trials * chance < 1:
        return (stream.uniform(trials) < chance).nonzero()[0]
    # The gaps between successes are geometric. So many fall short less than once in 1e15 times.
    expected = trials * chance
    uniforms = stream.uniform(int(expected + 8 * math.sqrt(expected)) + 16)
    gaps = (np.log1p(-uniforms) / math.log1p(-chance)).astype(np.int64)
    places: Ints = (gaps + 1).cumsum() - 1
    return places[: places.searchsorted(trials)]
