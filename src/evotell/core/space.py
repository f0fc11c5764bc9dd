"""The contract of a space."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, TypeVar, cast

import numpy as np

from evotell.core.arrays import Rows, Vector
from evotell.core.domain import Domain

DomainT_co = TypeVar("DomainT_co", bound=Domain, covariant=True)
X = TypeVar("X")
ScalarT = TypeVar("ScalarT", bound=np.generic)

type Column = Vector[np.float64] | Vector[np.int64] | Vector[np.bool_] | list[object]


class Space(ABC, Generic[DomainT_co, X]):
    """Joins the domain that strategies search to the values `X` that users see."""

    @property
    @abstractmethod
    def domain(self) -> DomainT_co:
        """What strategies search. It is the same object every time."""

    @abstractmethod
    def decode(self, rows: Rows) -> Sequence[X]:
        """The user's values of some rows. They share no memory with the rows."""

    @abstractmethod
    def encode(self, x: X) -> Rows:
        """The row of a user's value.

        Raises:
            ValueError: If the value is not in the space, naming the variable.
        """

    def encode_named(self, values: Mapping[str, object]) -> Rows:
        """The row of a point that is given by the names of `columns`. It raises as `encode` does.

        Without this method, a space takes a mapping only if that is what its values are.
        """
        return self.encode(cast("X", values))

    @abstractmethod
    def columns(self, rows: Rows) -> dict[str, Column]:
        """The user's values of some rows, as a table with a column for each variable."""

    @abstractmethod
    def fingerprint(self) -> str:
        """A text that is equal for equal spaces, in any process, and differs for others."""

    def as_stored(self, fingerprint: str, version: int) -> Space[DomainT_co, X] | None:
        """This space as the file of some format with a fingerprint meant it, if it did."""
        return self if fingerprint == self.fingerprint() else None
