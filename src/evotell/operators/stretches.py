"""Random stretches of rows, for the operators on orders."""

import numpy as np

from evotell.core.arrays import Ints, Mask
from evotell.core.stream import Stream


def stretches(count: int, width: int, stream: Stream) -> tuple[Ints, Ints, Mask]:
    """A uniform stretch of at least two places for each row: first, last, and the mask."""
    one, gap = (stream.uniform((2, count, 1)) * [[[width]], [[width - 1]]]).astype(np.int64)
    other = (one + gap + 1) % width
    first, last = np.minimum(one, other), np.maximum(one, other)
    places = np.arange(width)
    return first, last, (first <= places) & (places <= last)
