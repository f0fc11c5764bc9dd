"""The running totals of a run: its counts, its best point, and whether values differ at all."""

import re

import attrs

from evotell.core.arrays import Rows
from evotell.core.domain import Domain
from evotell.core.ordering import FAILED, Score, Scores
from evotell.core.state import state
from evotell.driver.inputs.mistakes import is_mistake
from evotell.driver.inputs.readings import Readings

MESSAGE_LENGTH = 2000
_MESSAGES_KEPT = 100
_SMALL_SPACE = 1000
_DETAIL = re.compile(r"(?<!\S)\S*[\d/\\]\S*")
"""A word that holds a number or a path."""


@state
class Tally:
    """What has been told so far, in constant memory."""

    domain: Domain
    evaluations: int = 0
    failures: int = 0
    best: Score = FAILED
    best_id: int = -1
    best_row: Rows | None = None
    varied: bool = False
    """Whether two successful evaluations have differed."""
    seen: set[bytes] = attrs.field(factory=set[bytes])
    """In a small space, the points told before any differed."""
    messages: dict[str, int] = attrs.field(factory=dict[str, int])
    best_readings: Readings | None = None

    def add(self, first_id: int, rows: Rows, scores: Scores) -> None:
        """Count the results of points with consecutive ids."""
        index = scores.best()
        self.evaluations += len(rows)
        if scores.keys.item(scores.keys.argmax()).real == FAILED.violation:
            self.failures += int(scores.failed.sum())
        score = scores.at(index)
        if not self.varied:
            self.varied = not (scores.failed | scores.ties(score)).all()
            self._watch(rows, score)
        self.consider(first_id + index, rows, index, score)

    def add_one(
        self, identity: int, rows: Rows, index: int, score: Score, readings: Readings | None
    ) -> None:
        """Count the result of one of some rows."""
        self.evaluations += 1
        self.failures += score == FAILED
        if not self.varied:
            self._watch(rows[index : index + 1], score)
        self.consider(identity, rows, index, score, readings)

    def consider(
        self, identity: int, rows: Rows, index: int, score: Score, readings: Readings | None = None
    ) -> None:
        """Keep a point if it is the best. Ties go to the first asked, in any order of telling."""
        if score < self.best or (score == self.best and identity < self.best_id):
            self.best, self.best_id, self.best_row = score, identity, rows[index].copy()
            self.best_readings = readings

    def remember(self, message: str, count: int) -> None:
        """Count a failure's message. Past a hundred, ever more alike ones share an entry."""
        if not count:
            return
        message = message[:MESSAGE_LENGTH]
        if message not in self.messages and (not is_mistake(message) or self.mistake()):
            message = self._entry(message)
        self.messages[message] = self.messages.get(message, 0) + count

    def mistake(self) -> str | None:
        """The first message that shows a bug in the function, if any does."""
        return next(filter(is_mistake, self.messages), None)

    def exhausted(self) -> bool:
        """Whether every point of the space has been told, with no two results differing."""
        return len(self.seen) >= self.domain.cardinality

    def _entry(self, message: str) -> str:
        outline = _DETAIL.sub("#", message)
        entries = message, outline, " ".join([*outline.split()[:3], "..."])
        for level, entry in enumerate(entries, 1):
            if entry in self.messages or len(self.messages) < level * _MESSAGES_KEPT:
                return entry
        return "other errors"

    def _watch(self, rows: Rows, score: Score) -> None:
        if score != self.best and FAILED not in (score, self.best):
            self.varied = True
        if self.varied:
            self.seen.clear()
        elif self.domain.cardinality <= _SMALL_SPACE:
            self.seen.update(row.tobytes() for row in self.domain.canonical(rows))
