"""BFGS as a set of conjugate directions (after I. D. Coope, 1987).

The directions are scaled to unit curvature, so one length of difference suits them all and the
precision does not suffer from ill conditioning. Slopes and steps are in units of the directions.
"""

import math

import numpy as np

from evotell.core.arrays import Floats, Mask, Rows
from evotell.core.state import state


@state
class Directions:
    """What is known of the curvature around a point, and of the slopes there."""

    basis: Floats  # Z, with a row for each direction: the inverse Hessian is ZᵀZ
    held: Mask
    """The variables at a bound. The first directions lead inwards from them, one from each."""
    slopes: Floats  # g
    moved: Floats | None = None  # s
    """The step since the slopes were measured, if it can teach anything."""

    def offsets(self, point: Rows, radius: float, *, twice: bool) -> Floats:
        """How far to look in each direction so as to stay in the cube: a row, or two."""
        reach = np.abs(self.basis).max(axis=1)
        radii = np.minimum(np.maximum(radius, 1e-13 / reach), 0.25 / reach)
        moves = radii[:, None] * self.basis
        ahead = (np.abs(point + moves - 0.5) <= 0.5).all(axis=1)
        first: Floats = np.where(ahead, radii, -radii)
        if not twice:
            return first[None]
        behind = (np.abs(point - moves - 0.5) <= 0.5).all(axis=1)
        return np.array([first, np.where(ahead & behind, -first, 2 * first)])

    def rescale(self, offsets: Floats, changes: Floats) -> None:
        """Take slopes and curvatures from two differences in each direction, not all zero."""
        secants = changes / offsets
        curvatures = 2 * (secants[0] - secants[1]) / (offsets[0] - offsets[1])
        slopes = secants[0] - curvatures * offsets[0] / 2
        # Where it is straight or concave, the step is to cross the whole range.
        curvatures = np.maximum(np.abs(curvatures), np.abs(slopes) * np.abs(self.basis).max(axis=1))
        factors = 1 / np.sqrt(np.where(curvatures, curvatures, curvatures.max()))
        self.basis = self.basis * factors[:, None]
        self.slopes = slopes * factors

    def update(self, offsets: Floats, changes: Floats) -> None:
        """Take slopes from one difference in each direction, and learn from how they changed."""
        slopes = changes / offsets - offsets / 2
        step, change = self.moved, slopes - self.slopes  # s, y
        if step is not None and (curvature := step.dot(change)) > 0:
            if (flatness := step.dot(step) / curvature) > 1:  # self-scaling (Al-Baali, 1998)
                factor = math.sqrt(flatness)
                self.basis = self.basis * factor
                slopes, step, change = slopes * factor, step / factor, change * factor
            turn = step / np.sqrt(curvature * step.dot(step)) - change / curvature
            self.basis = self.basis + turn[:, None] * step.dot(self.basis)
            slopes = slopes + turn * step.dot(slopes)
        self.slopes = slopes

    def newton_step(self) -> Floats:
        """The step to the model's lowest point, which pushes no variable through its bound."""
        step = -self.slopes
        inwards = step[: np.count_nonzero(self.held)]
        np.maximum(inwards, 0, out=inwards)
        return step

    def hold(self, point: Rows) -> None:
        """Turn the directions so that only one moves each variable that is at a bound."""
        held = (point == 0) | (point == 1)
        if np.array_equal(held, self.held):
            return
        axes = np.flatnonzero(held)
        scales = np.linalg.norm(self.basis[:, axes], axis=0)
        self.basis = np.linalg.qr(self.basis[:, axes], "complete").Q.T @ self.basis
        self.basis[: len(axes)] = self.basis[:, axes] = 0
        self.basis[np.arange(len(axes)), axes] = np.where(point[axes], -scales, scales)
        self.held, self.moved = held, None
