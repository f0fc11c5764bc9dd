"""The stop rule of the population strategies on numbers."""

from evotell.core.arrays import Ints, Rows
from evotell.core.ordering import Scores
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.spaces.cube import Cube
from evotell.strategies.shared.settling import Settling

_GENERATIONS_A_LOOK = 4


@state
class Watch:
    """Applies `Settling` to every fourth generation, since survivors change little in one."""

    settling: Settling
    generations: int = 0

    @staticmethod
    def of(domain: Cube, size: int, period: int) -> Watch:
        """A watch on generations of a size, whose periods of stagnation are so many long."""
        patience = 0 if domain.continuous else 2 * domain.moves // (size * _GENERATIONS_A_LOOK)
        return Watch(Settling(1 + period // _GENERATIONS_A_LOOK, patience=patience))

    @property
    def reason(self) -> Reason | None:
        """Why the search should end, if it should."""
        return self.settling.reason

    def due(self) -> bool:
        """Count a generation, and say whether to look at it."""
        self.generations += 1
        return self.generations % _GENERATIONS_A_LOOK == 1

    def look(self, scores: Scores, order: Ints, lengths: Rows) -> None:
        """Take in a generation, its ranking, and the lengths of the search's steps."""
        self.settling.observe(scores, order, float(lengths.max()))
