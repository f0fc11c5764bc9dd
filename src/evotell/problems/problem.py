"""What the test problems have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, overload

import numpy as np

from evotell.core.arrays import Floats, Matrix, Rows, Vector
from evotell.core.space import DomainT_co, ScalarT
from evotell.driver.inputs.checks import as_float
from evotell.spaces.vectors import VectorSpace


class Problem(ABC, Generic[DomainT_co, ScalarT]):
    """A function on a space of vectors. Call it on one point, or on a matrix of a point a row."""

    def __init__(
        self,
        name: str,
        space: VectorSpace[DomainT_co, ScalarT],
        *,
        optimum: float | None = None,
        maximize: bool = False,
    ) -> None:
        self.name: str = name
        self.space: VectorSpace[DomainT_co, ScalarT] = space
        self.optimum: float | None = None if optimum is None else as_float("optimum", optimum)
        """The best value that there is, if it is known."""
        self.maximize: bool = maximize
        """Whether higher values are better."""

    @abstractmethod
    def _values(self, x: Rows) -> Floats:
        """The value of each row of a matrix that has the right width."""

    @overload
    def __call__(self, x: Vector[ScalarT] | Sequence[float], /) -> float: ...
    @overload
    def __call__(self, x: Matrix[ScalarT] | Sequence[Sequence[float]], /) -> Vector[np.float64]: ...
    def __call__(self, x: object, /) -> float | Vector[np.float64]:
        """The value of a point, or the values of a batch."""
        points, dim = np.asarray(x), self.space.dim
        if points.dtype.kind not in "biuf":
            raise TypeError(f"{self.name} takes numbers, such as batch.x, got {x!r:.80}")
        if points.ndim == 2 and points.shape[1] == dim:
            return self._values(points)
        if points.shape == (dim,):
            return float(self._values(points[None]).item())
        raise ValueError(
            f"{self.name} takes {dim} numbers, or rows of {dim}, got the shape {points.shape}"
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"
