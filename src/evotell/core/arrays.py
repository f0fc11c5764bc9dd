"""Names for the arrays that pass between the parts."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

ScalarT = TypeVar("ScalarT", bound=np.generic)

# What users see. Their shapes are spelt out, because `NDArray` hides an `Any` in its shape.
Vector: TypeAlias = np.ndarray[tuple[int], np.dtype[ScalarT]]
Matrix: TypeAlias = np.ndarray[tuple[int, int], np.dtype[ScalarT]]

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

Rows: TypeAlias = NDArray[Any]
"""Points as strategies hold them: a row each, in the element type that the domain chooses."""


def pick(uniforms: Floats, count: int | Ints) -> Ints:
    """Scale uniform numbers in [0, 1) to integers below `count`."""
    return (uniforms * count).astype(np.int64)
