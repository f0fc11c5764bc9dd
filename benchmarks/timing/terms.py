"""What every peer is given alike."""

import numpy as np
import scipy.optimize

from benchmarks.timing.meter import HIGH, LOW

DIAGONAL_ABOVE = 500  # where CMAES changes to a diagonal covariance, so do its peers


def start(dim, seed):
    return np.random.default_rng(seed).uniform(LOW + 1, HIGH - 1, dim)


def bounds(dim):
    return scipy.optimize.Bounds(np.full(dim, LOW), np.full(dim, HIGH))
