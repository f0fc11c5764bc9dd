"""Names for the arrays that pass between the parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# What users see. Their shapes are spelt out, because `NDArray` hides an `Any` in its shape.
type Vector[ScalarT: np.generic] = np.ndarray[tuple[int], np.dtype[ScalarT]]
type Matrix[ScalarT: np.generic] = np.ndarray[tuple[int, int], np.dtype[ScalarT]]

type Floats = NDArray[np.float64]
type Ints = NDArray[np.int64]
type Mask = NDArray[np.bool_]

type Rows = NDArray[Any]
"""Points as strategies hold them: a row each, in the element type that the domain chooses."""


def pick(uniforms: Floats, count: int | Ints) -> Ints:
    """Scale uniform numbers in [0, 1) to integers below `count`."""
    return (uniforms * count).astype(np.int64)
