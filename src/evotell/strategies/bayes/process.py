"""Regression by a Gaussian process of mean zero, with Matérn's kernel of order 5/2.

The equations are those of C. Rasmussen and C. Williams, "Gaussian Processes for Machine Learning"
(2006). The amplitude is always that of greatest likelihood, so it is no setting of the kernel.
"""

import math

import attrs
import numpy as np
lazy from scipy.linalg.lapack import dpotrf, dtrtri
lazy from scipy.optimize import fmin_l_bfgs_b

from evotell.core.arrays import Floats, Rows
from evotell.core.state import state
from evotell.spaces.cube import Cube
from evotell.strategies.shared.arithmetic import squared_distances

_LENGTH, _NOISE = 0.4, 1e-6  # the priors' medians; the first is a share of the cube's diagonal
_LENGTH_DOUBT, _NOISE_DOUBT = 0.85, 4.0  # their logarithms' deviations
_LENGTH_LOGS, _NOISE_LOGS = (-7.0, 5.0), (-21.0, 0.0)
_FIT_STEPS = 7  # enough, since each fit starts from the last


@state
class Kernel:
    """How alike the values at two points are expected to be."""

    domain: Cube
    logs: Floats
    """The logarithms of each axis's length scale and, last, of the noise."""

    @staticmethod
    def usual(domain: Cube) -> Kernel:
        """The likeliest kernel before any value has been seen."""
        lengths = np.full(domain.width, _LENGTH * math.sqrt(domain.width))
        return Kernel(domain, np.log(np.append(lengths, _NOISE)))

    @property
    def lengths(self) -> Floats:
        """The length scale of each axis."""
        return np.exp(self.logs[:-1])

    @property
    def noise(self) -> float:
        """The variance of what it leaves unexplained, as a share of the process's."""
        return math.exp(self.logs[-1])

    def gaps(self, first: Rows, second: Rows) -> Floats:
        """The squared distances between two sets of points, in length scales."""
        unordered, scales = self.domain.unordered, 1 / self.lengths
        # Measured from one of them, near points lose no digits in the difference of squares.
        a, b = ((rows - second[0]) * (scales * ~unordered) for rows in (first, second))
        gaps = squared_distances(a, b)
        for axis in unordered.nonzero()[0]:
            gaps += (first[:, axis, None] != second[:, axis]) * scales[axis] ** 2
        return gaps

    def fitted(self, rows: Rows, values: Floats) -> Kernel:
        """A kernel that is more probable, given some values."""
        differences = (rows[:, None] - rows).reshape(-1, self.domain.width)
        squares = np.where(self.domain.unordered, differences != 0, differences**2)
        usual = Kernel.usual(self.domain).logs

        def loss(logs: Floats) -> tuple[float, Floats]:
            misfit, slopes = Kernel(self.domain, logs).misfit(squares, values)
            pull = _pull_of_prior(logs - usual)
            return misfit + float(pull @ (logs - usual)) / 2, slopes + pull

        bounds = [_LENGTH_LOGS] * self.domain.width + [_NOISE_LOGS]
        logs, _, _ = fmin_l_bfgs_b(loss, self.logs, bounds=bounds, maxfun=_FIT_STEPS, factr=1e12)
        return Kernel(self.domain, logs)

    def misfit(self, squares: Floats, values: Floats) -> tuple[float, Floats]:
        """Minus the log likelihood (5.8), up to a constant, and its slopes by `logs` (5.9).

        `squares` has a row for each pair of points: their squared differences on each axis.
        """
        weights, count = self.lengths**-2, len(values)
        gaps = (squares @ weights).reshape(count, count)
        whitener = _whitener(_matern(gaps), self.noise)
        alpha = whitener @ values @ whitener
        variance = float(alpha @ values) / count
        surprise = whitener.T @ whitener - np.outer(alpha, alpha / variance)
        r = np.sqrt(5 * gaps)
        slopes = (surprise * (1 + r) * np.exp(-r)).ravel() @ squares * weights * 5 / 3
        misfit = count / 2 * math.log(variance) - np.log(whitener.diagonal()).sum()
        return misfit, np.append(slopes, surprise.trace() * self.noise) / 2


@attrs.frozen(eq=False)
class Process:
    """What is believed of a function, given its values at some points."""

    kernel: Kernel
    rows: Rows
    whitener: Floats
    """The inverse of the Cholesky factor of the points' correlations."""
    whitened: Floats
    amplitude: float

    @staticmethod
    def given(kernel: Kernel, rows: Rows, values: Floats) -> Process:
        """The posterior. Rows beyond the values are taken to turn out as it expects."""
        whitener, count = whitener_at(kernel, rows), len(values)
        whitened = np.zeros(len(rows))
        whitened[:count] = whitener[:count, :count] @ values
        return Process(kernel, rows, whitener, whitened, math.sqrt(whitened @ whitened / count))

    def predict(self, rows: Rows) -> tuple[Floats, Floats]:
        """The means (2.25) and deviations (2.26) at some points."""
        v = _matern(self.kernel.gaps(rows, self.rows)) @ self.whitener.T
        return v @ self.whitened, self.amplitude * np.sqrt(np.maximum(1 - np.vecdot(v, v), 1e-14))


def whitener_at(kernel: Kernel, rows: Rows) -> Floats:
    """The matrix that makes the values at some points independent."""
    return _whitener(_matern(kernel.gaps(rows, rows)), kernel.noise)


def _matern(gaps: Floats) -> Floats:
    r = np.sqrt(5 * gaps)
    correlations: Floats = (1 + r + 5 / 3 * gaps) * np.exp(-r)  # (4.17)
    return correlations


def _whitener(correlations: Floats, noise: float) -> Floats:
    factor, fault = dpotrf(correlations + noise * np.eye(len(correlations)), lower=True)
    if fault:  # rounding outweighs the noise
        return _whitener(correlations, 100 * noise)
    inverse: Floats = dtrtri(factor, lower=True)[0]
    return inverse


def _pull_of_prior(offsets: Floats) -> Floats:
    """The slopes of minus the log prior, in which the lengths scatter about a common one."""
    lengths, common = offsets[:-1], offsets[:-1].mean()
    pulls = (lengths - common + common / len(lengths)) / _LENGTH_DOUBT**2
    return np.append(pulls, offsets[-1] / _NOISE_DOUBT**2)
