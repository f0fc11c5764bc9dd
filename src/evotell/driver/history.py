"""The opt-in log of evaluations."""

from collections.abc import Sequence
from typing import TypeVar

import attrs
import numpy as np

from evotell.core.arrays import Ints, Rows
from evotell.core.child import Ticket
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Scores
from evotell.core.space import Column, Space
from evotell.core.state import state
from evotell.driver.tally import Tally

X = TypeVar("X")

_COUNTERS = ("evaluation", "id", "size", "generation")
_LOOSE_PIECES = 256


@state
class History:
    """Every evaluation, or every improvement, in the order told."""

    improvements_only: bool
    pieces: list[tuple[Population, Ints]] = attrs.field(factory=list[tuple[Population, Ints]])
    """Results, each with its row of counters."""
    loose: int = 0

    def add(
        self, ids: Sequence[int], rows: Rows, scores: Scores, ticket: Ticket | None, tally: Tally
    ) -> None:
        """Log results that the tally has yet to count."""
        kept = np.arange(len(rows))
        if self.improvements_only:
            if not scores.at(scores.best()) < tally.best:
                return
            before = Scores.join(Scores.repeat(tally.best, 1), scores[:-1]).running_best()
            kept = kept[scores.beats(before)]
        counters = np.zeros((len(kept), len(_COUNTERS)), np.int64)
        counters[:, 0] = tally.evaluations + 1 + kept
        counters[:, 1] = ids[0] + kept
        if ticket:
            run = ticket.origin()
            counters[:, 2:] = run.size, run.evaluations // run.size
        self.pieces.append((Population(rows, scores)[kept], counters))
        self.loose += 1
        if self.loose == _LOOSE_PIECES:
            self.pieces[-self.loose :], self.loose = [_joined(self.pieces[-self.loose :])], 0

    def columns(self, space: Space[Domain, X], sign: float) -> dict[str, Column]:
        """The log as a table. A failure's value and violation are NaN."""
        nothing = space.domain.nobody(), np.zeros((0, len(_COUNTERS)), np.int64)
        told, counters = _joined([nothing, *self.pieces])
        table: dict[str, Column] = dict(zip(_COUNTERS, counters.T, strict=True))
        table["value"] = np.where(told.scores.failed, np.nan, sign * told.scores.values)
        table["violation"] = np.where(told.scores.failed, np.nan, told.scores.violations)
        variables = space.columns(told.rows)
        return table | {f"x.{n}" if n in table else n: column for n, column in variables.items()}


def _joined(pieces: list[tuple[Population, Ints]]) -> tuple[Population, Ints]:
    return Population.join(*(p[0] for p in pieces)), np.concatenate([p[1] for p in pieces])
