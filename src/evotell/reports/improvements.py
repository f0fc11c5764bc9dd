"""The evaluations at which a run got better."""

from collections.abc import Mapping

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.space import Column

type Steps = tuple[tuple[int, float], ...]
"""Evaluations, each with the best that had been found by then."""


def improvements_of(history: Mapping[str, Column], maximize: bool) -> Steps:
    """The feasible improvements in a history."""
    feasible = np.asarray(history["violation"]) == 0
    return records(history, np.where(feasible, np.asarray(history["value"]), np.nan), maximize)


def records(history: Mapping[str, Column], values: Floats, maximize: bool) -> Steps:
    """Those of some values, one for each row of a history, that beat all before them."""
    costs = -values if maximize else values
    better = costs < np.fmin.accumulate(np.append(np.inf, costs[:-1]))
    times = np.asarray(history["evaluation"])
    return tuple(zip(times[better].tolist(), values[better].tolist(), strict=True))
