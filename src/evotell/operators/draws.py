"""Random choices that several operators make."""

import math

import numpy as np

from evotell.core.arrays import Ints, Mask, pick
from evotell.core.stream import Stream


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
