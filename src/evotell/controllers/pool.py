"""Proposals merged into one, so that a point is evaluated once however often it is proposed."""

from typing import cast

import attrs
import numpy as np

from evotell.core.arrays import Rows
from evotell.core.child import Ticket
from evotell.core.details import Details
from evotell.core.domain import Domain
from evotell.core.ordering import Score, Scores
from evotell.core.recall import Recall, digest, digests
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
    """The points that must be evaluated, in blocks."""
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
            answers = self._answers(self.domain.canonical(rows))
        if int in map(type, answers):
            self.waiting.append((proposal, answers))
        else:
            proposal.note.tell(rows, Scores.listed(cast("list[Score]", answers)))

    def rows(self) -> Rows:
        """The points that must be evaluated."""
        return np.concatenate(self.wanted or [self.domain.nobody().rows])

    def resolve(self, scores: Scores, details: Details | None = None) -> None:
        """Take the results of the wanted points, and tell the proposals that waited for them."""
        if self.recall is not None:
            self.recall.put_each(list(self.places), scores)
        for proposal, answers in self.waiting:
            places = np.array([0 if type(a) is Score else a for a in answers])
            found, recalled = scores[places], Score in map(type, answers)
            for at, answer in enumerate(answers if recalled else ()):
                if type(answer) is Score:
                    found.put(at, answer)
            whole = details[places] if details and not recalled else None
            proposal.note.tell(proposal.rows, found, whole)
        self.wanted, self.places, self.waiting = [], {}, []

    def _find(self, key: bytes) -> Score | int | None:
        return None if self.recall is None else self.recall.get(key) or self.places.get(key)

    def _answers(self, rows: Rows) -> list[Score | int]:
        if self.recall is None:
            first = sum(map(len, self.wanted))
            self.wanted.append(rows)
            return list(range(first, first + len(rows)))
        keys, places, first = digests(rows), self.places, len(self.places)
        scores = self.recall.get_each(keys)
        answers = [
            score or places.setdefault(key, len(places))
            for key, score in zip(keys, scores, strict=True)
        ]
        if len(places) - first == len(rows):
            self.wanted.append(rows)
        elif len(places) > first:
            origins = dict(zip(answers, range(len(rows)), strict=True))
            self.wanted.append(rows[[origins[place] for place in range(first, len(places))]])
        return answers
