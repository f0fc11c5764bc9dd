"""The search distribution of CMA-ES and its update, with the tutorial's equation numbers."""

import math

import numpy as np

from evotell.core.arrays import Floats, Ints
from evotell.core.state import state
from evotell.strategies.cma.covariance import Diagonal, Full
from evotell.strategies.cma.rates import Rates

_WIDEST = 0.4  # a larger deviation only folds more samples back into the cube


@state
class Distribution:
    """N(mean, step_size² C), and the two evolution paths that steer it."""

    rates: Rates
    mean: Floats  # m
    step_size: float  # σ
    covariance: Full | Diagonal  # C
    step_path: Floats  # p_σ
    shape_path: Floats  # p_c
    generation: int = 0
    deviation: float = math.inf
    """The largest standard deviation along an axis. It is 0 once floats can go no further."""

    def points(self, steps: Floats) -> Floats:
        """The points at some steps from the mean."""
        points = steps * self.step_size  # (40)
        points += self.mean
        return points

    def steps_to(self, points: Floats) -> tuple[Floats, Floats]:
        """The normals and steps that lead to points which were not just drawn from it.

        Those that are implausibly far are shortened (Hansen, "Injecting external solutions").
        """
        n = len(self.mean)
        steps = (points - self.mean) / self.step_size
        normals = self.covariance.whiten(steps)
        longest = math.sqrt(n) + 2 * n / (n + 2)
        factors = longest / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), longest)
        return normals * factors, steps * factors

    def update(
        self, normals: Floats, steps: Floats, order: Ints, lengths: float | Floats = 1
    ) -> None:
        """Learn from one generation: its draws z and steps y = A z, and their ranking.

        The axes' lengths limit the deviations.
        """
        rates, n, parents = self.rates, len(self.mean), self.rates.parents
        self.generation += 1
        normals = normals.take(order, axis=0)
        rows = np.empty((len(order) + 1, n))  # the steps, the best first, and then the path
        steps.take(order, axis=0, out=rows[:-1], mode="wrap")

        shift = rates.weights.dot(rows[:parents])  # (41)
        self.mean = self.mean + self.step_size * shift  # (42)

        rate = rates.step_path
        self.step_path *= 1 - rate
        self.step_path += rates.step_gains.dot(normals[:parents])  # (43)
        length = math.sqrt(self.step_path.dot(self.step_path)) / rates.expected_length
        self.step_size *= math.exp(min(1, rate / rates.damping * (length - 1)))  # (44)
        steady = length < (1.4 + 2 / (n + 1)) * math.sqrt(1 - (1 - rate) ** (2 * self.generation))

        rate, decay = rates.shape_path, rates.decay
        self.shape_path *= 1 - rate
        if steady:  # h_σ
            self.shape_path += math.sqrt(rate * (2 - rate) * rates.mass) * shift  # (45)
        else:
            decay += rates.rank_one * rate * (2 - rate)
        rows[-1] = self.shape_path
        gains, worse = rates.shape_gains.copy(), normals[parents:]
        gains[parents:-1] /= np.vecdot(worse, worse) + 1e-30  # (46)
        self.covariance.learn(decay, gains, rows)  # (47)
        self._refresh(_WIDEST * lengths)

    def _refresh(self, widest: float | Floats) -> None:
        if self.generation % self.rates.refresh == 0 and not self.covariance.refresh():
            self.deviation = 0
            return
        variances = self.covariance.variances()
        self.deviation = self.step_size * math.sqrt(variances.item(variances.argmax()))
        if self.deviation > _WIDEST:
            deviations = self.step_size * np.sqrt(np.abs(variances))
            self.covariance.stretch(widest / np.maximum(deviations, widest))
