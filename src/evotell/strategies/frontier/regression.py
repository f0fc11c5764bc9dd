"""Kernel regression of many outputs at once, each by the kernel that predicts it best.

A kernel's one factorization serves every output, and gives the errors of leaving each point out.
So choosing among a few fixed kernels takes the place of fitting one for each output.
"""

import math

import attrs
import numpy as np
lazy from scipy.linalg.lapack import dpotrf, dtrtri
lazy from scipy.spatial.distance import cdist

from evotell.core.arrays import Floats, Mask

_KERNELS = np.array(
    [  # linear, squares, products, Matérn, Laplace, noise
        [1.0, 0.0, 1.0, 1e-3, 0.0, 1e-9],  # any quadratic
        [1.0, 1.0, 0.0, 1e-3, 0.0, 1e-9],  # a quadratic along the axes
        [0.1, 0.0, 0.0, 1.0, 0.0, 1e-9],  # any smooth function
        [1.0, 0.3, 0.0, 0.02, 3.0, 1e-9],  # a sum of a curve for each axis, with kinks
        [1.0, 0.1, 0.1, 0.0, 0.0, 0.03],  # the trend of a rough function
    ]
)
_KNEE = 0.3  # where the logarithm bends, as a share of the median rise
_LARGEST_LOG = 50


@attrs.frozen(eq=False)
class Regression:
    """Outputs as functions of offsets from a centre, which are about 1 long."""

    offsets: Floats
    weights: Floats
    """For each term of the kernels, each point and each output."""
    means: Floats
    logged: Mask
    """Which outputs are modelled by their logarithms."""
    lows: Floats
    knees: Floats
    errors: Floats
    """How far each output's predictions are usually off, near the centre."""

    @staticmethod
    def fit(offsets: Floats, outputs: Floats) -> Regression:
        """The regression of finite outputs, a column each."""
        lows, count = outputs.min(axis=0), outputs.shape[1]
        rises = outputs - lows
        knees = _KNEE * np.median(rises, axis=0) + 1e-9 * rises.max(axis=0) + 1e-100
        rises /= knees
        targets = np.hstack([rises, np.log1p(rises)])
        means, terms = targets.mean(axis=0), _terms(offsets, offsets)
        solved = [_solve(terms, kernel, targets - means) for kernel in _KERNELS]
        weights, misses = map(np.array, zip(*solved, strict=True))

        guesses = (targets - misses).reshape(len(_KERNELS), -1, 2, count)
        guesses[:, :, 1] = np.expm1(np.minimum(guesses[:, :, 1], _LARGEST_LOG))
        squares = np.vecdot(offsets, offsets)
        nearness = 1 / (squares + np.sort(squares)[:4].max() + 1e-9)
        errors = np.average(np.abs(guesses - rises[:, None]), 1, nearness).reshape(-1, count)
        kernels, logged = np.divmod(errors.argmin(axis=0), 2)
        columns = np.arange(count) + count * logged
        chosen = _KERNELS[kernels, :-1].T[:, None] * weights[kernels, :, columns].T
        usual = errors.min(axis=0) * knees
        return Regression(offsets, chosen, means[columns], logged == 1, lows, knees, usual)

    def __call__(self, offsets: Floats) -> Floats:
        """The outputs that are expected at some offsets."""
        pairs = zip(_terms(offsets, self.offsets), self.weights, strict=True)
        targets = self.means + sum(term @ weights for term, weights in pairs)
        rises = np.where(self.logged, np.expm1(np.minimum(targets, _LARGEST_LOG)), targets)
        outputs: Floats = self.lows + self.knees * rises
        return outputs


def _terms(first: Floats, second: Floats) -> tuple[Floats, ...]:
    """What the kernels are made of, between two sets of offsets."""
    dots, width = first @ second.T, first.shape[1]
    gaps = np.vecdot(first, first)[:, None] + np.vecdot(second, second) - 2 * dots
    r = 1.2 * np.sqrt(np.abs(gaps))
    laplace = np.exp(cdist(first, second, "cityblock") * (-0.1 / math.sqrt(width)))
    squares = (width * first**2) @ (second**2).T
    return 1 + dots, squares, dots * dots, (1 + r + r * r / 3) * np.exp(-r), laplace


def _solve(terms: tuple[Floats, ...], kernel: Floats, targets: Floats) -> tuple[Floats, Floats]:
    """The points' weights, and by how much each target is missed when its point is left out."""
    gram = np.zeros_like(terms[0])
    for share, term in zip(kernel[:-1], terms, strict=True):
        if share:
            gram += share * term
    gram.flat[:: len(gram) + 1] += kernel[-1] * (1 + gram.diagonal())
    factor, fault = dpotrf(gram, lower=True)
    if fault:  # rounding outweighs the noise
        return np.zeros_like(targets), targets
    whitener = dtrtri(factor, lower=True)[0]
    weights = whitener.T @ (whitener @ targets)
    return weights, weights / np.vecdot(whitener, whitener, axis=0)[:, None]
