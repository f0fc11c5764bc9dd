"""The first few hundred evaluations on numbers: exploring, and a finish from all that was seen."""

import attrs
from pydantic import Field

from evotell.core.child import Child, Ticket
from evotell.core.family import Family
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Scored, Setup, Strategy
from evotell.core.stream import Stream
from evotell.core.succession import Succession
from evotell.spaces.cube import Cube

_FINISHING, _AMPLE = 300, 500  # evaluations
_NEAR = 0.1  # the scale of a descent that starts near an optimum


class Opening(Strategy[Cube]):
    """Explores for a while, finishes from all that it saw, and starts afresh if it is still early.

    A finish takes at most 300 evaluations.
    """

    explorer: Strategy[Cube]
    turns: int = Field(ge=1)
    """How long the explorer runs. In a turn each worker makes an evaluation."""
    until: int = Field(default=200, ge=1)
    """Nothing explores beyond so many evaluations."""
    finisher: Strategy[Cube] | None = None
    descent: Strategy[Cube] | None = None
    """What goes on from a best point that is unfinished. Given 500 evaluations, it runs alone."""

    def default_size(self, domain: Cube, /) -> int:
        """The explorer's first size."""
        return self.explorer.first_size(domain)

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return OpeningSearch(Family(domain, setup, stream), self, setup.known)


@state
class OpeningSearch(Succession[Cube]):
    """The run that is live, and what has been seen since the last fresh start."""

    recipe: Opening
    seen: Population
    exploring: bool = False
    descended: bool = False
    turns: float = 0.0
    verdict: Reason = Reason.UNDECIDED
    """How the run with the best point ended."""

    def launch(self) -> Child | None:
        """Start the finisher after the explorer, and else the explorer while it is early."""
        family, finisher = self.family, self.recipe.finisher
        if family.live:
            return None
        if self.recipe.descent and (family.setup.budget or 0) >= _AMPLE:
            return self._descend(self.recipe.descent)
        if self.exploring and finisher:
            self.exploring = False
            setup = attrs.evolve(
                family.fresh(finisher.first_size(family.domain), family.setup.scale),
                known=self.seen[~self.seen.scores.failed].fittest(),
                rival=min([family.setup.rival, *(run.best for run in family.records)]),
            )
            return family.launch(finisher, setup)
        if family.evaluations >= self.recipe.until:
            return self._descend(self.recipe.descent) if self.recipe.descent else None
        setup = family.fresh(family.setup.size)
        self.seen, self.exploring, self.turns = setup.known, True, 0
        return family.launch(self.recipe.explorer, setup)

    def _descend(self, descent: Strategy[Cube]) -> Child | None:
        family = self.family
        if self.descended or self.verdict is Reason.CONVERGED:
            return None
        self.descended, self.exploring = True, False
        setup = family.fresh(descent.first_size(family.domain))
        if family.champion:
            setup = attrs.evolve(setup, known=family.champion, scale=_NEAR, shape=family.shape)
        return family.launch(descent, setup)

    def tell(self, scored: Scored[Ticket], /) -> None:
        """Keep the results for the finisher, and route them."""
        if not self.descended:
            self.seen = Population.join(self.seen, scored)
        super().tell(scored)

    def judge(self, child: Child, told: int) -> str | None:
        """End a run that has stopped, or has had its share."""
        if self.exploring:
            self.turns += 1 / (1 + child.open)
            spent = self.turns >= self.recipe.turns or self.family.evaluations >= self.recipe.until
        else:
            spent = child.evaluations >= _FINISHING and not self.descended
        return child.verdict() or (Reason.UNDECIDED if spent else None)

    def ended(self, child: Child, outcome: str) -> None:
        """Keep the outcome, if the run ended at the best point."""
        if self.family.champion and child.best == self.family.champion.scores.at(0):
            self.verdict = Reason(outcome)

    def exhausted(self) -> Reason:
        """Why the run that found the best point ended."""
        return self.verdict
