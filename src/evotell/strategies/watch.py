"""The stop rule of the population strategies on numbers."""

from evotell.core.arrays import Ints, Rows
from evotell.core.ordering import FAILED, Score, Scores
from evotell.core.reason import Reason
from evotell.core.state import state
from evotell.spaces.cube import Cube
from evotell.strategies.settling import Settling

_GENERATIONS_A_LOOK = 4


@state
class Watch:
    """Applies `Settling` to every fourth generation, since survivors change little in one.

    Where there are integers or choices, members tie long before every neighbouring cell has been
    tried. So there it also waits for so many evaluations without an improvement.
    """

    settling: Settling
    patience: int
    reason: Reason | None = None
    generations: int = 0
    best: Score = FAILED
    idle: int = 0

    @staticmethod
    def of(domain: Cube, period: int) -> "Watch":
        """A watch whose periods of stagnation are so many generations long."""
        patience = 0 if domain.continuous else 2 * domain.moves
        return Watch(Settling(1 + period // _GENERATIONS_A_LOOK), patience)

    def due(self, evaluations: int) -> bool:
        """Count a generation, and say whether to look at it."""
        self.generations += 1
        self.idle += evaluations
        return self.generations % _GENERATIONS_A_LOOK == 1

    def look(self, scores: Scores, order: Ints, lengths: Rows) -> None:
        """Take in a generation, its ranking, and the lengths of the search's steps."""
        self.settling.observe(scores, order, float(lengths.max()))
        if (best := scores.at(order.item(0))) < self.best:
            self.best, self.idle = best, 0
        if self.idle >= self.patience:
            self.reason = self.settling.reason
