"""The means of repeated evaluations."""

import math

import numpy as np

from evotell.core.arrays import Floats, Ints
from evotell.core.ordering import Population, Scores
from evotell.core.state import state


@state
class Means(Population):
    """Points with their mean scores. Failures are left out, so a point fails only if all did."""

    counts: Ints
    """How many evaluations of each succeeded."""
    squares: Floats
    """The sum of the squared deviations of each one's values. Infinite if a value is."""

    @staticmethod
    @np.errstate(all="ignore")
    def of(told: Population, repeats: Ints) -> Means:
        """Sum up results in which each point comes as many times in a row as `repeats` says."""
        starts, scores = repeats.cumsum() - repeats, told.scores
        valid, feasible = ~scores.failed, not scores.violations.any()
        counts = repeats if feasible else np.add.reduceat(valid, starts)

        def mean(numbers: Floats) -> Floats:
            # Measured from the least, equal numbers have exactly themselves as their mean.
            least = np.minimum.reduceat(numbers, starts)
            base = least.repeat(repeats)
            excess = np.where(valid & (numbers > base), numbers - base, 0)
            means: Floats = least + np.add.reduceat(excess, starts) / counts
            return means

        values = mean(scores.values)
        deviations = np.where(valid, scores.values - values.repeat(repeats), 0)
        squares = np.where(np.isinf(values), np.inf, np.add.reduceat(deviations**2, starts))
        if feasible:
            scores = Scores.of(values)
        else:
            scores = Scores.of(np.where(counts, values, np.nan), mean(scores.violations))
        return Means(told.rows[starts], scores, counts, squares)


@np.errstate(over="ignore")
def deviation(counts: Ints, squares: Floats) -> float:
    """The standard deviation of one evaluation, pooled over points. Infinite if none shows it."""
    shown = (counts > 1) & (squares < np.inf)
    if not shown.any():
        return math.inf
    return math.sqrt(squares[shown].sum() / (counts[shown] - 1).sum())


@np.errstate(all="ignore")
def without_luck(told: Population, points: int) -> Population:
    """Results in which every point had the same seeds, less what each seed did to all alike."""
    values = told.scores.values.reshape(points, -1)
    whole = np.isfinite(values).all(axis=1)
    if np.count_nonzero(whole) < 2:
        return told
    luck = np.median(values[whole] - values[whole].mean(axis=1, keepdims=True), axis=0)
    scores = Scores.join(told.scores)
    scores.values[:] -= np.tile(np.nan_to_num(luck - luck.mean(), posinf=0, neginf=0), points)
    return Population(told.rows, scores)
