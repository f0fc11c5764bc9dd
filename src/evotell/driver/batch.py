"""What `ask` hands out."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import Generic, TypeVar, cast, overload

import attrs
import numpy as np

from evotell.core.arrays import Matrix, Rows, Vector

X_co = TypeVar("X_co", covariant=True)


@attrs.frozen(eq=False)
class Candidate(Generic[X_co]):
    """One point to evaluate. It can be pickled, and is matched to its result by `id`."""

    id: int
    x: X_co
    run: int = attrs.field(repr=False)
    """Tells the candidates of different optimizers apart."""
    draw: int | None = attrs.field(default=None, repr=False)
    """What fixes its seed in place of its id, where candidates share seeds."""

    @property
    def seed(self) -> int:
        """A seed below 2**32 for a stochastic simulator. A rerun gives the same one.

        No two of a run's first 2**32 candidates share one, unless `Noisy` has `common_seeds`.
        """
        # A Feistel network on the id's halves is a permutation, whatever it mixes in.
        high, low = divmod((self.id if self.draw is None else self.draw) % 2**32, 2**16)
        for turn in range(4):
            mixed = blake2b(f"{self.run} {turn} {low}".encode(), digest_size=2).digest()
            high, low = low, high ^ int.from_bytes(mixed)
        return high * 2**16 + low


class Batch(Sequence[Candidate[X_co]]):
    """Candidates that were asked together. Iterate over it, slice it, or take `x` whole."""

    __slots__ = ("draws", "ids", "points", "rows", "run")

    def __init__(
        self,
        ids: Sequence[int],
        points: Sequence[X_co],
        rows: Rows,
        run: int,
        draws: Mapping[int, int] = frozendict(),
    ) -> None:
        self.draws: Mapping[int, int] = draws
        self.ids: Sequence[int] = ids
        self.run: int = run
        self.points: Sequence[X_co] = points
        self.rows: Rows = rows

    @property
    def x[ScalarT: np.generic](self: Batch[Vector[ScalarT]]) -> Matrix[ScalarT]:
        """The points as a read-only matrix, a row each. Only for spaces of vectors."""
        return cast("Matrix[ScalarT]", self.points)

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator[Candidate[X_co]]:
        for index, identity in enumerate(self.ids):
            yield Candidate(identity, self.points[index], self.run, self.draws.get(identity))

    @overload
    def __getitem__(self, index: int) -> Candidate[X_co]: ...
    @overload
    def __getitem__(self, index: slice) -> Batch[X_co]: ...
    def __getitem__(self, index: int | slice) -> Candidate[X_co] | Batch[X_co]:
        if isinstance(index, slice):
            return Batch(
                self.ids[index], self.points[index], self.rows[index], self.run, self.draws
            )
        identity = self.ids[index]
        return Candidate(identity, self.points[index], self.run, self.draws.get(identity))

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} candidates>"
