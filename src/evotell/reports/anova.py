"""A Gaussian process whose Sobol indices have a closed form.

Durrande, Ginsbourger, Roustant and Carraro, "ANOVA kernels and RKHS of zero mean functions for
model-based sensitivity analysis" (2013). Each variable has features that are orthonormal over its
range, so the indices are those of the whole space, wherever the evaluated points lie.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from evotell.core.arrays import Floats, Ints

_MOST_INTERACTING = 24
"""With more variables than this, only their effects one by one are modelled."""

_ITERATIONS = 40
# The logarithms of the hyperparameters: where each starts, and its range.
_SIZE, _NOISE = (0.0, -5.0, 9.0), (-3.0, -11.0, 1.0)
_WEIGHT, _DECAY = (-2.5, -16.0, 4.0), (-0.7, -5.0, -0.05)


class Basis(NamedTuple):
    """One variable's features at some points. A higher degree is a rougher one."""

    features: Floats
    degrees: Ints


class Effects(NamedTuple):
    """What a model says of a function, as shares of its variance."""

    totals: Floats
    """Each variable's total Sobol index."""
    unseen: float
    """How unsure the model is, on average over the space."""
    missed: float
    """Its squared error at each point when that is left out."""


class _Sum:
    """The kernel 1 + Σ kᵢ, where kᵢ is a sum of products of variable i's features."""

    def __init__(self, bases: Sequence[Basis], weights: Floats) -> None:
        self.features: Floats = np.hstack([basis.features for basis in bases])
        scaled = self.features * np.sqrt(weights)
        self.matrix: Floats = 1 + scaled @ scaled.T

    def slopes(self, against: Floats) -> Floats:
        """Of the sum of `against` times the matrix, by each feature's weight."""
        return _forms(against, self.features)


class _Product:
    """The kernel Π (1 + kᵢ), which holds every interaction."""

    def __init__(self, bases: Sequence[Basis], weights: Floats) -> None:
        edges = np.cumsum([0, *(len(basis.degrees) for basis in bases)])
        self.factors: list[tuple[Floats, Floats]] = []
        self.matrix: Floats = np.ones((len(bases[0].features),) * 2)
        for (features, _), (start, end) in zip(bases, pairwise(edges), strict=True):
            factor = 1 + (features * weights[start:end]) @ features.T
            self.factors.append((features, factor))
            self.matrix *= factor

    def slopes(self, against: Floats) -> Floats:
        """Of the sum of `against` times the matrix, by each feature's weight."""
        whole = against * self.matrix
        return np.concatenate([_forms(whole / factor, f) for f, factor in self.factors])


def _forms(matrix: Floats, features: Floats) -> Floats:
    forms: Floats = np.einsum("pf,pf->f", matrix @ features, features)
    return forms


class _Model:
    """The posterior, for a size, a noise, and each variable's weight and its decay by degree."""

    def __init__(self, logs: Floats, bases: Sequence[Basis], values: Floats) -> None:
        self.bases: Sequence[Basis] = bases
        self.values: Floats = values
        self.kind: type[_Sum | _Product] = _Product if len(bases) <= _MOST_INTERACTING else _Sum
        self.owners: Ints = np.repeat(range(len(bases)), [len(basis.degrees) for basis in bases])
        self.steps: Ints = np.concatenate([basis.degrees for basis in bases]) - 1
        weight, decay = logs[2:].reshape(2, -1)[:, self.owners]
        self.weights: Floats = np.exp(weight + self.steps * decay)
        self.kernel: _Sum | _Product = self.kind(bases, self.weights)
        self.size: float = np.exp(logs[0])
        self.noise: float = np.exp(logs[1])
        covariance = self.size * self.kernel.matrix
        covariance += np.diag(self.noise + 1e-10 * covariance.diagonal())
        factor = cho_factor(covariance, lower=True)
        self.half_log_det: float = np.log(factor[0].diagonal()).sum()
        self.inverse: Floats = cho_solve(factor, np.eye(len(values)))
        self.alpha: Floats = self.inverse @ values

    def misfit(self) -> tuple[float, Floats]:
        """The negative log of the marginal likelihood, and its gradient."""
        against = (self.inverse - np.outer(self.alpha, self.alpha)) / 2
        slopes = self.size * self.weights * self.kernel.slopes(against)
        overall = self.size * np.vdot(against, self.kernel.matrix), self.noise * against.trace()
        each = np.bincount(self.owners, slopes), np.bincount(self.owners, slopes * self.steps)
        return self.values @ self.alpha / 2 + self.half_log_det, np.concatenate([overall, *each])

    def effects(self) -> Effects:
        """Squaring the weights turns the kernel into its products' mean over the space."""
        squared = self.kind(self.bases, self.weights**2)
        pairs = self.size**2 * np.outer(self.alpha, self.alpha)
        variance = max(np.vdot(pairs, squared.matrix - 1), 1e-300)
        totals = np.bincount(self.owners, self.weights**2 * squared.slopes(pairs))
        each = np.bincount(self.owners, self.weights)
        prior = np.prod(1 + each) - 1 if self.kind is _Product else each.sum()
        unseen = self.size * prior - self.size**2 * np.vdot(self.inverse, squared.matrix - 1)
        missed = np.square(self.alpha / self.inverse.diagonal()).mean()
        return Effects(totals.clip(0) / variance, unseen / variance, missed)


def effects(bases: Sequence[Basis], values: Floats) -> Effects:
    """Those of the likeliest model of some values, which must not all be the same."""
    values = (values - values.mean()) / values.std()
    logs = np.array([_SIZE, _NOISE, *[_WEIGHT] * len(bases), *[_DECAY] * len(bases)])

    def misfit(tried: Floats) -> tuple[float, Floats]:
        return _Model(tried, bases, values).misfit()

    best = minimize(
        misfit,
        logs[:, 0],
        jac=True,
        method="L-BFGS-B",
        bounds=logs[:, 1:],
        options={"maxfun": _ITERATIONS, "ftol": 1e-4},
    )
    return _Model(best.x, bases, values).effects()
