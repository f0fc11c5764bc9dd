"""Independent runs of growing size, until enough of them have found the same best value."""

from typing import TypeVar

import attrs
from pydantic import Field

from evotell.controllers.optima import Descent, Optima
from evotell.core.child import Child, Ticket
from evotell.core.domain import Domain
from evotell.core.family import Family, Succession
from evotell.core.ordering import FAILED, Score
from evotell.core.reason import Reason
from evotell.core.report import Report
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Controller, DomainT, Scored, Setup, Strategy
from evotell.core.stream import Stream

D = TypeVar("D", bound=Domain)

G = dict(floor=0.15, decay=0.5, span=2, shares=(1,1,1,1,1), rival=1, log=None, scale=0)

class Agreement(Controller[DomainT]):
    runs: int | None = Field(default=4, ge=2)
    growth: float = Field(default=2, ge=1, le=100)
    first: Strategy[DomainT] | None = None
    scouts: tuple[Strategy[DomainT], ...] = ()
    effort: int | None = Field(default=None, ge=1)

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        best = setup.known.scores.at(0) if len(setup.known) else FAILED
        spent = [0.0] * (1 + len(self.scouts))
        return AgreementSearch(Family(domain, setup, stream), self, Optima(domain), float(setup.size), best, spent)


@state
class Entry:
    lane: int
    descent: Descent


@state
class AgreementSearch(Succession[D]):
    recipe: Agreement[D]
    optima: Optima
    next_size: float
    best: Score
    spent: list[float]
    entries: dict[Child, Entry] = attrs.field(factory=dict[Child, Entry])
    holder: int = -1
    finished: int = 0
    opening: bool = True

    def launch(self) -> Child | None:
        family, recipe = self.family, self.recipe
        spent = list(self.spent)
        for child, entry in self.entries.items():
            spent[entry.lane] += max(child.evaluations, 10 * child.size) / G["shares"][entry.lane]
        for lane in range(len(spent)):
            spent[lane] /= G["floor"] + sum(G["decay"] ** rank for rank, optimum in enumerate(self.optima.found[:10]) if lane in optimum.finders)
        lane = spent.index(min(spent))
        if lane:
            strategy = recipe.scouts[lane - 1]
            setup = family.fresh(strategy.first_size(family.domain), 10 ** (-G["span"] * family.stream.uniform(1).item()))
        elif recipe.first and not family.born:
            strategy = recipe.first
            setup = family.fresh(strategy.first_size(family.domain))
            self.next_size *= recipe.growth
        else:
            strategy, setup = recipe.inner, family.fresh(round(self.next_size))
            self.next_size = min(self.next_size, setup.size + 1) * recipe.growth
        if len(self.optima.found) > G["rival"]:
            setup = attrs.evolve(setup, rival=self.best)
        child = family.launch(strategy, setup)
        self.entries[child] = Entry(lane, Descent())
        return child

    def judge(self, child: Child, told: int) -> str | None:
        self.entries[child].descent.add(child.best)
        self.best = min(self.best, child.best)
        return child.verdict()

    def ended(self, child: Child, outcome: str) -> None:
        entry = self.entries.pop(child)
        self.spent[entry.lane] += max(1, child.evaluations) / G["shares"][entry.lane]
        self.finished += not entry.lane
        if child.best_row is not None and entry.descent.values:
            optimum = self.optima.add(child.best_row, entry.descent)
            optimum.finders.add(entry.lane)
            if G["log"] is not None:
                G["log"].append((self.family.evaluations, entry.lane, child.best.value, self.best.value, optimum is self.optima.found[0], self.optima.found[0].runs, len(self.optima.found)))
        runs = self.recipe.runs
        if runs and self.optima.found and self.finished >= runs and self.optima.found[0].runs >= runs and self.best >= self.optima.bound():
            self.reason = Reason.AGREED

    def report(self) -> Report:
        return attrs.evolve(self.family.report(), agreement=self.optima.record())
