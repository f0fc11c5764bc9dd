"""A quadratic model of the objective, fitted by weighted least squares."""

from functools import lru_cache

import numpy as np

from evotell.core.arrays import Floats, Ints
from evotell.core.state import state

_SPARE = 1.1  # points needed for each coefficient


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
    return max((count for count in counts if _SPARE * count <= points), default=0)


@state
class Quadratic:
    """uᵀ Q u, where u is 1 followed by a point's coordinates in the frame of the data."""

    centre: Floats
    frame: Floats
    form: Floats  # Q

    @staticmethod
    def fit(rows: Floats, values: Floats, weights: Floats) -> "Quadratic | None":
        """The model of some points, unless they are too few or lie in a plane."""
        n = rows.shape[1]
        count = terms(n, len(rows))
        if not count:
            return None
        centre = rows[0]
        offsets = rows - centre
        try:
            # In whitened coordinates the normal equations are well conditioned.
            scatter = offsets.T.dot(offsets) / len(rows)
            if count == 2 * n + 1 and n > 1:
                frame = np.diag(1 / np.sqrt(scatter.diagonal() + 1e-300))
            else:
                scatter.flat[:: n + 1] *= 1 + 1e-14
                scatter.flat[:: n + 1] += 1e-300
                frame = np.linalg.inv(np.linalg.cholesky(scatter)).T
            u = np.ones((n + 1, len(rows)))
            u[1:] = offsets.dot(frame).T
            left, right = _pairs(n, count)
            features = (u * weights)[left] * u[right]
            gram = features.dot(features.T)
            gram.flat[:: count + 1] += 1e-12 * gram[0, 0]
            coefficients = np.linalg.solve(gram, features.dot((values - values[0]) * weights))
        except np.linalg.LinAlgError:
            return None
        form = np.zeros((n + 1, n + 1))
        form[left, right] = coefficients / 2
        return Quadratic(centre, frame, form + form.T)

    def __call__(self, rows: Floats) -> Floats:
        """Its values, up to a constant."""
        u = (rows - self.centre).dot(self.frame)
        return np.vecdot(u.dot(self.form[1:, 1:]) + 2 * self.form[0, 1:], u)

    def minimum(self) -> Floats | None:
        """Its lowest point, if it has one."""
        try:
            np.linalg.cholesky(self.form[1:, 1:])
            return self.centre - np.linalg.solve(self.form[1:, 1:].dot(self.frame.T), self.form[0, 1:])
        except np.linalg.LinAlgError:
            return None
