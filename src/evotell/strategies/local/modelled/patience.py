"""When a descent by models is no longer worth its evaluations."""

import math
from collections import deque

import attrs

from evotell.core.arrays import Floats
from evotell.core.ordering import Score
from evotell.core.state import state
from evotell.strategies.shared.arithmetic import lead

_STEPS = 50  # for each variable
_HOPELESS = 0.01  # a share of the rival's lead
_CRAWL = 0.015  # a share of the value, over two steps for each variable
_PATTERN = 0.5  # the correlation of neighbouring residuals


@state
class Patience:
    """What a descent has lately gained and been promised, beside what it has to beat."""

    rival: Score
    hasty: bool
    steps: int = 0
    pace: float = math.inf
    """The gain that recent moves promised."""
    values: deque[float] = attrs.field(factory=deque[float])
    """The best after each of the last steps."""

    def promised(self, gain: float) -> None:
        """Take in a move's promise."""
        self.pace = max(gain, self.pace / 2) if self.pace < math.inf else gain

    def lead(self, score: Score) -> float:
        """By how much the rival is better."""
        return lead(self.rival, score.value) if score.usable else 0

    def hopeless(self, score: Score, promise: float) -> bool:
        """Whether its gains are too small to catch up with the rival."""
        return max(self.pace, promise) < _HOPELESS * self.lead(score)

    def spent(self, score: Score, goals: Floats, width: int) -> bool:
        """Count a step, and say whether that was enough."""
        self.steps += 1
        if self.hasty:
            self.values.append(score.value)
        if len(self.values) > 2 * width:
            crawling = self.values.popleft() - score.value < _CRAWL * score.value
            if crawling and _patterned(goals):
                return True
        return self.steps > _STEPS * (2 + width)


def _patterned(residuals: Floats) -> bool:
    """Whether they are unlike noise. A few series may be interleaved."""
    likeness = max(residuals[lag:].dot(residuals[:-lag]) for lag in range(1, 5))
    return bool(likeness > _PATTERN * residuals.dot(residuals))
