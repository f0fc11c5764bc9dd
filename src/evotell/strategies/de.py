"""Differential evolution (R. Storn and K. Price, 1997).

By default it is SHADE (R. Tanabe and A. Fukunaga, 2013), which learns F and CR from its successes.
"""

import math
from typing import Literal, TypeAlias

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Ints, Rows
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import MAX_SIZE, AnySearch, Proposal, Scored, Setup, Strategy
from evotell.core.stream import Stream
from evotell.operators.cells import into_cells
from evotell.operators.draws import Stock, others
from evotell.spaces.cube import Cube
from evotell.strategies.evolution import Evolution, Founders
from evotell.strategies.success_history import SuccessHistory
from evotell.strategies.watch import Watch

Variant: TypeAlias = Literal[
    "current-to-pbest/1", "current-to-best/1", "rand/1", "rand/2", "best/1", "best/2"
]

_LEADERS = 0.2  # p


class DE(Strategy[Cube]):
    """Each member competes with a trial, made from differences between others. It stops itself."""

    domains = (Cube,)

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
    def classic(size: int | None = None) -> "DE":
        """Storn and Price's rand/1/bin, with F = 0.5 and CR = 0.9."""
        return DE(size=size, variant="rand/1", weight=0.5, crossover_rate=0.9)

    def default_size(self, domain: Cube, /) -> int:
        """15 √n for n variables."""
        return round(15 * math.sqrt(max(1, domain.width)))

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        differences = int(self.variant[-1])
        size = max(setup.size, 2 + 2 * differences)
        return DESearch(
            Founders.of(domain, setup, stream, size),
            self,
            domain,
            differences,
            SuccessHistory(self.weight, self.crossover_rate),
            Stock(size * domain.width),
            Watch.of(domain, period=40 + 2 * domain.width),
            ranking=np.arange(size),
        )


@state
class DESearch(Evolution[Cube, Floats]):
    """A population. A proposal has a trial for each member, and its note holds their F and CR."""

    recipe: DE
    domain: Cube
    differences: int
    history: SuccessHistory
    stock: Stock
    watch: Watch
    ranking: Ints
    """The members' rows, the best first."""
    archive: Rows | None = None
    """For each member, the point that it replaced."""

    def breed(self, stream: Stream, /) -> Proposal[Floats]:
        """A trial for each member."""
        step = self.stock.next_step(self._draw, stream)
        slots, noise, leaders, donors, thresholds = self.stock.arrays
        rows = self.members.rows
        settings = self.history.sample(slots[step], noise[step])
        leading = rows.take(self.ranking[leaders[step]], axis=0)
        mutants, base = self._mutants(leading, donors[step], settings[0])
        # A gene that would leave the cube goes halfway from its parent's to the bound.
        bounded = np.minimum(np.maximum(mutants, 0.0), 1.0)
        if np.count_nonzero(outside := bounded != mutants):
            bounded = np.where(outside, 0.5 * (bounded + rows), bounded)
        crossed = thresholds[step] < settings[1]
        trials = np.where(crossed, bounded, rows)
        if not self.domain.continuous:
            trials = into_cells(trials, np.where(crossed, base, rows), self.domain, stream)
        return Proposal(trials, settings)

    def _mutants(self, leading: Rows, donors: Ints, weights: Floats) -> tuple[Rows, Rows]:
        """The mutants, and the members whose choices they take."""
        rows, variant = self.members.rows, self.recipe.variant
        archive = self.archive if variant == "current-to-pbest/1" else None
        pool = rows if archive is None else np.concatenate([rows, archive])
        donated = pool.take(donors, axis=0, mode="wrap")
        steps = donated[0] - donated[1]
        if self.differences == 2:
            steps += donated[2] - donated[3]
        base = donated[-1] if variant.startswith("rand") else leading
        if variant.startswith("current"):
            steps += leading
            steps -= rows
            return rows + weights * steps, donated[0]
        return base + weights * steps, base

    def _draw(self, steps: int, stream: Stream) -> tuple[Rows, ...]:
        size, width, variant = len(self.ranking), self.domain.width, self.recipe.variant
        leading = max(2, round(_LEADERS * size)) if "pbest" in variant else 1
        own = np.broadcast_to(np.arange(size), (steps, size))
        donors = others(own, 2 * self.differences + variant.startswith("rand"), size, stream)
        donors[1] += size * stream.integers(2, (steps, size))  # from the archive, if there is one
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
        if self.archive is None:
            self.archive = rows.copy()
        won = (~scores.beats(trials.scores)).nonzero()[0]
        self.archive[won] = rows.take(won, axis=0)
        rows[won], scores[won] = trials.rows.take(won, axis=0), trials.scores[won]
        self.ranking = scores.order()
        if self.watch.due(len(rows)):
            self.watch.look(scores, self.ranking, np.abs(rows - rows[0]))

    def stop(self) -> Reason | None:
        """Why it has ended, if it has."""
        return self.watch.reason
