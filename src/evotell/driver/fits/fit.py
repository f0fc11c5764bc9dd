"""`minimize` for least squares."""

from collections.abc import Callable
from typing import Literal, Unpack, overload

from evotell.controllers.plans.fitting import Fitting
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.core.strategy import Strategy
from evotell.driver.fits.result import Fit
from evotell.driver.inputs.returns import Loss, Misfit, Value
from evotell.driver.options import Options
lazy from evotell.driver.loop.solve import solve


@overload
def fit[X, D: Domain](
    residuals: Callable[[X], Value],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    loss: Loss = "linear",
    f_scale: float = 1.0,
    seeded: Literal[False] = False,
    **options: Unpack[Options[X]],
) -> Fit[X]: ...
@overload
def fit[X, D: Domain](
    residuals: Callable[[X, int], Value],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    loss: Loss = "linear",
    f_scale: float = 1.0,
    seeded: Literal[True],
    **options: Unpack[Options[X]],
) -> Fit[X]: ...
def fit[X, D: Domain](
    residuals: Callable[..., object],
    space: Space[D, X],
    strategy: Strategy[D] | None = None,
    *,
    loss: Loss = "linear",
    f_scale: float = 1.0,
    seeded: bool = False,
    **options: Unpack[Options[X]],
) -> Fit[X]:
    """Find the point at which the sum of the squared residuals is lowest, and how sure it is.

    It needs no guess and no derivatives. It treats failures, and raises, as `minimize` does.

    Args:
        residuals: Takes a point, and returns the model's outputs less the measurements: an array,
            which may be in a `Constrained` or a `WithOutputs`.
        space: What to search.
        strategy: How. By default, descents by models of the residuals, from many starts.
        loss: What takes the place of the square, so that outliers count for less, as in scipy's
            `least_squares`.
        f_scale: The size of a residual from which a robust loss takes it for an outlier.
        seeded: Whether the function takes the candidate's own random seed as a second argument.
        **options: The keywords of `minimize`.
    """
    plan, misfit = Fitting() if strategy is None else strategy, Misfit(loss, f_scale)
    return solve(residuals, space, plan, False, misfit=misfit, seeded=seeded, **options).fit()
