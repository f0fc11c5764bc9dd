"""The scores of recent points, so that a search need not pay for the same point twice."""

from hashlib import blake2b

import attrs

from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Score, Scores
from evotell.core.state import state

_GENERATION = 2**15
_SHORT = 32  # bytes


def digest(row: Rows) -> bytes:
    """A key for a point, which is short even for a long row."""
    key = row.tobytes()
    return key if len(key) <= _SHORT else blake2b(key, digest_size=12).digest()


def digests(rows: Rows) -> list[bytes]:
    """Each row's key."""
    whole, length = rows.tobytes(), rows[:1].nbytes
    keys = [whole[index * length : (index + 1) * length] for index in range(len(rows))]
    return keys if length <= _SHORT else [blake2b(key, digest_size=12).digest() for key in keys]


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
        self.put_each(digests(domain.canonical(scored.rows)), scored.scores)

    def get(self, key: bytes) -> Score | None:
        """The score of the point with this digest, if it is known."""
        if score := self.older.get(key):
            self.put(key, score)
        return score or self.newer.get(key)

    def get_each(self, keys: list[bytes]) -> list[Score | None]:
        """The score of each point that is known."""
        quick = self.older.keys().isdisjoint(keys)
        return list(map(self.newer.get if quick else self.get, keys))

    def put_each(self, keys: list[bytes], scores: Scores) -> None:
        """Note the scores of some points."""
        pairs = zip(keys, scores.each(), strict=True)
        roomy = len(self.newer) + len(keys) <= _GENERATION
        if roomy and self.older.keys().isdisjoint(keys) and not scores.failed.any():
            self.newer.update(pairs)
        else:
            for key, score in pairs:
                self.put(key, score)

    def put(self, key: bytes, score: Score) -> None:
        """Note the score of the point with this digest."""
        if score == FAILED:
            return
        self.older.pop(key, None)
        if len(self.newer) >= _GENERATION and key not in self.newer:
            self.older, self.newer = self.newer, {}
        self.newer[key] = score
