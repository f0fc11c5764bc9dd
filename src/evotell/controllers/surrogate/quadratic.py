"""A quadratic model of the objective, fitted by least squares."""

import math
from functools import lru_cache

import numpy as np

from evotell.core.arrays import Floats, Ints
from evotell.core.state import state

_SPARE = 1.1  # points needed for each coefficient
_MAX_TERMS = 500
_TINY = 1e-300


@lru_cache(maxsize=16)
def _pairs(n: int, count: int) -> tuple[Ints, Ints]:
    """The first products of 1 and the variables: constant and linear, squares, then the rest."""
    variables = np.arange(1, n + 1)
    first, second = np.triu_indices(n if count > 2 * n + 1 else 0, 1)
    left = np.concatenate([np.zeros(n + 1, np.int64), variables, first + 1])
    right = np.concatenate([[0], variables, variables, second + 1])
    return left[:count], right[:count]


def terms(n: int, points: float) -> int:
    """How many coefficients so many points can settle: a plane, squares too, or all products."""
    counts = (n + 1, 2 * n + 1, (n + 1) * (n + 2) // 2)
    return max((count for count in counts if count <= min(points / _SPARE, _MAX_TERMS)), default=0)


@state
class Quadratic:
    """uᵀ Q u, where u is 1 followed by a point's coordinates in the frame of the data."""

    centre: Floats
    frame: Floats
    form: Floats  # Q

    @staticmethod
    def fit(rows: Floats, values: Floats) -> Quadratic | None:
        """The model of the better half of some points, which come the best first.

        There is none if they are too few, or their values too large.
        """
        n = rows.shape[1]
        count = terms(n, len(rows))
        if count < 2:
            return None
        used = max(len(rows) // 2, math.ceil(_SPARE * count))
        rows, values = rows[:used], values[:used]
        offsets = rows - rows[0]
        try:
            frame = _whitening(offsets, turn=count != 2 * n + 1)
            u = np.ones((n + 1, len(rows)))
            u[1:] = offsets.dot(frame).T
            left, right = _pairs(n, count)
            features = u[left] * u[right]
            gram = features.dot(features.T)
            gram.flat[:: count + 1] += 1e-12 * len(rows)
            coefficients = np.linalg.solve(gram, features.dot(values - values[0]))
        except np.linalg.LinAlgError:
            return None
        form = np.zeros((n + 1, n + 1))
        form[left, right] = coefficients / 2
        return Quadratic(rows[0], frame, form + form.T) if abs(form.sum()) < 1e200 else None

    def __call__(self, rows: Floats) -> Floats:
        """Its values, up to a constant."""
        u = (rows - self.centre).dot(self.frame)
        values: Floats = np.vecdot(u.dot(self.form[1:, 1:]) + 2 * self.form[0, 1:], u)
        return values

    def bowl(self) -> tuple[Floats, Floats] | None:
        """Its lowest point, if it has one, and its inverse Hessian up to a factor."""
        try:
            root = np.linalg.inv(self.frame.dot(np.linalg.cholesky(self.form[1:, 1:])))
        except np.linalg.LinAlgError:
            return None
        return self.centre - root.dot(self.frame).dot(self.form[0, 1:]).dot(root), root.T.dot(root)


def _whitening(offsets: Floats, *, turn: bool) -> Floats:
    """A frame in which the normal equations are well conditioned."""
    scatter = offsets.T.dot(offsets) / len(offsets)
    if not turn:  # a model without products must keep to the axes
        return np.diag(1 / np.sqrt(scatter.diagonal() + _TINY))
    scatter.flat[:: len(scatter) + 1] = scatter.diagonal() * (1 + 1e-14) + _TINY
    return np.asarray(np.linalg.inv(np.linalg.cholesky(scatter)).T, np.float64)
