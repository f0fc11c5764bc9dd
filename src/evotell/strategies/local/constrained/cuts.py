"""Planes that fence in the feasible region (after J. E. Kelley, 1960)."""

import math

import numpy as np

from evotell.core.arrays import Floats, Ints, Mask
from evotell.core.state import state

_KEPT = 4  # cuts for each variable


@state
class Cuts:
    """Where the violation reaches 0, if followed in a straight line from some infeasible points.

    The cuts of a convex constraint exclude no feasible point. Others may, until they are refuted.
    Each array has a row for each cut, and the one that has gone unchecked for longest comes first.
    """

    anchors: Floats
    """The infeasible points."""
    normals: Floats
    """They have the length 1, and point outwards."""
    depths: Floats
    """Each anchor's distance from its plane."""
    steepness: Floats
    """The violation for each unit of distance."""

    @staticmethod
    def none(width: int) -> Cuts:
        """No cuts yet."""
        return Cuts(np.zeros((0, width)), np.zeros((0, width)), np.zeros(0), np.zeros(0))

    def __len__(self) -> int:
        return len(self.depths)

    def __getitem__(self, which: Ints | Mask | slice) -> Cuts:
        return Cuts(
            self.anchors[which], self.normals[which], self.depths[which], self.steepness[which]
        )

    def room(self, point: Floats) -> Floats:
        """How far a point is inside each plane."""
        room: Floats = np.vecdot(self.anchors - point, self.normals) - self.depths
        return room

    def excluding(self, point: Floats, violation: float, slopes: Floats) -> Cuts:
        """With a last cut, which an infeasible point's violation and its slopes give."""
        steepness = math.hypot(*slopes)
        return Cuts(
            np.vstack([self.anchors, point]),
            np.vstack([self.normals, slopes / steepness]),
            np.append(self.depths, violation / steepness),
            np.append(self.steepness, steepness),
        )[-_KEPT * len(point) :]

    def true_of(self, point: Floats, violation: float, tolerance: float) -> Cuts:
        """Without those by which a point would have a greater violation than it has."""
        return self[self.room(point) + violation / self.steepness >= -tolerance]
