"""A `method=` for `scipy.optimize.minimize` that runs any evotell strategy."""

import inspect
import math
import warnings
from collections.abc import Callable

import numpy as np
from scipy.optimize import OptimizeResult, OptimizeWarning

from evotell.core.arrays import Floats, Vector
from evotell.core.reason import Reason
from evotell.core.strategy import Strategy
from evotell.driver.inputs.checks import as_int
from evotell.driver.inputs.returns import Equal
from evotell.driver.optimizer import Optimizer
from evotell.driver.result import NoResult
from evotell.integrations.scipy_problem import Problem, as_constraints, as_space
from evotell.spaces.cube import Cube

__all__ = ["EvotellMethod"]

_UNUSED = frozenset({"jac", "hess", "hessp", "tol", "disp"})
_SUCCESSES = (Reason.TARGET, Reason.AGREED, Reason.COALESCED, Reason.CONVERGED)
_HALTED = 99  # scipy's status for a callback that raised StopIteration


class EvotellMethod:
    """Pass an instance as the `method` of `scipy.optimize.minimize`, with or without `bounds`.

    It honours constraints in all of scipy's forms, both kinds of callback, and the options
    `maxfev`, `maxiter` (in batches), `f_target` and `catol`, the tolerance of equalities. It
    ignores derivatives and `tol`.

    Args:
        strategy: Any strategy for a `Box`. The default is `Auto()`.
        seed: Fixes every random choice.
    """

    def __init__(self, strategy: Strategy[Cube] | None = None, *, seed: int) -> None:
        self._strategy = strategy
        self._seed = as_int("seed", seed, 0)

    def __call__(
        self,
        fun: Callable[..., object],
        x0: Floats,
        args: tuple[object, ...] = (),
        *,
        bounds: object = None,
        constraints: object = (),
        callback: Callable[..., object] | None = None,
        maxfev: float | None = None,
        maxiter: float | None = None,
        f_target: float | None = None,
        catol: float = 1e-6,
        **others: object,
    ) -> OptimizeResult:
        """Minimize, starting from `x0`. The result also has `maxcv` and evotell's `reason`.

        Raises:
            ValueError: If the bounds do not fit `x0`, or a low is above its high.
        """
        if unknown := [name for name in others.keys() - _UNUSED if others[name] is not None]:
            message = f"Unknown solver options: {', '.join(sorted(unknown))}"
            warnings.warn(message, OptimizeWarning, stacklevel=3)
        space = as_space(bounds, x0)
        problem = Problem(fun, args, as_constraints(constraints), Equal(0, catol).tolerance)
        start: Vector[np.float64] = np.clip(x0, space.low, space.high)
        budget, most = _limit("maxfev", maxfev, 1), _limit("maxiter", maxiter, 0)
        target = None if f_target == -math.inf else f_target
        opt = Optimizer(
            space, self._strategy, seed=self._seed, budget=budget, target=target, guess=start
        )
        notify = None if callback is None else _takes_a_result(callback)
        iteration = -1  # x0 alone is the first batch, and no iteration
        halted = False
        while not (opt.done or halted or iteration == most):
            batch = opt.ask()
            opt.tell(batch, [problem.evaluate(x) for x in batch.x])
            iteration += 1
            if notify and iteration:
                try:
                    notify(_result(opt, problem, start, iteration))
                except StopIteration:
                    halted = True
        result = _result(opt, problem, start, iteration)
        result.update(_verdict(result["reason"], halted), maxcv=problem.worst(result["x"]))
        return result


def _limit(name: str, value: float | None, least: int) -> int | None:
    return None if value is None or value == math.inf else as_int(name, value, least)


def _takes_a_result(callback: Callable[..., object]) -> Callable[[OptimizeResult], object]:
    if set(inspect.signature(callback).parameters) == {"intermediate_result"}:
        return lambda result: callback(intermediate_result=result)
    return lambda result: callback(result["x"])


def _result(
    opt: Optimizer[Vector[np.float64]], problem: Problem, start: Floats, iteration: int
) -> OptimizeResult:
    result = OptimizeResult()
    try:
        best = opt.result()
        result.update(x=best.x.copy(), fun=best.f, reason=best.reason)
    except NoResult as nothing:
        result.update(x=start.copy(), fun=math.nan, reason=nothing.reason)
    result.update(nfev=problem.calls, nit=iteration)
    return result


def _verdict(reason: Reason, halted: bool) -> dict[str, object]:
    if halted:
        status, message = _HALTED, "`callback` raised `StopIteration`."
    elif reason is Reason.BUDGET:
        status, message = 1, "Maximum number of function evaluations has been reached."
    elif reason is Reason.UNFINISHED:
        status, message = 2, "Maximum number of iterations has been reached."
    else:
        status, message = 0 if reason in _SUCCESSES else 3, f"The run ended as `{reason}`."
    return {"success": status == 0, "status": status, "message": message}
