"""Differential evolution (R. Storn and K. Price, 1997).

By default it is SHADE (R. Tanabe and A. Fukunaga, 2013), which learns F and CR from its successes.
"""

import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.domain import Domains
from evotell.core.ordering import Population
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import MAX_SIZE, AnySearch, Proposal, Scored, Setup, Strategy
from evotell.core.stream import Stream
from evotell.operators.cells import into_cells
from evotell.operators.draws import Stock, others
from evotell.spaces.cube import Cube
from evotell.strategies.shared.evolution import Evolution, Founders
from evotell.strategies.shared.success_history import SuccessHistory
from evotell.strategies.shared.watch import Watch

type Variant = Literal[
    "current-to-pbest/1", "current-to-best/1", "rand/1", "rand/2", "best/1", "best/2"
]

_LEADERS = 0.2  # p


class DE(Strategy[Cube]):
    """Each member competes with a trial, made from differences between others. It stops itself."""

    domains: ClassVar[Domains] = (Cube,)

    size: int | None = Field(default=None, ge=4, le=MAX_SIZE)
    """The number of members, raised to 6 for two differences. By default 15 √n for n variables."""
    variant: Variant = "current-to-pbest/1"
    """What a mutant starts from, and how many differences are added to that."""
    crossover: Literal["bin", "exp"] = "bin"
    """Whether a trial takes the mutant's genes independently, or in one unbroken run."""
    weight: float | None = Field(default=None, gt=0, le=2)
    """The factor F on the differences. By default it is learnt."""
    crossover_rate: float | None = Field(default=None, ge=0, le=1)
    """The chance CR of taking a gene from the mutant. By default it is learnt."""

    @staticmethod
    def classic(size: int | None = None) -> DE:
        """Storn and Price's rand/1/bin, with F = 0.5 and CR = 0.9."""
        return DE(size=size, variant="rand/1", weight=0.5, crossover_rate=0.9)

    def default_size(self, domain: Cube, /) -> int:
        """15 √n for n variables."""
        return round(15 * math.sqrt(max(1, domain.width)))

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        size = max(setup.size, 6 if self.variant.endswith("2") else 4)
        return DESearch(
            Founders.of(domain, setup, stream, size),
            self,
            domain,
            SuccessHistory(self.weight, self.crossover_rate),
            Stock(size * domain.width),
            Watch.of(domain, size, period=40 + 2 * domain.width),
            ranking=np.arange(size),
        )


@state
class DESearch(Evolution[Cube, Floats]):
    """A population. A proposal has a trial for each member, and its note holds their F and CR."""

    recipe: DE
    domain: Cube
    history: SuccessHistory
    stock: Stock
    watch: Watch
    ranking: Ints
    """The members' rows, the best first."""
    archive: Rows | None = None
    """In current-to-pbest, the point that each member replaced. Every other generation uses it."""

    def breed(self, stream: Stream, /) -> Proposal[Floats]:
        """A trial for each member."""
        step = self.stock.next_step(self._draw, stream)
        slots, noise, leaders, donors, thresholds = self.stock.arrays
        rows = self.members.rows
        settings = self.history.sample(slots[step], noise[step])
        trials, bases = self._towards_mutants(leaders[step], donors[step], settings[0])
        crossed = thresholds[step] < settings[1]
        trials *= crossed
        trials += rows
        if trials.item(trials.argmin()) < 0 or trials.item(trials.argmax()) > 1:
            # A gene that would leave the cube goes halfway from its member's to the bound.
            outside, bounds = self.domain.breaches(trials)
            trials.put(outside, 0.5 * (rows.take(outside) + bounds))
        if not self.domain.continuous:
            trials = into_cells(trials, np.where(crossed, rows[bases], rows), self.domain, stream)
        return Proposal(trials, settings)

    def _towards_mutants(self, leaders: Ints, donors: Ints, weights: Floats) -> tuple[Rows, Ints]:
        """The step from each member to its mutant, and the member whose choices the mutant has."""
        rows, variant = self.members.rows, self.recipe.variant
        archive = self.archive if self.watch.generations % 2 else None
        steps = rows.take(donors[0], axis=0)
        steps -= (rows if archive is None else archive).take(donors[1], axis=0)
        if variant.endswith("2"):
            steps += rows[donors[2]] - rows[donors[3]]
        bases = donors[-1] if variant.startswith("rand") else self.ranking[leaders]
        to_bases = rows.take(bases, axis=0)
        to_bases -= rows
        if variant.startswith("current"):
            steps += to_bases
            steps *= weights
            return steps, donors[0]
        return to_bases + weights * steps, bases

    def _draw(self, steps: int, stream: Stream) -> tuple[Rows, ...]:
        size, width, variant = len(self.ranking), self.domain.width, self.recipe.variant
        leading = max(2, round(_LEADERS * size)) if "pbest" in variant else 1
        own = np.broadcast_to(np.arange(size), (steps, size))
        donors = others(own, 2 * int(variant[-1]) + variant.startswith("rand"), size, stream)
        # A gene comes from the mutant if its threshold is below CR, as the first one's always is.
        thresholds = stream.uniform((steps * size, width))
        first, trial = stream.integers(width, steps * size), np.arange(steps * size)
        if self.recipe.crossover == "bin":
            thresholds[trial, first] = -1
        else:
            thresholds[:, 0] = -1
            along = (np.arange(width) - first[:, None]) % width
            thresholds = np.maximum.accumulate(thresholds, axis=1)[trial[:, None], along]
        return (
            *self.history.draw(steps, size, stream),
            stream.integers(leading, (steps, size)),
            donors.swapaxes(0, 1),
            thresholds.reshape(steps, size, width),
        )

    def select(self, trials: Scored[Floats], /) -> None:
        """A trial replaces its member unless it is worse."""
        rows, scores = self.members.rows, self.members.scores
        self.history.learn(trials.note, scores, trials.scores, self.ranking)
        won = (~scores.beats(trials.scores)).nonzero()[0]
        if self.archive is not None:
            self.archive[won] = rows.take(won, axis=0)
        elif self.recipe.variant == "current-to-pbest/1":
            self.archive = rows.copy()
        rows[won], scores[won] = trials.rows.take(won, axis=0), trials.scores[won]
        self.ranking = scores.order()
        if self.watch.due():
            self.watch.look(scores, self.ranking, np.abs(rows - rows[0]))

    def admit(self, newcomers: Population, /) -> None:
        """Take in late founders, which sorts the members."""
        super().admit(newcomers)
        self.ranking = np.arange(len(self.members))

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.watch.reason
