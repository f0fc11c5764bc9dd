"""Quadratic models of many outputs at once, from scattered points.

Each has the least curvature that fits (M. J. D. Powell, 2004), but a point's error is taken to grow
with the cube of its distance. So far points need not be replaced: they count for less.
"""

from typing import NamedTuple

import numpy as np
lazy from scipy.linalg import lapack

from evotell.core.arrays import Floats

_BEND = 1.0  # the third derivative over the second, on the unit cube
_FAR = 20  # radii; from there on a point says little of the curvature, however small the radius


class Quadratics(NamedTuple):
    """After a move s, the outputs are values + s·slopes + Σ weights[k] (s·directions[k])²."""

    values: Floats
    slopes: Floats
    weights: Floats
    directions: Floats

    def __call__(self, move: Floats) -> Floats:
        """The outputs after a move."""
        squares = np.square(self.directions.dot(move))
        outputs: Floats = self.values + move.dot(self.slopes) + squares.dot(self.weights)
        return outputs

    def jacobian(self, move: Floats) -> Floats:
        """Their slopes there, a row for each."""
        turned = self.directions.T * (2 * self.directions.dot(move))
        jacobian: Floats = (self.slopes + turned.dot(self.weights)).T
        return jacobian

    def hessian(self, factors: Floats) -> Floats:
        """The curvature of a weighted sum of them."""
        hessian: Floats = (self.directions.T * (2 * self.weights.dot(factors))).dot(self.directions)
        return hessian


class Design:
    """What the places of some points decide, whatever the outputs there.

    Args:
        moves: From the centre to each point.
        radius: How far the models are to be trusted.
        scales: How much a move along each axis counts for.
        doubts: A factor on each point's error.
    """

    def __init__(
        self, moves: Floats, radius: float, scales: Floats, doubts: Floats | float = 1.0
    ) -> None:
        self._scales, moves, width = scales, moves * scales, len(scales)
        # Each equation is divided by its squared length, so that all scales are alike to floats.
        self._lengths = np.linalg.norm(moves, axis=1, keepdims=True)
        self._directions = moves / self._lengths
        errors = doubts * self._lengths[:, 0] * (_BEND + 1 / (_FAR * radius))
        kernel = np.square(self._directions @ self._directions.T) + np.diag(errors**2 + 1e-10)
        root = np.linalg.cholesky(kernel)
        self._whiten = lapack.dtrtri(root, lower=1)[0] if len(moves) else root
        self._linear = self._whiten @ (self._directions / self._lengths)
        with_prior = np.concatenate([self._linear, 1e-4 * np.eye(width)])
        left, strengths, axes = np.linalg.svd(with_prior, full_matrices=False)
        self._inverse = (axes.T / strengths) @ left[:-width].T
        self.blind: Floats = axes[-1]
        """The direction in which the slope is least certain."""
        self.blur: float = 1 / strengths.item(-1)
        """The slope's error there is that of a difference over this length."""

    def fit(self, outputs: Floats) -> Quadratics:
        """The models of outputs that have a row for the centre, and then one for each point."""
        changes = self._whiten @ ((outputs[1:] - outputs[0]) / np.square(self._lengths))
        slopes = self._inverse @ changes
        weights = self._whiten.T @ (changes - self._linear @ slopes)
        scales = self._scales
        return Quadratics(outputs[0], slopes * scales[:, None], weights, self._directions * scales)
