"""What a checkpoint holds: a run without its space."""

from collections.abc import Container, Sequence

import attrs
import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score
from evotell.core.space import Column, Space
from evotell.core.state import state
from evotell.driver.engine import Engine
from evotell.driver.inputs import checks
from evotell.driver.inputs.failure import Failure
from evotell.driver.inputs.outcome import Outcome, failed
from evotell.driver.records.history import score_columns, with_variables


@state
class Saved:
    """An engine, and what ties it to the user's problem."""

    engine: Engine[Domain]
    sign: float
    run: int
    """Tells its candidates from those of other runs, and fixes their seeds."""
    begun_in: int
    """The format in which the run was first stored."""
    probes: tuple[Rows, Floats] | None = None
    """Some points and the constraints' values there, once `minimize` has had the run."""
    command: tuple[str, ...] | None = None
    """The program that `evotell run` had its results from."""
    lent: dict[int, bytes] = attrs.field(factory=dict[int, bytes])
    """The rows that `evotell ask` has handed out. A run may evaluate them before they are told."""
    misfit: str | None = None
    """How `fit` added up the residuals."""

    def open_rows(self) -> dict[int, bytes]:
        """The rows of the candidates that are out."""
        return {identity: row.tobytes() for identity, row in self.engine.ledger.open()}

    def table[X](self, space: Space[Domain, X], results: Population) -> dict[str, Column]:
        """Some results in the user's terms, under the names that a history has."""
        objectives, scores = self.engine.objectives, results.scores
        columns = objectives.columns(scores) if objectives else score_columns(scores, self.sign)
        return with_variables(columns, space, results.rows)

    def tell(self, ids: Sequence[int], outcomes: Sequence[Outcome]) -> None:
        """Take the outcomes of candidates that are out."""
        if len(ids) > 1 and not any(failure or readings for _, _, failure, readings in outcomes):
            values, violations, _, _ = zip(*outcomes, strict=True)
            broken = violations if any(violations) else None
            self.engine.tell(ids, checks.as_scores(values, broken, len(ids), self.sign))
            return
        for identity, outcome in zip(ids, map(self._admitted, outcomes), strict=True):
            if outcome[3]:
                self.engine.tell_readings((identity,), (self._score(outcome),), (outcome[3],))
            else:
                self.engine.tell_one(identity, self._score(outcome))
            self._remember(outcome)

    def adopt(self, identity: int, row: bytes, outcome: Outcome) -> None:
        """Count a result that was paid for under an id whose point is not known here."""
        outcome = self._admitted(outcome)
        self.engine.adopt(identity, self._row(row), self._score(outcome), outcome[3])
        self._remember(outcome)

    def receive(self, identity: int, row: bytes, outcome: Outcome, taken: Container[int]) -> None:
        """Take a lent candidate's result: as one from elsewhere, if a run has taken it over."""
        if identity not in taken and self.open_rows().get(identity) == row:
            self.tell([identity], [outcome])
        else:
            self.engine.learn(Population.single(self._row(row), self._score(outcome)), outcome[3])
        self.lent.pop(identity, None)

    def _admitted(self, outcome: Outcome) -> Outcome:
        """A result whose vectors have changed their form is a failure, and the run goes on."""
        if not outcome[3]:
            return outcome
        try:
            return *outcome[:3], self.engine.layout.admit(outcome[3])[1]
        except ValueError as error:
            return failed(Failure(str(error)))

    def _row(self, row: bytes) -> Rows:
        return np.frombuffer(row, self.engine.known.rows.dtype).copy()

    def _score(self, outcome: Outcome) -> Score:
        return checks.as_score(outcome[0], outcome[1], self.sign)

    def _remember(self, outcome: Outcome) -> None:
        if failure := outcome[2]:
            self.engine.tally.remember(failure.message, 1)
