"""Strategies in turn, each starting from what the earlier ones found."""

import attrs
from pydantic import Field

from evotell.core.child import Child
from evotell.core.domain import Domain
from evotell.core.family import Family
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import AnySearch, DomainT, Setup, Strategy
from evotell.core.stream import Stream
from evotell.core.succession import Succession


class Chain(Strategy[DomainT]):
    """Runs each stage until it stops, and hands the best point and its basin's shape to the next.

    Its size is that of its largest stage. Given another size, it scales all stages alike.
    """

    stages: tuple[Strategy[DomainT], ...] = Field(min_length=1)

    def default_size(self, domain: DomainT, /) -> int:
        """The largest of the stages' first sizes."""
        return max(stage.first_size(domain) for stage in self.stages)

    def start(self, domain: DomainT, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        return ChainSearch(Family(domain, setup, stream), self)


@state
class ChainSearch[D: Domain](Succession[D]):
    """The stage that is running, and how the one with the best point ended."""

    recipe: Chain[D]
    verdict: Reason = Reason.FLAT

    def launch(self) -> Child | None:
        """Start the next stage, once the last has ended."""
        family, recipe = self.family, self.recipe
        if family.live or family.born == len(recipe.stages):
            return None
        stage, given = recipe.stages[family.born], family.setup
        size = stage.first_size(family.domain) * given.size // recipe.default_size(family.domain)
        known = Population.join(family.champion, given.known) if family.champion else given.known
        # A stage that settles behind a finished optimum, or crawls back to it, has nothing to add.
        finished = self.verdict is Reason.CONVERGED
        setup = attrs.evolve(
            family.fresh(max(1, size)),
            known=known.fittest(),
            scale=given.scale,
            shape=given.shape if family.shape is None else family.shape,
            rival=min(given.rival, known.scores.at(0)) if finished else given.rival,
        )
        return family.launch(stage, setup)

    def ended(self, child: Child, outcome: str) -> None:
        """Keep the outcome, if the stage ended at the best point."""
        champion = self.family.champion
        if champion and child.best == champion.scores.at(0):
            self.verdict = Reason(outcome)

    def exhausted(self) -> Reason:
        """Why the stage that found the best point ended."""
        return self.verdict
