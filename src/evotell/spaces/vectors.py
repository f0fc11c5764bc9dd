"""What the spaces whose points are numpy vectors have in common."""

from abc import abstractmethod
from collections.abc import Container, Mapping, Sequence
from hashlib import sha256
from numbers import Integral
from typing import cast

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows, Vector
from evotell.core.domain import MAX_WIDTH
from evotell.core.space import Column, DomainT_co, ScalarT, Space

type Numbers = float | Sequence[float] | Vector[np.float64] | Vector[np.int64]


class VectorSpace(Space[DomainT_co, Vector[ScalarT]]):
    """A space whose points are read-only vectors, and whose batches are matrices."""

    def __init__(self, domain: DomainT_co, dim: int, *definition: Rows) -> None:
        self._domain = domain
        self._dim = dim
        self._definition = definition

    @property
    def domain(self) -> DomainT_co:
        """What strategies search."""
        return self._domain

    @property
    def dim(self) -> int:
        """The length of a point."""
        return self._dim

    @abstractmethod
    def _matrix(self, rows: Rows) -> Rows:
        """A new array of the user's values."""

    @abstractmethod
    def _row(self, x: Floats) -> Rows:
        """The row of a vector that has the right length."""

    def decode(self, rows: Rows) -> Sequence[Vector[ScalarT]]:
        """The user's values, as the rows of a read-only matrix."""
        matrix = self._matrix(rows)
        matrix.setflags(write=False)
        return cast("Sequence[Vector[ScalarT]]", matrix)

    def encode(self, x: Vector[ScalarT]) -> Rows:
        """The row of a vector."""
        vector = as_numbers("a point", x)
        if vector.shape != (self.dim,):
            raise ValueError(f"a point has {self.dim} numbers, got the shape {vector.shape}")
        return self._row(vector)

    def encode_named(self, values: Mapping[str, object]) -> Rows:
        """The row of the values x0, x1 and so on."""
        names = [f"x{i}" for i in range(self.dim)]
        if odd := sorted(map(str, values.keys() ^ names)):
            fault = "is missing" if odd[0] in names else f"is not one of x0 to {names[-1]}"
            raise ValueError(f"{odd[0]:.80} {fault}")
        return self._row(as_numbers("a point", [values[name] for name in names]))

    def columns(self, rows: Rows) -> dict[str, Column]:
        """The columns x0, x1 and so on."""
        return {f"x{i}": column for i, column in enumerate(self._matrix(rows).T)}

    def fingerprint(self) -> str:
        """The kind of space, its length, and a digest of the rest."""
        digest = sha256(b"".join((a + 0.0).astype("<f8").tobytes() for a in self._definition))
        return f"{type(self).__name__} of {self.dim} ({digest.hexdigest()[:16]})"


def as_count(name: str, value: object) -> int:
    """A number of variables."""
    if not isinstance(value, Integral) or isinstance(value, bool):
        raise TypeError(f"{name} must be an int, got {value!r}")
    if not 1 <= int(value) <= MAX_WIDTH:
        raise ValueError(f"{name} must be from 1 to {MAX_WIDTH:,}, got {value}")
    return int(value)


def as_numbers(name: str, value: object) -> Floats:
    """A copy of a number, or of a flat sequence of numbers."""
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or array.ndim > 1:
        raise TypeError(f"{name} must be a number or a flat sequence of numbers, got {value!r:.80}")
    return array.astype(np.float64)


def per_variable(
    dim: int | None, unlimited: Container[str] = (), /, **settings: Numbers
) -> list[Floats]:
    """Settings that are given once or for each variable, as read-only vectors.

    They must be finite, but for those that are named as unlimited.
    """
    arrays = {name: as_numbers(name, value) for name, value in settings.items()}
    lengths = {name: len(array) for name, array in arrays.items() if array.ndim}
    if dim is not None:
        lengths["dim"] = as_count("dim", dim)
    if not lengths:
        raise ValueError("give dim, or a low and a high for each variable")
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the numbers of variables differ: {lengths}")
    dim = as_count("the number of variables", max(lengths.values()))
    vectors = [np.full(dim, array) for array in arrays.values()]
    for name, vector in zip(arrays, vectors, strict=True):
        require(np.isfinite(vector) | (name in unlimited), name + " must be finite, got {}", vector)
        vector.setflags(write=False)
    return vectors


def ranges(low: Floats, high: Floats) -> Floats:
    """The width of each variable's range."""
    require(low <= high, "low {} is above high {}", low, high)
    with np.errstate(over="ignore"):
        spans = high - low
    require(np.isfinite(spans), "the range from {} to {} is too wide for a float", low, high)
    return spans


def require_within(x: Floats, low: Floats, high: Floats) -> None:
    """Raise a ValueError about the first variable that is outside its bounds."""
    require((low <= x) & (x <= high), "{} is outside [{}, {}]", x, low, high)


def require(holds: Mask, problem: str, *values: Floats) -> None:
    """Raise a ValueError about the first variable for which a condition does not hold."""
    if not holds.all():
        index = int(holds.argmin())
        raise ValueError(f"variable {index}: " + problem.format(*(v[index] for v in values)))
