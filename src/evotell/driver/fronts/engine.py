"""The engine of a run with several objectives."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from evotell.controllers.auto import Auto
from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.child import allowance
from evotell.core.domain import Domain
from evotell.core.growth import Growth
from evotell.core.ordering import Population, Score, Scores
from evotell.core.reason import Reason
from evotell.core.several import Several, Tradeoffs
from evotell.core.state import state
from evotell.core.strategy import Strategy
from evotell.driver.engine import Engine
from evotell.driver.fronts.archive import Archive, Entries
from evotell.driver.fronts.history import FrontHistory
from evotell.driver.inputs.objectives import Objectives
from evotell.driver.inputs.readings import Layout, Reading, Readings
from evotell.driver.ledger import Round
from evotell.strategies.frontier.search import Frontier


@state
class FrontEngine(Engine[Domain]):
    """Keeps the front, and ends a run with no budget once that has stopped growing.

    The tally goes by the first objective, which is enough to say whether any point is feasible.
    """

    history: FrontHistory = attrs.field(kw_only=True)
    archive: Archive = attrs.field(kw_only=True)
    growth: Growth = attrs.field(factory=lambda: Growth(0), kw_only=True)
    first: Floats | None = attrs.field(default=None, kw_only=True)
    """The objectives of the first success, to see whether any others differ."""

    @property
    def objectives(self) -> Objectives:
        """Their names and directions."""
        return self.history.objectives

    def begin(self, guesses: Rows, readings: Readings | None) -> None:
        """Take in the known points, and prepare the first candidates."""
        self._keep(self.known, np.full(len(self.known), -1))
        super().begin(guesses, readings)

    def tell(self, ids: Sequence[int], scores: Scores) -> None:
        """Take results. Scores that have no objectives beside them are failures."""
        if not isinstance(scores, Tradeoffs):
            scores = self._tradeoffs(scores, [None] * len(scores))
        if ids and (round_ := self.ledger.take_whole(ids)):
            self._keep(Population(round_.rows, scores), np.array(ids))
            self.history.add_outputs(self.objectives.names, scores.objectives)
            self._collect_whole(ids[0], round_, scores)
            self._settle()
        else:
            told: list[Readings] = [{"objectives": Reading(row)} for row in scores.objectives]
            self.tell_readings(ids, [scores.at(at) for at in range(len(ids))], told)

    def learn(self, scored: Population, readings: Readings | None = None) -> None:
        """Take results from elsewhere: with their objectives, or one with its readings."""
        if not isinstance(scored.scores, Tradeoffs):
            scored = Population(scored.rows, self._tradeoffs(scored.scores, [readings]))
        if readings:
            layout, readings = self.layout.admit(readings)
            self.layout: Layout = layout
        self._keep(scored, np.full(len(scored), -1), readings)
        super().learn(scored)

    def results(self) -> Population:
        """The points that it still holds, the front first."""
        front, history = self.archive.front().told.fittest(), self.history
        others = Population.join(self.known, history.results(history.whole()))
        listed = {row.tobytes() for row in front.rows}
        unlisted = np.array([row.tobytes() not in listed for row in others.rows], np.bool_)
        return Population.join(front, others[unlisted])

    def borrowed(self) -> Population:
        """The points of its front that came from elsewhere."""
        front = self.archive.front()
        return front.told[front.ids < 0]

    def stopped(self) -> Reason | None:
        """The search's own reason or, with no budget, whether the front has stopped growing."""
        growth, evaluations = self.growth, self.tally.evaluations
        if self.budget is not None or not (self.root and self.tally.varied):
            return super().stopped()
        growth.patience = allowance(self.domain, self.root.size)
        if growth.is_due(evaluations):
            growth.look(evaluations, self.archive.front().told.scores)
        return super().stopped() or (Reason.STAGNATED if growth.stopped else None)

    def _collect(
        self, identity: int, round_: Round, index: int, score: Score, readings: Readings | None
    ) -> None:
        scores = self._tradeoffs(Scores.repeat(score, 1), [readings])
        self._keep(
            Population(round_.rows[index : index + 1], scores), np.array([identity]), readings
        )
        super()._collect(identity, round_, index, score, readings)

    def _deliver(self, round_: Round, scores: Scores) -> None:
        if not isinstance(scores, Tradeoffs):
            scores = self._tradeoffs(scores, round_.readings or [None] * len(scores))
        super()._deliver(round_, scores)

    def _tradeoffs(self, scores: Scores, told: Sequence[Readings | None]) -> Tradeoffs:
        """Scores with their objectives, which are infinite where an evaluation gave none."""
        objectives = np.full((len(told), len(self.objectives.names)), np.inf)
        for at, readings in enumerate(told):
            if readings and "objectives" in readings:
                objectives[at] = readings["objectives"].values
        return Tradeoffs(scores.keys, objectives)

    def _keep(self, told: Population, ids: Ints, readings: Readings | None = None) -> None:
        others: Readings = {k: some for k, some in (readings or {}).items() if k != "objectives"}
        self.archive.add(Entries(told, ids, [others or None] * len(ids)))
        if not self.tally.varied and len(values := told.scores.objectives[~told.scores.failed]):
            self.first = values[0] if self.first is None else self.first
            self.tally.varied = bool((values != self.first).any())

    def _searched(self) -> Several[Domain]:
        return Several(self.domain, len(self.objectives.names))

    def _plan(self) -> Strategy[Any]:
        strategy = self.strategy
        return Frontier(size=strategy.size) if isinstance(strategy, Auto) else strategy
