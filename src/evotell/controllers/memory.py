"""Results by point, so that a point is evaluated once however often it is proposed."""

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.child import Ticket
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Population, Scores
from evotell.core.state import state
from evotell.core.strategy import Proposal

_MAX_POINTS = 50_000
_MAX_NUMBERS = 1_000_000
_NO_SCORES = Scores.repeat(FAILED, 0)


@state
class Memory:
    """Answers the proposals that it can, and pools the others' new points into one.

    It keeps the results of the latest points, in bounded space, but never a failure. With no
    capacity it only pools, and every point is evaluated as often as it is proposed.
    """

    domain: Domain
    capacity: int
    newer: dict[bytes, bytes] = attrs.field(factory=dict[bytes, bytes])
    """The bytes of each score's key, by those of its row."""
    older: dict[bytes, bytes] = attrs.field(factory=dict[bytes, bytes])
    wanted: list[Rows] = attrs.field(factory=list[Rows])
    """The points that must be evaluated."""
    places: dict[bytes, int] = attrs.field(factory=dict[bytes, int])
    waiting: list[tuple[Proposal[Ticket], list[bytes | int]]] = attrs.field(
        factory=list[tuple[Proposal[Ticket], list[bytes | int]]]
    )
    """Proposals, with each point's score or else its place among the wanted."""

    @staticmethod
    def of(domain: Domain, *, remember: bool) -> "Memory":
        """A memory of at most 100,000 points and two million numbers, or of nothing."""
        most = max(1, min(_MAX_POINTS, _MAX_NUMBERS // max(1, domain.width)))
        return Memory(domain, most if remember else 0)

    def submit(self, proposal: Proposal[Ticket]) -> None:
        """Tell a proposal its results now if they are all known, and otherwise in `resolve`."""
        rows = proposal.rows
        if not len(rows):
            proposal.note.tell(rows, _NO_SCORES)
        elif len(rows) == 1 and (known := self.newer.get(rows.tobytes())):
            proposal.note.tell(rows, _scores(known))
        else:
            answers = self._answers(rows)
            found = [answer for answer in answers if isinstance(answer, bytes)]
            if len(found) == len(answers):
                proposal.note.tell(rows, _scores(b"".join(found)))
            else:
                self.waiting.append((proposal, answers))

    def resolve(self, scores: Scores) -> None:
        """Take the results of the wanted points, and tell the proposals that waited for them."""
        told = [key.tobytes() for key in scores.keys]
        failed = scores.failed
        for point, place in self.places.items():
            if not failed[place]:
                self._keep(point, told[place])
        for proposal, answers in self.waiting:
            found = (told[answer] if isinstance(answer, int) else answer for answer in answers)
            proposal.note.tell(proposal.rows, _scores(b"".join(found)))
        self.wanted, self.places, self.waiting = [], {}, []

    def learn(self, known: Population) -> None:
        """Take results that came from elsewhere."""
        if self.capacity:
            usable = known[~known.scores.failed]
            for row, key in zip(self.domain.snap(usable.rows), usable.scores.keys, strict=True):
                self._keep(row.tobytes(), key.tobytes())

    def _answers(self, rows: Rows) -> list[bytes | int]:
        if len(rows) == 1 and (place := self.places.get(rows.tobytes())) is not None:
            return [place]  # replicas mostly propose the same new point, and snapping is slow
        return [self._answer(row) for row in self.domain.snap(rows)]

    def _answer(self, row: Rows) -> bytes | int:
        place = len(self.wanted)
        if self.capacity:
            point = row.tobytes()
            if known := self.newer.get(point) or self.older.get(point):
                return known
            place = self.places.setdefault(point, place)
        if place == len(self.wanted):
            self.wanted.append(row)
        return place

    def _keep(self, point: bytes, score: bytes) -> None:
        if len(self.newer) >= self.capacity:
            self.older, self.newer = self.newer, {}
        self.newer[point] = score


def _scores(keys: bytes) -> Scores:
    return Scores(np.frombuffer(keys, np.complex128))
