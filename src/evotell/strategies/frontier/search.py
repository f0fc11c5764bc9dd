"""The default for several objectives: local models in a race with a population.

Each step fits the results around one point of the front, and proposes what that model expects to
add most: in a gap, ahead of the front or beyond an end. Beside those come the children of a small
population. The two share the evaluations by what they have gained lately.
"""

from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows, pick
from evotell.core.blas import one_core
from evotell.core.domain import Domain
from evotell.core.ordering import Population, Score
from evotell.core.reason import Reason
from evotell.core.recall import Recall, digest
from evotell.core.several import Several
from evotell.core.state import state
from evotell.core.strategy import AnySearch, Proposal, Scored, Search, Serves, Setup, Strategy
from evotell.core.stream import Stream
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.strategies.frontier.atlas import Atlas
from evotell.strategies.frontier.guide import MODELLED, Guide
from evotell.strategies.frontier.moves import offspring

_WIDEST = 1000  # variables that are modelled
_MOST_GUIDED = 8  # points from one model: one more for each hundred results
_ODDS = (0.18, 4)
_GUIDED_ELITE, _BRED_ELITE = 0.65, 0.85  # the shares of parents from the elite
_ATTEMPTS = 20
_TAKEN = Score(0.0, 0.0)


class Frontier(Strategy[Several[Domain]]):
    """What `Auto` runs for several objectives. Its size is that of its first design."""

    serves: ClassVar[Serves] = "several"

    def default_size(self, domain: Several[Domain], /) -> int:
        """From 6 to 30."""
        return min(4 + 2 * domain.width, 30)

    def start(self, domain: Several[Domain], setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run."""
        search = FrontierSearch(domain.points, Atlas.of(domain), setup.size)
        search.learn(setup.known)
        return search


@state
class Lineage:
    """The note on a proposal: each point's parent, and how many of the first a model chose."""

    parents: Ints
    guided: int


@state
class FrontierSearch(Search[Lineage | None]):
    """The results, and the standing of the race. Random points have no note."""

    overlap: ClassVar[bool] = True

    domain: Domain
    atlas: Atlas
    design: int
    """How many random points are yet to come."""
    taken: Recall = attrs.field(factory=Recall)
    earned: Floats = attrs.field(factory=lambda: np.ones(2))
    spent: Floats = attrs.field(factory=lambda: np.ones(2))
    """By the models and by the population. Both fade."""
    out: int = 0
    exhausted: bool = False

    def ask(self, stream: Stream, /) -> Proposal[Lineage | None] | None:
        """A few points that have not been proposed lately, unless it finds none."""
        for attempt in range(_ATTEMPTS * (len(self.taken) < self.domain.cardinality)):
            if self.design > 0 or self.atlas.seen.scores.failed.all() or attempt > 2:
                rows, note = self._random(attempt, stream), None
            else:
                rows, note = self._step(stream)
            if len(new := self._claim(rows)):
                self.out += 1
                if note:
                    note = Lineage(note.parents[new], int(np.count_nonzero(new < note.guided)))
                return Proposal(rows[new], note)
        self.exhausted = not self.out
        return None

    def tell(self, scored: Scored[Lineage | None], /) -> None:
        """Take in the results, and credit their gains to their parents and their makers."""
        self.out -= 1
        gained = self.atlas.add(scored, scored.details.constraints if scored.details else None)
        if lineage := scored.note:
            self.atlas.credit(lineage.parents, gained)
            makers = np.arange(len(scored)) >= lineage.guided
            fading = (1 - 1 / min(30 + self.atlas.told / 10, 1000)) ** len(scored)
            self.earned = fading * self.earned + np.bincount(makers, gained**2, 2) + 1e-100
            self.spent = fading * self.spent + np.bincount(makers, minlength=2)

    def learn(self, scored: Population, /) -> None:
        """Take in others' results, which count towards the first design."""
        if len(scored):
            self._claim(scored.rows)
            self.atlas.add(scored, None)
            self.design -= len(scored)

    def population(self) -> Population:
        """The front."""
        return self.atlas.seen[self.atlas.front]

    def stop(self) -> Reason | None:
        """Whether it has run out of points."""
        return Reason.CONVERGED if self.exhausted else None

    def _random(self, attempt: int, stream: Stream) -> Rows:
        """The first design, which on numbers is a Latin hypercube, or else a few points."""
        count, self.design = max(self.design, min(1 + attempt**2, 10**6 // self.domain.draws)), 0
        if not isinstance(self.domain, Cube):
            return self.domain.sample(count, stream)
        strata, within = stream.uniform((2, count, self.domain.draws))
        return self.domain.points((strata.argsort(axis=0) + within) / count)

    def _step(self, stream: Stream) -> tuple[Rows, Lineage]:
        atlas, domain = self.atlas, self.domain
        count = min(1 + atlas.told // 100, _MOST_GUIDED)
        guided, centre = atlas.seen.rows[:0], atlas.parents(1, _GUIDED_ELITE, stream)
        if isinstance(domain, Cube | BitStrings) and domain.width <= _WIDEST and atlas.told > 2:
            with one_core(MODELLED**3):
                guided = Guide.around(domain, atlas, centre.item(), stream).best(count, stream)
        bred = int(count * self._odds() + stream.uniform(1).item()) if len(guided) else 2 * count
        parents = atlas.parents(bred, _BRED_ELITE, stream)
        rows = np.concatenate([guided, self._breed(parents, stream)]) if bred else guided
        serials = atlas.serials[np.append(centre.repeat(len(guided)), parents)]
        return rows, Lineage(serials, len(guided))

    def _odds(self) -> float:
        """How many children the population gets for each point that a model chooses."""
        models, population = (self.earned / (self.spent + 1e-9)).tolist()
        return float(np.clip(population / models, *_ODDS))

    def _breed(self, parents: Ints, stream: Stream) -> Rows:
        atlas, rows = self.atlas, self.atlas.seen.rows
        pool = atlas.elite
        if len(pool) < 4:
            pool = atlas.seen.scores.violations.argsort(kind="stable")[:30]
        offsets = atlas.places(parents)[:, None] - atlas.places(pool)
        nearest = np.vecdot(offsets, offsets).argsort(axis=1, kind="stable")
        near, anywhere = stream.uniform((2, len(parents)))
        places = np.minimum(1 + pick(near, 3 * offsets.shape[2]), len(pool) - 1)
        mates, donors = (
            pool[nearest[np.arange(len(parents)), places]],
            pool[pick(anywhere, len(pool))],
        )
        return offspring(self.domain, rows[parents], rows[mates], rows[donors], stream)

    def _claim(self, rows: Rows) -> Ints:
        """The places of the rows that are new, and from now on are not."""
        new = []
        for place, key in enumerate(map(digest, self.domain.snap(rows))):
            if not self.taken.get(key):
                self.taken.put(key, _TAKEN)
                new.append(place)
        return np.array(new, np.int64)
