"""Values made fit for a Gaussian process, whatever their scale and however long their tail."""

import numpy as np

from evotell.core.arrays import Floats

_GOOD = 0.2  # a share of the distinct values
_WORST = 1e3  # times the good values' range; any value beyond is just bad
_BENDS = np.linspace(0, 1, 8)[:, None]


def warped(values: Floats, whitener: Floats) -> Floats:
    """The values from -1 to 0, on the likeliest of some scales from logarithmic to linear.

    The worst is at the mean of the process, which so expects little where it has not looked.
    """
    rises = values / 2 - values.min() / 2  # halves, so that no difference overflows
    levels = np.unique(rises)
    if len(levels) == 1:
        return np.full(len(values), -1.0)
    with np.errstate(over="ignore"):
        rises = np.minimum(rises / levels[max(1, int(_GOOD * len(levels)))], _WORST)
    knees = (10 * rises.max()) ** _BENDS
    tops = np.log1p(rises.max() / knees)
    scales = np.log1p(rises / knees) / tops - 1
    whitened = scales @ whitener.T
    # A scale that squeezes the values would seem likelier, but for the Jacobian.
    jacobians = -np.log((rises + knees) * tops).mean(axis=1)
    likeliest: Floats = scales[(jacobians - np.log(np.vecdot(whitened, whitened)) / 2).argmax()]
    return likeliest
