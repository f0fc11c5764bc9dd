"""Estimates with their 95% confidence intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.stats import binomtest, t

_TAIL = 0.025
_RESAMPLES = 2000


class Interval(NamedTuple):
    """An estimate, and its 95% confidence interval. A format such as ".3g" applies to all three."""

    estimate: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.estimate:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def proportion(successes: int, runs: int) -> Interval:
    """A share of successes, with Wilson's interval."""
    low, high = binomtest(successes, runs).proportion_ci(1 - 2 * _TAIL, "wilson")
    return Interval(successes / runs, float(low), float(high))


def mean(values: Sequence[float]) -> Interval:
    """A mean, with Student's interval. It is unbounded for one value, or with an infinite one."""
    count = len(values)
    centre = sum(value / count for value in values)
    if count < 2 or not math.isfinite(centre):
        return Interval(centre, -math.inf, math.inf)
    error = math.dist(values, [centre] * count) / math.sqrt(count * (count - 1))
    reach = float(t.isf(_TAIL, count - 1)) * error
    return Interval(centre, centre - reach, centre + reach)


def cost_per_success(costs: Sequence[int], succeeded: Sequence[bool]) -> Interval:
    """The cost of all runs over the number that succeeded, with a bootstrap interval."""
    runs, successes = np.array([costs, succeeded], np.float64), sum(succeeded)
    estimate = sum(costs) / successes if successes else math.inf
    if len(costs) < 2 or not successes:
        return Interval(estimate, 0.0, math.inf)
    generator = np.random.default_rng(0)
    draws = (generator.integers(len(costs), size=len(costs)) for _ in range(_RESAMPLES))
    spent, won = np.transpose([runs.take(draw, axis=1).sum(axis=1) for draw in draws])
    with np.errstate(divide="ignore"):
        low, high = np.quantile(spent / won, [_TAIL, 1 - _TAIL], method="inverted_cdf")
    return Interval(estimate, float(low), float(high))
