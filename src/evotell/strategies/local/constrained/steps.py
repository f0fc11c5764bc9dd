"""The best step within some planes and the unit cube: two small quadratic programs."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import nnls

from evotell.core.arrays import Floats, Mask
from evotell.core.state import state

_OUT_OF_REACH = 1e5  # times the distance to the farthest plane that must be crossed


class Step(NamedTuple):
    """A step, and the planes that hold it back."""

    move: Floats
    blocked: Mask


def shortest(point: Floats, normals: Floats, room: Floats) -> Step | None:
    """The shortest step that goes at most `room` along each normal, if there is one."""
    return _nearest(np.zeros(len(point)), np.eye(len(point)), point, normals, room)


@state
class Bowl:
    """A quadratic model of the objective, in units of its first slope.

    It knows the objective's own curvature, by BFGS. Its stiffness stands in for the constraints'.
    """

    unit: float
    slopes: Floats  # g
    curvature: Floats  # H
    stiffness: float
    """Added to the curvature in every direction."""

    @staticmethod
    def of(slopes: Floats, length: float) -> Bowl:
        """The model whose lowest point is a length downhill."""
        unit = math.hypot(*slopes)
        return Bowl(unit, slopes / unit, np.zeros((len(slopes), len(slopes))), 1 / length)

    def gain(self, move: Floats) -> float:
        """By how much it expects a move to lower the value."""
        return -self.unit * float(move.dot(self.slopes + self.curvature.dot(move) / 2))

    def follow(self, move: Floats, slopes: Floats) -> None:
        """Take in the slopes after a move."""
        change, self.slopes = slopes / self.unit - self.slopes, slopes / self.unit  # y
        expected = self.curvature.dot(move)  # H s
        convex = move.dot(change) > 1e-3 * math.hypot(*move) * math.hypot(*change)
        if (before := move.dot(expected)) > max(0, 1e-12 * move.dot(change)):
            # Where it is straight or concave, most of the curvature along the move is forgotten.
            self.curvature -= (1 if convex else 0.8) * np.outer(expected, expected) / before
        if convex:
            self.curvature += np.outer(change, change) / move.dot(change)

    def lowest(self, point: Floats, normals: Floats, room: Floats) -> Step | None:
        """The step to its lowest point that goes at most `room` along each normal, if any does."""
        if not np.isfinite(self.curvature).all():
            return None
        curvatures, axes = np.linalg.eigh(self.curvature)
        root = axes / np.sqrt(curvatures.clip(0) + self.stiffness)
        return _nearest(-root.dot(self.slopes.dot(root)), root, point, normals, room)


def _nearest(
    wanted: Floats, root: Floats, point: Floats, normals: Floats, room: Floats
) -> Step | None:
    """The allowed step `wanted + root @ z` with the least |z| (Lawson and Hanson, 1974, ch. 23)."""
    walls = np.vstack([normals @ root, root, -root])
    lengths = np.linalg.norm(walls, axis=1)
    gaps = (
        np.concatenate([room - normals.dot(wanted), 1 - point - wanted, point + wanted]) / lengths
    )
    if (scale := -gaps.min()) <= 0:
        return Step(wanted, np.zeros(len(room), np.bool_))
    if not np.isfinite(gaps).all():
        return None
    system = np.column_stack([walls / lengths[:, None], gaps / scale]).T
    near, weights = gaps < _OUT_OF_REACH * scale, np.zeros(len(gaps))
    try:
        weights[near], residual = nnls(system[:, near], -np.eye(len(system))[-1])
    except RuntimeError:  # it cycled
        return None
    if residual < 1 / _OUT_OF_REACH:
        return None
    z = system[:-1].dot(weights) * (-scale / residual**2)
    return Step(wanted + root.dot(z), weights[: len(room)] > 0)
