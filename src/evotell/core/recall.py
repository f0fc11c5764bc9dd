"""The scores of recent points, so that a search need not pay for the same point twice."""

from hashlib import blake2b

import attrs

from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Score
from evotell.core.state import state

_GENERATION = 2**15


def digest(row: Rows) -> bytes:
    """A key for a point, which is short even for a long row."""
    key = row.tobytes()
    return key if len(key) <= 32 else blake2b(key, digest_size=12).digest()


@state
class Recall:
    """Keeps at least the last 32,768 points used, and at most twice as many, but no failure."""

    newer: dict[bytes, Score] = attrs.field(factory=dict[bytes, Score])
    older: dict[bytes, Score] = attrs.field(factory=dict[bytes, Score])

    @staticmethod
    def of(domain: Domain, known: Population) -> Recall:
        """Start from results that came from elsewhere."""
        recall = Recall()
        recall.add(domain, known)
        return recall

    def __len__(self) -> int:
        return len(self.newer) + len(self.older)

    def add(self, domain: Domain, scored: Population) -> None:
        """Note results that came from elsewhere."""
        for index, row in enumerate(domain.canonical(scored.rows)):
            self.put(digest(row), scored.scores.at(index))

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
