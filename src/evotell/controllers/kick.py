"""One move of basin hopping (D. Wales and J. Doye, 1997)."""

from typing import ClassVar

import attrs
import numpy as np

from evotell.core.arrays import Floats, Rows
from evotell.core.domain import Domains
from evotell.core.ordering import FAILED, Population
from evotell.core.strategy import AnySearch, Controller, Setup
from evotell.core.stream import Stream
from evotell.spaces.cube import Cube

_SHORTEST, _LONGEST = 0.005, 0.2  # deviations, as shares of the ranges
_BY_DIFFERENCE = 0.3
_LEADERS = 10


class Kick(Controller[Cube]):
    """Starts the inner strategy a random way from the best known point, perhaps in another basin.

    It moves by a normal step of random length, or by the difference of two good known points,
    which has the length and direction that separate optima. It leaves choices as they are.
    """

    domains: ClassVar[Domains] = (Cube,)

    def start(self, domain: Cube, setup: Setup, stream: Stream, /) -> AnySearch:
        """Begin a run. With no known point, it is the inner strategy's own."""
        if len(setup.known):
            move = (
                _move(setup.known.rows[:_LEADERS], setup.scale, stream.child(0)) * ~domain.unordered
            )
            row = domain.reflect(setup.known.rows[0] + move)
            known = Population.single(domain.snap(row), FAILED)
            scale = max(float(np.abs(move).max(initial=0)), setup.scale * _SHORTEST)
            setup = attrs.evolve(setup, known=known, scale=scale)
        return self.inner.start(domain, setup, stream.child(1))


def _move(leaders: Rows, scale: float, stream: Stream) -> Floats:
    random = stream.generator()
    if len(leaders) > 2 and random.random() < _BY_DIFFERENCE:
        first, second = random.choice(len(leaders), 2, replace=False)
        difference: Floats = leaders[first] - leaders[second]
        return difference
    deviation: float = _SHORTEST * (_LONGEST / _SHORTEST) ** random.random()
    return random.normal(0, scale * deviation, len(leaders[0]))
