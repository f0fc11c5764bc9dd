"""SHADE's memory of the settings with which differential evolution has lately succeeded."""

import attrs
import numpy as np

from evotell.core.arrays import Floats, Ints
from evotell.core.ordering import Scores
from evotell.core.state import state
from evotell.core.stream import Stream

_SLOTS = 6  # H
_SPREAD = 0.1


@state
class SuccessHistory:
    """Gives each trial its F and CR: those that are fixed, or else near a recent success's."""

    weight: float | None
    rate: float | None
    means: Floats = attrs.field(factory=lambda: np.full((2, _SLOTS), 0.5), init=False)
    """F and CR, for each of the last generations that had a success."""
    oldest: int = attrs.field(default=0, init=False)

    def draw(self, steps: int, size: int, stream: Stream) -> tuple[Ints, Floats]:
        """For each step: each trial's slot, and its Cauchy noise for F and normal noise for CR."""
        cauchy = np.tan(np.pi * stream.uniform((steps, size)))
        noise = _SPREAD * np.stack([cauchy, stream.normal((steps, size))], axis=1)
        return stream.integers(_SLOTS, (steps, size)), noise

    def sample(self, slots: Ints, noise: Floats) -> Floats:
        """A column of F and a column of CR, reflected at 0 and cut at 1."""
        settings: Floats = np.minimum(np.abs(self.means.take(slots, axis=1) + noise), 1.0)
        if self.weight is not None:
            settings[0] = self.weight
        if self.rate is not None:
            settings[1] = self.rate
        return settings[:, :, None]

    def learn(self, settings: Floats, members: Scores, trials: Scores, ranking: Ints) -> None:
        """Remember the mean settings of the trials that beat their members.

        A trial counts by the places that it gains, not by value, so that any ordering will do.
        """
        standing = members.keys[ranking]
        places = standing.searchsorted(members.keys) - standing.searchsorted(trials.keys, "right")
        self.remember(settings, np.maximum(places + 1.0, 0.0))

    def remember(self, settings: Floats, gains: Floats) -> None:
        """Remember the mean settings of some trials, weighted by their gains."""
        weights, rates = settings[0, :, 0], settings[1, :, 0]
        if total := gains.dot(weights):
            self.means[0, self.oldest] = (gains * weights).dot(weights) / total  # the Lehmer mean
            self.means[1, self.oldest] = gains.dot(rates) / gains.sum()
            self.oldest = (self.oldest + 1) % _SLOTS
