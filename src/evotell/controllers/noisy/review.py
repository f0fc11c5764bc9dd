"""Choosing among finalists by sequential halving (Z. Karnin, T. Koren and O. Somekh, 2013)."""

import math

import numpy as np

from evotell.controllers.noisy.means import Means, deviation
from evotell.core.arrays import Ints, Rows
from evotell.core.ordering import Scores
from evotell.core.report import Estimate
from evotell.core.state import state

_HEAD_START = 2  # standard errors


@state
class Review:
    """Rounds of new evaluations, each of which drops half of the finalists.

    The last round measures the winner alone. It has no say in the choice, so its mean is unbiased.
    """

    finalists: Rows
    """The first stays unless others clearly beat it."""
    left: int
    """The evaluations that it has yet to ask for."""
    noise: float
    out: bool = False

    def next_round(self) -> tuple[Rows, Ints]:
        """The finalists, and the repeats of each. The last round gets twice another's share."""
        share = self.left // ((len(self.finalists) - 1).bit_length() + 2)
        self.finalists = self.finalists[: max(1, share // 2)]
        entrants = len(self.finalists)
        repeats = self.left if entrants == 1 else share // entrants
        self.left -= repeats * entrants
        self.out = True
        return self.finalists, np.full(entrants, repeats)

    def conclude(self, means: Means) -> Estimate | None:
        """Take in a round. The last gives the estimate."""
        self.out = False
        count = means.counts.item(0)
        root = math.sqrt(max(1, count))
        if len(means) == 1:
            error = deviation(means.counts, means.squares) / root
            return Estimate(means.rows[0], means.scores.at(0), error, count)
        scores = Scores.join(means.scores)
        scores.values[0] -= _HEAD_START * self.noise / root
        self.finalists = self.finalists[np.sort(scores.order()[: (len(means) + 1) // 2])]
        return None
