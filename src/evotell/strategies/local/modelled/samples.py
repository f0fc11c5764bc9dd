"""The evaluations that a model is fitted to."""

import numpy as np

from evotell.core.arrays import Floats, Mask
from evotell.core.details import Details
from evotell.core.ordering import Scores
from evotell.core.state import state


@state
class Samples:
    """Points, and a row of numbers for each. The first is the centre."""

    points: Floats
    goals: Floats
    """The residuals or else the value. They are NaN where constraints spared the evaluation."""
    constraints: Floats
    squares: bool
    """Whether the goals are residuals."""

    @staticmethod
    def of(points: Floats, scores: Scores, details: Details) -> Samples:
        """Some results. A violation that is not of any one constraint makes a failure."""
        squares = details.residuals.size > 0
        goals = details.residuals if squares else scores.values[:, None]
        explained = (scores.violations == 0) | (details.constraints > 0).any(axis=1)
        sound = explained & ~scores.failed
        goals = np.where((sound & np.isfinite(scores.values))[:, None], goals, np.nan)
        constraints = np.where(sound[:, None], details.constraints, np.nan)
        return Samples(points, goals, constraints, squares)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, which: Mask | slice | list[int]) -> Samples:
        return Samples(self.points[which], self.goals[which], self.constraints[which], self.squares)

    def __add__(self, later: Samples) -> Samples:
        return Samples(
            np.concatenate([self.points, later.points]),
            np.concatenate([self.goals, later.goals]),
            np.concatenate([self.constraints, later.constraints]),
            self.squares,
        )

    def whole(self) -> Mask:
        """Which have every number."""
        whole: Mask = np.isfinite(self.goals).all(axis=1)
        whole &= np.isfinite(self.constraints).all(axis=1)
        return whole

    def values(self) -> Floats:
        """The objective at each."""
        values: Floats = np.vecdot(self.goals, self.goals) if self.squares else self.goals[:, 0]
        return values

    def informative(self) -> Mask:
        """Which have every number, or show how a constraint is broken."""
        broken = (self.constraints > 0).any(axis=1) & ~np.isinf(self.constraints).any(axis=1)
        informative: Mask = self.whole() | broken
        return informative

    def around(self, centre: int) -> Samples:
        """One of them first, and then the nearest others: a few more than a quadratic needs."""
        width = self.points.shape[1]
        most = min((width + 1) * (width + 2) // 2 + width, max(80, 3 * width))
        distances = np.linalg.norm(self.points - self.points[centre], axis=1)
        order = distances.argsort(kind="stable")
        order = order[distances[order] > 0]
        whole = self.whole()[order]
        return self[[centre, *order[whole][:most].tolist(), *order[~whole][: most // 2].tolist()]]
