"""One climb towards the front: local models in a race with a population.

Each step fits the results around one point of the front, and proposes what that model expects to
add most: in a gap, ahead of the front or beyond an end. Beside those come the children of a small
population. The two share the evaluations by what they have gained lately.
"""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints, Rows, pick
from evotell.core.blas import one_core
from evotell.core.domain import Domain
from evotell.core.ordering import Population
from evotell.core.several import Several
from evotell.core.state import state
from evotell.core.stream import Stream
from evotell.spaces.bits import BitStrings
from evotell.spaces.cube import Cube
from evotell.strategies.frontier.atlas import Atlas
from evotell.strategies.frontier.guide import MODELLED, Guide
from evotell.strategies.frontier.moves import offspring
from evotell.strategies.shared.arithmetic import latin_hypercube

_WIDEST = 1000  # variables that are modelled
_MOST_GUIDED = 8  # points from one model: one more for each hundred results
_ODDS = (0.18, 4)  # the fewest and the most children for each of those
_GUIDED_ELITE, _BRED_ELITE = 0.65, 0.85  # the shares of parents from the elite


@state
class Lineage:
    """Where some points came from: each one's parent, and how many of the first a model chose."""

    parents: Ints
    guided: int

    def __getitem__(self, which: Ints) -> Lineage:
        return Lineage(self.parents[which], int(np.count_nonzero(which < self.guided)))


@state
class Climb:
    """Its results, and the standing of the race."""

    domain: Domain
    atlas: Atlas
    design: int
    """How many random points are yet to come."""
    earned: Floats = attrs.field(factory=lambda: np.ones(2))
    spent: Floats = attrs.field(factory=lambda: np.ones(2))
    """By the models and by the population. Both fade."""

    @staticmethod
    def of(domain: Several[Domain], design: int) -> Climb:
        """One that begins with so many random points."""
        return Climb(domain.points, Atlas.of(domain), design)

    @property
    def is_blind(self) -> bool:
        """Whether it has too few results to go on from."""
        return self.design > 0 or bool(self.atlas.seen.scores.failed.all())

    def sample(self, least: int, stream: Stream) -> Rows:
        """The rest of its design, or else so many random points. Numbers form a Latin hypercube."""
        count, self.design = max(self.design, least), 0
        if not isinstance(self.domain, Cube):
            return self.domain.sample(count, stream)
        return self.domain.points(latin_hypercube(count, self.domain.draws, stream))

    def step(self, stream: Stream) -> tuple[Rows, Lineage]:
        """The choices of one model, and the population's share beside them."""
        atlas, domain = self.atlas, self.domain
        count = min(1 + atlas.told // 100, _MOST_GUIDED)
        guided, centre = atlas.seen.rows[:0], atlas.parents(1, _GUIDED_ELITE, stream)
        if isinstance(domain, Cube | BitStrings) and domain.width <= _WIDEST and atlas.told > 2:
            with one_core(MODELLED**3):
                guided = Guide.around(domain, atlas, centre.item(), stream).best(count, stream)
        # The population also gets twice what the model has no use for.
        spare = 2 * (count - len(guided))
        bred = int(len(guided) * self._odds() + stream.uniform(1).item()) + spare
        parents = atlas.parents(bred, _BRED_ELITE, stream)
        rows = np.concatenate([guided, self._breed(parents, stream)]) if bred else guided
        serials = atlas.serials[np.append(centre.repeat(len(guided)), parents)]
        return rows, Lineage(serials, len(guided))

    def take(self, scored: Population, constraints: Floats | None, lineage: Lineage | None) -> None:
        """Take in results, and credit their gains to their parents and their makers."""
        gained = self.atlas.add(scored, constraints)
        if lineage:
            self.atlas.credit(lineage.parents, gained)
            makers = np.arange(len(scored)) >= lineage.guided
            fading = (1 - 1 / min(30 + self.atlas.told / 10, 1000)) ** len(scored)
            self.earned = fading * self.earned + np.bincount(makers, gained**2, 2) + 1e-100
            self.spent = fading * self.spent + np.bincount(makers, minlength=2)

    def _odds(self) -> float:
        """How many children the population gets for each point that a model chooses."""
        models, population = (self.earned / (self.spent + 1e-9)).tolist()
        return float(np.clip(population / models, *_ODDS))

    def _breed(self, parents: Ints, stream: Stream) -> Rows:
        atlas, rows, pool = self.atlas, self.atlas.seen.rows, self.atlas.elite
        if len(pool) < 4:
            pool = atlas.seen.scores.violations.argsort(kind="stable")[:30]
        offsets = atlas.places(parents)[:, None] - atlas.places(pool)
        nearest = np.vecdot(offsets, offsets).argsort(axis=1, kind="stable")
        near, anywhere = stream.uniform((2, len(parents)))
        places = np.minimum(1 + pick(near, 3 * offsets.shape[2]), len(pool) - 1)
        mates = pool[nearest[np.arange(len(parents)), places]]
        donors = pool[pick(anywhere, len(pool))]
        return offspring(self.domain, rows[parents], rows[mates], rows[donors], stream)
