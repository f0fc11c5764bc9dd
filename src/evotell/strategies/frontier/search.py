"""The default for several objectives: one long climb, and fresh ones beside it once it slows.

A climb is greedy, and can settle on a local front or on the wrong choices. A scout knows nothing
of it, so it may settle elsewhere. The main climb hears all results, and goes on from the best.
"""

from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Ints, Rows
from evotell.core.domain import Domain
from evotell.core.growth import Growth
from evotell.core.ordering import Population, Score
from evotell.core.reason import Reason
from evotell.core.recall import Recall, digest
from evotell.core.several import Several
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Serves, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube
from evotell.strategies.frontier.climb import Climb, Lineage

_PATIENCE = 500  # results, before the front's growth is first judged
_SLOW = 0.003  # growth, as a share of the volume, below which scouts are sent
_SCOUTING = 0.5  # their share of the evaluations from then on
_LIFE = 0.25  # a scout's results, as a share of all
_STEPS, _ATTEMPTS = 3, 20  # to find a new point: by steps, and then at random
_TAKEN = Score(0.0, 0.0)


class Frontier(Strategy[Several[Domain]]):
    """What `Auto` runs for several objectives. Its size is that of its first design."""

    serves: ClassVar[Serves] = "several"

    def default_size(self, domain: Several[Domain], /) -> int:
        """From 6 to 30."""
        return min(4 + 2 * domain.width, 30)

    def start(self, domain: Several[Domain], setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        search = FrontierSearch(domain, setup.size, Climb.of(domain, setup.size))
        search.learn(setup.known)
        return search


@state
class Origin:
    """The note on a proposal. Random points have no lineage."""

    climb: Climb
    lineage: Lineage | None


@state
class FrontierSearch(Search[Origin]):
    """The climbs, and the points that they have proposed lately."""

    overlap: ClassVar[bool] = True

    domain: Several[Domain]
    size: int
    main: Climb
    scout: Climb | None = None
    owed: float = 0.0
    """The evaluations that are due to scouts."""
    growth: Growth = attrs.field(factory=lambda: Growth(_PATIENCE))
    taken: Recall = attrs.field(factory=Recall)
    out: int = 0
    exhausted: bool = False

    def ask(self, stream: Stream, /) -> Proposal[Origin] | None:
        """A few points that have not been proposed lately, unless it finds none."""
        points = self.domain.points
        for attempt in range(_ATTEMPTS * (len(self.taken) < points.cardinality)):
            climb = self._scout() if self.owed > 0 and not attempt else self.main
            rows, lineage = self._candidates(climb, attempt, stream)
            new = self._claim(rows := points.canonical(rows))
            if climb is not self.main:
                self.owed -= len(rows)
            if len(new):
                self.out += 1
                return Proposal(rows[new], Origin(climb, lineage and lineage[new]))
        self.exhausted = not self.out
        return None

    def tell(self, scored: Scored[Origin], /) -> None:
        """Give the results to the climb that asked for them, and to the main one."""
        self.out -= 1
        constraints, origin = scored.details.constraints if scored.details else None, scored.note
        origin.climb.take(scored, constraints, origin.lineage)
        if origin.climb is not self.main:
            self.main.take(scored, constraints, None)
        if self.growth.is_due(told := self.main.atlas.told):
            self.growth.look(told, self.population().scores)
        if self.growth.latest < _SLOW:
            self.owed += _SCOUTING * len(scored)

    def learn(self, scored: Population, /) -> None:
        """Take in others' results, which count towards the first design."""
        if len(scored):
            self._claim(rows := self.domain.points.canonical(scored.rows))
            self.main.take(Population(rows, scored.scores), None, None)
            self.main.design -= len(scored)

    def population(self) -> Population:
        """The front."""
        return self.main.atlas.seen[self.main.atlas.front]

    def stop(self) -> Reason | None:
        """Whether it has run out of points."""
        return Reason.CONVERGED if self.exhausted else None

    def _scout(self) -> Climb:
        if self.scout is None or self.scout.atlas.told > _LIFE * self.main.atlas.told:
            self.scout = Climb.of(self.domain, self.size)
        return self.scout

    def _candidates(
        self, climb: Climb, attempt: int, stream: Stream
    ) -> tuple[Rows, Lineage | None]:
        if attempt < _STEPS and not climb.is_blind:
            return climb.step(stream)
        points = self.domain.points
        rows = climb.sample(1 + min(attempt**2, 10**6 // points.draws), stream)
        if isinstance(points, Cube) and points.extent and not len(self.taken):
            rows[0] = points.extent.centre  # where the user expects the front
        return rows, None

    def _claim(self, rows: Rows) -> Ints:
        """The places of the rows that are new, and from now on are not."""
        new = []
        for place, key in enumerate(map(digest, rows)):
            if not self.taken.get(key):
                self.taken.put(key, _TAKEN)
                new.append(place)
        return np.array(new, np.int64)
