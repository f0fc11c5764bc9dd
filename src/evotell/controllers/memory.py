"""Results by point, so that a point is evaluated once however often it is proposed."""

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.ordering import FAILED, Score, Scores
from evotell.core.state import state

_MAX_POINTS = 50_000
_MAX_NUMBERS = 1_000_000


def keys_of(rows: Rows) -> list[bytes]:
    """A dictionary key for each row."""
    return [rows.tobytes()] if len(rows) == 1 else [row.tobytes() for row in rows]


def scores_of(scores: list[Score]) -> Scores:
    """A list of scores as an array."""
    return Scores(np.array([complex(*score) for score in scores], np.complex128))


@state
class Memory:
    """The results of the latest points, in bounded space. Failures are never remembered."""

    capacity: int
    newer: dict[bytes, Score] = attrs.field(factory=dict[bytes, Score])
    older: dict[bytes, Score] = attrs.field(factory=dict[bytes, Score])

    @staticmethod
    def for_width(width: int) -> "Memory":
        """A memory of at most 100,000 points, and two million numbers."""
        return Memory(max(1, min(_MAX_POINTS, _MAX_NUMBERS // width)))

    def recall(self, key: bytes) -> Score | None:
        """The result of a point, if it is remembered."""
        return self.newer.get(key) or self.older.get(key)

    def keep(self, key: bytes, score: Score) -> None:
        """Remember a result, and forget the older half when full."""
        if score != FAILED:
            if len(self.newer) >= self.capacity:
                self.older, self.newer = self.newer, {}
            self.newer[key] = score
