"""Proposals merged into one, so that a point is evaluated once however often it is proposed."""

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.child import Ticket
from evotell.core.details import Details
from evotell.core.domain import Domain
from evotell.core.ordering import Score, Scores
from evotell.core.recall import Recall, digest
from evotell.core.state import state
from evotell.core.strategy import Proposal

_NO_SCORES = Scores.listed([])


@state
class Pool:
    """Answers the proposals that it can from memory, and collects the others' new points.

    With nothing to recall from, every point is evaluated as often as it is proposed. Only scores
    are recalled, so a proposal has details only if all of its points are evaluated.
    """

    domain: Domain
    recall: Recall | None
    wanted: list[Rows] = attrs.field(factory=list[Rows])
    """The points that must be evaluated."""
    places: dict[bytes, int] = attrs.field(factory=dict[bytes, int])
    waiting: list[tuple[Proposal[Ticket], list[Score | int]]] = attrs.field(
        factory=list[tuple[Proposal[Ticket], list[Score | int]]]
    )
    """Proposals, with each point's score or else its place among the wanted."""

    def submit(self, proposal: Proposal[Ticket]) -> None:
        """Tell a proposal its results now if they are all known, and otherwise in `resolve`."""
        rows = proposal.rows
        if not len(rows):
            proposal.note.tell(rows, _NO_SCORES)
            return
        # Coupled replicas mostly propose one point that has been met, and snapping is slow.
        if len(rows) == 1 and (met := self._find(digest(rows))) is not None:
            answers = [met]
        else:
            answers = [self._answer(row) for row in self.domain.canonical(rows)]
        known = [answer for answer in answers if isinstance(answer, Score)]
        if len(known) == len(answers):
            proposal.note.tell(rows, Scores.listed(known))
        else:
            self.waiting.append((proposal, answers))

    def rows(self) -> Rows:
        """The points that must be evaluated."""
        return np.array(self.wanted)

    def resolve(self, scores: Scores, details: Details | None = None) -> None:
        """Take the results of the wanted points, and tell the proposals that waited for them."""
        told = [scores.at(place) for place in range(len(scores))]
        if self.recall is not None:
            for key, place in self.places.items():
                self.recall.put(key, told[place])
        for proposal, answers in self.waiting:
            found = [told[answer] if isinstance(answer, int) else answer for answer in answers]
            places = [answer for answer in answers if isinstance(answer, int)]
            whole = details[np.array(places)] if details and len(places) == len(found) else None
            proposal.note.tell(proposal.rows, Scores.listed(found), whole)
        self.wanted, self.places, self.waiting = [], {}, []

    def _find(self, key: bytes) -> Score | int | None:
        return None if self.recall is None else self.recall.get(key) or self.places.get(key)

    def _answer(self, row: Rows) -> Score | int:
        key = digest(row)
        if (met := self._find(key)) is not None:
            return met
        self.places[key] = len(self.wanted)
        self.wanted.append(row)
        return self.places[key]
