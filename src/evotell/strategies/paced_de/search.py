"""Differential evolution whose population shrinks, so that it converges as its budget ends.

It follows L-SHADE (R. Tanabe and A. Fukunaga, 2014), in a steady state. Two greedier moves go
beside current-to-pbest, and a model chooses among several trials for each one that is evaluated.
"""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from evotell.core.arrays import Floats, Ints, Rows, pick
from evotell.core.blas import one_core
from evotell.core.domain import Domains
from evotell.core.ordering import Population, Scores
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.core.strategy import MAX_SIZE, AnySearch, Proposal, Scored, Setup, Strategy
from evotell.core.stream import Stream
from evotell.operators.cells import into_cells
from evotell.spaces.cube import Cube
from evotell.strategies.paced_de import moves
from evotell.strategies.paced_de.screen import Screen
from evotell.strategies.shared.evolution import Evolution, Founders
from evotell.strategies.shared.success_history import SuccessHistory
from evotell.strategies.shared.watch import Watch

_FEWEST = 6  # members
_SHRINKING = 2.3  # the power of the share of the run that is left
_USUAL_LENGTH = 12  # times the domain's moves
_SHORT = 3000  # evaluations; a longer run can afford less haste
# In a short run:
_NUDGES, _LEAPS = 0.2, 0.4  # shares of the trials
_ONTO_BOUND = 0.7  # where optima often lie
_RECENT = 60  # results in the model


def _density(domain: Cube) -> float:
    """The first population, over the root of the run's length."""
    return 1.6 * math.pow(20 / max(4, domain.width), 0.35)


class PacedDE(Strategy[Cube]):
    """Explores at first and converges as its budget ends. It suits rough functions of many kinds.

    Its size follows from the budget. Without one, the length of its run follows from its size.
    """

    domains: ClassVar[Domains] = (Cube,)

    size: int | None = Field(default=None, ge=_FEWEST, le=MAX_SIZE)
    """The first population."""
    self_stop: bool = False
    """Whether its size sets its length even under a budget, if that holds six such runs."""

    @property
    def paced(self) -> bool:
        """It plans its run to end with the budget."""
        return True

    def default_size(self, domain: Cube, /) -> int:
        """That of a run of 300 evaluations a variable."""
        return round(_density(domain) * math.sqrt(_USUAL_LENGTH * max(1, domain.moves)))

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        size, length = setup.size, round((setup.size / _density(domain)) ** 2)
        elastic = setup.budget is not None and not (self.self_stop and 6 * length <= setup.budget)
        if elastic:
            length = setup.budget or 1
            size = self.size or round(min(_density(domain) * math.sqrt(length), length / 5, 2000))
        size = max(size, _FEWEST)
        return PacedSearch(
            Founders.of(domain, setup, stream, size),
            domain,
            size,
            max(length, 2 * size),
            elastic,
            SuccessHistory(None, None),
            Watch.of(domain, size, period=10_000),
            archive=domain.nobody().rows,
            recent=domain.nobody(),
        )


@state
class Brood:
    """The note on a proposal. Its crossings come first, then its nudges, and then its leaps."""

    parents: Scores
    """Of the crossings and the nudges. A leap competes with the worst member."""
    settings: Floats
    """F and CR of the crossings."""


@state
class PacedSearch(Evolution[Cube, Brood]):
    """The members, the best first, and how far the run has come."""

    domain: Cube
    size: int
    length: int
    """In evaluations."""
    elastic: bool
    """Whether its length follows the budget."""
    history: SuccessHistory
    watch: Watch
    archive: Rows
    """The members that were replaced last."""
    recent: Population
    screen: Screen | None = None
    unfitted: int = 0
    spent: int = 0

    def breed(self, stream: Stream, /) -> Proposal[Brood]:
        """A few trials, and more in a long run. Each is the best of several by the model."""
        rows, width = self.members.rows, self.domain.width
        size, tries = len(rows), self._tries() if self.screen else 1
        uniforms = stream.uniform((3, max(4, min(self.length // 300, max(size // 2, 12)))))
        haste = self._haste()
        shares = 1 - haste * (_NUDGES + _LEAPS), 1 - haste * _LEAPS
        crossings, nudged = np.sort(uniforms[0]).searchsorted(shares).tolist()
        parents = pick(uniforms[1], size)
        parents[crossings:nudged] = pick(0.3 * uniforms[1] * uniforms[2], size)[crossings:nudged]
        bases = rows[parents.repeat(tries)]
        first, second = crossings * tries, nudged * tries
        leaders, steps = moves.differences(rows, self.archive, stream, len(bases))
        slots, noise = self.history.draw(1, first, stream)
        settings = self.history.sample(slots[0], noise[0])

        trials = rows[leaders]
        crossed = moves.genes(stream.uniform((first, width + 1)), settings[1])
        towards = trials[:first] - bases[:first] + steps[:first]
        trials[:first] = bases[:first] + settings[0] * crossed * towards
        trials[first:second] = bases[first:second] + moves.nudges(second - first, width, stream)
        away = rows[stream.integers(size, len(bases) - second)] - rows[size - 1 - leaders[second:]]
        trials[second:] += (steps[second:] + away) / 2
        moves.confine(trials, bases, self.domain, haste * _ONTO_BOUND, stream)
        if not self.domain.continuous:
            trials = into_cells(trials, bases, self.domain, stream)

        chosen = self._choose(trials, tries)
        brood = Brood(self.members.scores[parents[:nudged]], settings[:, chosen[:crossings]])
        return Proposal(trials[chosen], brood)

    def _haste(self) -> float:
        return min(1, math.sqrt(_SHORT / self.length))

    def _tries(self) -> int:
        """The model gains most in a short run, where its time matters least."""
        return max(1, min(round(420 / math.sqrt(self.length)), 24, 4000 // self.domain.width))

    def _choose(self, trials: Rows, tries: int) -> Ints:
        starts = np.arange(0, len(trials), tries)
        if self.screen is None or tries == 1:
            return starts
        with one_core(trials.size * _RECENT):
            chosen: Ints = starts + self.screen(trials).reshape(-1, tries).argmin(axis=1)
        return chosen

    def tell(self, scored: Scored[Brood | None], /) -> None:
        """Count the results, and keep the model up to date."""
        self.spent += len(scored)
        super().tell(scored)
        if self._tries() > 1:
            self.recent = Population.join(scored, self.recent)[:_RECENT]
            self.unfitted += len(scored)
            if self.unfitted >= max(10, self.length // 1000):
                with one_core(_RECENT**2 * self.domain.width):
                    self.screen, self.unfitted = Screen.fit(self.recent), 0

    def select(self, trials: Scored[Brood], /) -> None:
        """A trial replaces its parent unless it is worse, and the worst members leave."""
        members, parents, settings = self.members, trials.note.parents, trials.note.settings
        keys, size = members.scores.keys, len(members)
        places = keys.searchsorted(parents.keys).clip(max=size - 1)
        reached = keys.searchsorted(trials.scores.keys[: len(places)], "right")
        gains = (places + 1.0 - reached).clip(0)
        self.history.remember(settings, gains[: settings.shape[1]])
        admitted, staying = np.ones(len(trials), np.bool_), np.ones(size, np.bool_)
        admitted[: len(parents)] = won = ~parents.beats(trials.scores[: len(parents)])
        staying[places[won & (keys[places] == parents.keys)]] = False
        left = max(0, 1 - self.spent / self.length)
        size = min(size, round(_FEWEST + (self.size - _FEWEST) * left**_SHRINKING))
        self.members: Population = Population.join(trials[admitted], members[staying]).fittest(size)
        # Haste costs diversity, which the archive gives back.
        archive = np.concatenate([members.rows[~staying], self.archive])
        self.archive = archive[: round(size * self._haste() ** 2)]
        if self.watch.due():
            rows = self.members.rows
            self.watch.look(self.members.scores, np.arange(len(rows)), np.abs(rows - rows[0]))

    def replan(self, left: int, /) -> None:
        """End when so many more evaluations are spent."""
        if self.elastic:
            self.length = self.spent + max(1, left)

    def stop(self) -> Reason | None:
        """Whether it has converged, or a run of its own length is over."""
        over = not self.elastic and self.spent >= self.length
        return self.watch.reason or (Reason.STAGNATED if over else None)
