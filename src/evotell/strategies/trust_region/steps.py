"""The least of a quadratic, slopes·z + curvatures·z² / 2, within a ball and within bounds."""

import math

import numpy as np
lazy from scipy.linalg.lapack import dgesvd, dsyev

from evotell.core.arrays import Floats, Mask
from evotell.strategies.trust_region.model import Ellipsoid

_ITERATIONS = 30


def least_in_ball(slopes: Floats, curvatures: Floats, radius: float = 1) -> Floats:
    """By Newton's method on a shift of the curvatures (J. Moré and D. Sorensen, 1983)."""
    sizes, lowest = np.abs(slopes), curvatures.min()
    tiny = 1e-15 * sizes.max() + 1e-100
    if lowest < 0:
        # A slope of exactly zero would never lead off a saddle.
        sizes, curvatures = sizes - 1e-12 * lowest, curvatures - lowest
    curvatures = curvatures + max(tiny, (sizes / radius - curvatures).max())
    step = sizes / curvatures
    for _ in range(_ITERATIONS):
        length = math.sqrt(step.dot(step))
        if length <= 1.01 * radius:
            break
        curvatures += (length / radius - 1) * length**2 / step.dot(step / curvatures)
        step = sizes / curvatures
    return np.copysign(step, -slopes)


def least_in_cube(
    slopes: Floats, curvatures: Floats, centre: Floats, region: Ellipsoid, held: Mask | None = None
) -> Floats:
    """A low point z of the unit ball, for which centre + z·axes is in the unit cube.

    It heads for the least in the ball, holds each variable that meets a bound, and turns. Others
    may be held from the start.
    """
    goal, axes = least_in_ball(slopes, curvatures), region.axes
    if held is None and np.abs(centre + goal @ axes - 0.5).max() <= 0.5:
        return goal
    pressed: Mask = centre == (region.inverse @ slopes < 0)  # at the bound that is downhill
    held = pressed if held is None else pressed | held
    step = np.zeros(len(centre))
    while not held.all():
        if held.any():
            goal = _least_in_slice(slopes, curvatures, step, axes[:, held])
        move = (goal - step) @ axes
        room = (move > 0) - centre - step @ axes
        shares = np.divide(room, move, out=np.ones(len(move)), where=~held & (move != 0))
        if shares[first := shares.argmin()] >= 1:
            return goal
        step, held[first] = step + max(shares[first], 0) * (goal - step), True
    return step


def _least_in_slice(slopes: Floats, curvatures: Floats, point: Floats, normals: Floats) -> Floats:
    """The least in the unit ball, moving from a point at right angles to some columns."""
    free = dgesvd(normals)[0][:, normals.shape[1] :]
    bends, turn, _ = dsyev((free.T * curvatures) @ free)
    free = free @ turn
    middle = point - free @ (point @ free)
    radius = math.sqrt(max(1 - middle @ middle, 1e-12))
    step = least_in_ball((slopes + curvatures * middle) @ free, bends, radius)
    least: Floats = middle + free @ step
    return least
