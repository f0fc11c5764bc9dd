"""The record of a run with several objectives."""

import attrs
import numpy as np

from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score
from evotell.core.several import Tradeoffs
from evotell.core.space import Column, Space
from evotell.core.state import state
from evotell.driver.inputs.objectives import Objectives
from evotell.driver.inputs.readings import Readings
from evotell.driver.records.history import COUNTERS, Block, History, with_variables

_UNBEATEN = Score(0.0, -np.inf)


@state
class FrontHistory(History):
    """Every result or the latest. No result is an improvement here: the front keeps those.

    The objectives are its first outputs, with the signs that make lower better.
    """

    objectives: Objectives = attrs.field(kw_only=True)

    @staticmethod
    def of(domain: Domain, objectives: Objectives, *, whole: bool) -> FrontHistory:
        """An empty one."""
        return FrontHistory(domain, whole, _UNBEATEN, names=objectives.names, objectives=objectives)

    def add_readings(self, readings: Readings) -> None:
        """Log the objectives and the other outputs of the result that is added next."""
        if "objectives" in readings:
            parts = [readings[kind] for kind in ("objectives", "outputs") if kind in readings]
            values = np.concatenate([part.values for part in parts])
            self.add_outputs(self.objectives.names + parts[-1].names, values[None])

    def results(self, block: Block) -> Population:
        """Those of a block. Where a broken constraint spared the evaluation, all are infinite."""
        objectives = np.full((len(block), len(self.objectives.names)), np.inf)
        told = block.outputs[:, : objectives.shape[1]]
        np.copyto(objectives[:, : told.shape[1]], told, where=~np.isnan(told))
        return Population(block.told.rows, Tradeoffs(block.told.scores.keys, objectives))

    def columns[X](self, space: Space[Domain, X], sign: float) -> dict[str, Column]:
        """The record as a table. An objective takes the place of a counter with its name."""
        whole, count = self.whole(), len(self.objectives.names)
        table: dict[str, Column] = dict(zip(COUNTERS, whole.starts.T, strict=True))
        table |= self.objectives.columns(self.results(whole).scores)
        table |= zip(self.names[count:], whole.outputs.T[count:], strict=False)
        return with_variables(table, space, whole.told.rows)
