"""The weights and learning rates of CMA-ES: table 1 of the tutorial."""

import math

import numpy as np

from evotell.core.arrays import Floats
from evotell.core.state import state

# In many variables the path's length has little noise, and the usual damping leaves the steps too
# long for hundreds of generations. Much less of it makes them swing.
_MANY, _BRISK = 500, 3


@state
class Rates:
    """The constants for one dimension and population size."""

    weights: Floats  # w, of the parents
    parents: int  # μ
    mass: float  # μ_eff
    step_path: float  # c_σ
    damping: float  # d_σ
    shape_path: float  # c_c
    rank_one: float  # c_1
    step_gains: Floats
    """On the parents' normals, in the step path."""
    shape_gains: Floats
    """On the outer products of the steps and then of the path, in the covariance."""
    decay: float  # 1 - c_1 - c_μ Σw
    expected_length: float  # E‖N(0, I)‖
    refresh: int
    """Generations between factorizations, which then cost O(n²) an evaluation."""

    @staticmethod
    def of(n: int, size: int, *, diagonal: bool) -> Rates:
        """The defaults for `n` variables."""
        parents = size // 2
        weights = math.log((size + 1) / 2) - np.log(np.arange(1, size + 1))  # (49)
        good, bad = weights[:parents], weights[parents:]
        mass, bad_mass = (float(w.sum() ** 2 / (w @ w)) for w in (good, bad))
        # A diagonal has n numbers to learn, not n², so it can learn faster (Ros and Hansen, 2008).
        haste = (n + 2) / 3 if diagonal else 1
        rank_one = haste * min(2, size / 3) / ((n + 1.3) ** 2 + mass)  # (57)
        rank_mu = haste * 2 * (0.25 + mass + 1 / mass - 2) / ((n + 2) ** 2 + mass)
        rank_mu = min(0.999 - rank_one, rank_mu)  # (58)
        repulsion = min(
            1 + rank_one / rank_mu,  # (50)
            1 + 2 * bad_mass / (mass + 2),  # (51)
            (1 - rank_one - rank_mu) / (n * rank_mu),  # (52)
        )
        step_path = (mass + 2) / (n + mass + 3)  # (55), with the 3 that pycma has for its 5
        good, bad = good / good.sum(), repulsion * bad / -bad.sum()  # (53)
        damping = 1 + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1) + step_path  # (55)
        return Rates(
            weights=good,
            parents=parents,
            mass=mass,
            step_path=step_path,
            damping=damping / (_BRISK if n > _MANY else 1),
            shape_path=(4 + mass / n) / (n + 4 + 2 * mass / n),  # (56)
            rank_one=rank_one,
            step_gains=math.sqrt(step_path * (2 - step_path) * mass) * good,
            shape_gains=np.concatenate([rank_mu * good, rank_mu * n * bad, [rank_one]]),
            decay=1 - rank_one - rank_mu * (1 - repulsion),
            expected_length=math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2)),
            refresh=max(1, int(0.5 / (n * (rank_one + rank_mu)))),
        )
