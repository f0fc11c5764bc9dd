"""The scores of recent points, so that a search need not pay for the same point twice."""

from hashlib import blake2b

import attrs

from evotell.core.arrays import Rows
from evotell.core.ordering import FAILED, Score
from evotell.core.state import state

_GENERATION = 2**15


def digest(row: Rows) -> bytes:
    """A key for a point, as short for a long row as for any other."""
    return blake2b(row.tobytes(), digest_size=12).digest()


@state
class Recall:
    """Keeps at least the last 32,768 points used, and at most twice as many, but no failure."""

    newer: dict[bytes, Score] = attrs.field(factory=dict[bytes, Score])
    older: dict[bytes, Score] = attrs.field(factory=dict[bytes, Score])

    def __len__(self) -> int:
        return len(self.newer) + len(self.older)

    def get(self, key: bytes) -> Score | None:
        """The score of the point with this digest, if it is known."""
        if score := self.older.get(key):
            self.put(key, score)
        return score or self.newer.get(key)

    def put(self, key: bytes, score: Score) -> None:
        """Note the score of the point with this digest."""
        if score == FAILED:
            return
        self.older.pop(key, None)
        if len(self.newer) >= _GENERATION and key not in self.newer:
            self.older, self.newer = self.newer, {}
        self.newer[key] = score
