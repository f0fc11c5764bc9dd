"""The best step within some cuts and the unit cube."""

import math

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.state import state
from evotell.strategies.local.planes import Region, Step


def shortest(point: Floats, normals: Floats, room: Floats) -> Step | None:
    """The shortest step that goes at most `room` along each normal, if there is one."""
    return Region(-point, 1 - point, normals, room).shortest()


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
        region = Region(-point, 1 - point, normals, room)
        return region.lowest(self.slopes, curvatures.clip(0) + self.stiffness, axes)
