"""The covariance C of CMA-ES with a root A, C = A Aᵀ, that is refreshed only now and then.

The root is Cholesky's, which serves as well as the symmetric one (Krause, Arbonès and Igel, 2016)
at a tenth of the cost.
"""

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.state import state


def _cholesky(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.cholesky(matrix), np.float64)


@state
class Full:
    """Variances and correlations."""

    matrix: Floats
    root: Floats

    @staticmethod
    def of(shape: Floats) -> Full:
        """Start from a matrix that may be barely positive definite."""
        matrix = shape + 1e-12 * np.diag(shape.diagonal())
        return Full(matrix, _cholesky(matrix))

    def colour(self, normals: Floats) -> Floats:
        """Turn rows from N(0, I) into rows from N(0, C)."""
        steps: Floats = normals @ self.root.T
        return steps

    def whiten(self, steps: Floats) -> Floats:
        """The inverse of `colour`."""
        return np.asarray(np.linalg.solve(self.root, steps.T).T, np.float64)

    def learn(self, decay: float, weights: Floats, steps: Floats) -> None:
        """Fade the matrix, and add the weighted outer products of some rows."""
        self.matrix *= decay
        self.matrix += (steps.T * weights).dot(steps)

    def variances(self) -> Floats:
        """The diagonal."""
        return self.matrix.diagonal()

    def stretch(self, factors: Floats) -> None:
        """Scale the axes."""
        self.matrix *= factors[:, None] * factors
        self.root *= factors[:, None]

    def refresh(self) -> bool:
        """Renew the root, and say whether the precision of floats still allowed that."""
        try:
            self.root = _cholesky(self.matrix)
        except np.linalg.LinAlgError:
            return False
        return True

    def shape(self) -> Floats | None:
        """The matrix that is sampled from."""
        matrix: Floats = self.root @ self.root.T
        return matrix


@state
class Diagonal:
    """Variances alone, in O(n) time and memory. It has the methods of `Full`."""

    diagonal: Floats
    root: Floats

    def colour(self, normals: Floats) -> Floats:
        """Turn rows from N(0, I) into rows from N(0, C)."""
        return normals * self.root

    def whiten(self, steps: Floats) -> Floats:
        """The inverse of `colour`."""
        return steps / self.root

    def learn(self, decay: float, weights: Floats, steps: Floats) -> None:
        """Fade the variances, and add the weighted squares of some rows, which it overwrites."""
        self.diagonal = decay * self.diagonal + weights.dot(np.square(steps, out=steps))

    def variances(self) -> Floats:
        """The diagonal."""
        return self.diagonal

    def stretch(self, factors: Floats) -> None:
        """Scale the axes."""
        self.diagonal *= factors**2
        self.root *= factors

    def refresh(self) -> bool:
        """Renew the root, and say whether the precision of floats still allowed that."""
        if not self.diagonal.min() > 0:
            return False
        self.root = np.sqrt(self.diagonal)
        return True

    def shape(self) -> Floats | None:
        """Nothing, since a matrix would be too large."""
        return None
