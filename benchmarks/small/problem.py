"""A problem and its variables, in a form that every solver can read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn import datasets


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = False

    def at(self, share):
        low, high = self.low, self.high
        x = low * (high / low) ** share if self.log else low + share * (high - low)
        return float(min(max(x, low), high))


@dataclass(frozen=True)
class Whole:
    low: int
    high: int

    def at(self, share):
        return min(self.low + int(share * (self.high - self.low + 1)), self.high)


class Choice(tuple):
    def at(self, share):
        return self[min(int(share * len(self)), len(self) - 1)]


def log(low, high):
    return Real(low, high, log=True)


@dataclass(frozen=True)
class Problem:
    f: Callable
    """Takes a list of the variables' values."""
    variables: list
    best: float
    """The least that any search has found."""
    typical: float
    """The median of 1,001 random points."""

    @property
    def name(self):
        return self.f.__name__

    def at(self, shares):
        return [v.at(max(share, 0)) for v, share in zip(self.variables, shares, strict=True)]

    def error(self, value):
        return (value - self.best) / (self.typical - self.best)


def measured(values, share):
    """The values with a fixed relative error."""
    return values * np.exp(share * np.random.RandomState(7).randn(*values.shape))


@cache
def split(name, train, test):
    """One of scikit-learn's own data sets, standardized and shuffled: x, y, test x, test y."""
    x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-9)
    order = np.random.RandomState(0).permutation(len(y))
    a, b = order[:train], order[train : train + test]
    return x[a], y[a], x[b], y[b]
