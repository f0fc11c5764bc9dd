"""The problems by name. Those of CEC 2011 (Das and Suganthan) load only beside minionpy."""

from functools import cache

import numpy as np

from benchmarks.real.simulators import SIMULATORS

CEC_2011 = {
    "sound waves": 1,
    "atomic cluster": 2,
    "silicon": 5,
    "radar code": 7,
    "dispatch, 6 units": 13,
    "dispatch, 13 units": 14,
    "hydrothermal schedule": 18,
    "Cassini's flight": 22,
}
"""Their numbers in minionpy."""


@cache
def _load(name):
    if name in SIMULATORS:
        return SIMULATORS[name]
    import minionpy

    problem = minionpy.CEC2011Functions(CEC_2011[name])
    return lambda x: problem([x.tolist()])[0], problem.lb, problem.ub


def bounds(name):
    return np.array(_load(name)[1:], float)


def values(name, points):
    """That of each point, and a huge one where there is none."""
    f = _load(name)[0]
    return np.nan_to_num([f(x) for x in np.clip(points, *bounds(name))], nan=1e300, posinf=1e300)
