import math

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import (
    Bounds,
    LinearConstraint,
    NonlinearConstraint,
    OptimizeResult,
    OptimizeWarning,
    basinhopping,
    minimize,
    rosen,
)

import evotell as et
from evotell.integrations.scipy import EvotellMethod

METHOD = EvotellMethod(et.CMAES(), seed=1)
BOX = [(-2, 2), (-2, 2)]


def sphere(x, centre=1.0):
    return np.square(x - centre).sum()


def run(f=sphere, x0=(0, 0), bounds=BOX, **arguments):
    return minimize(f, x0, method=METHOD, bounds=bounds, **arguments)


def test_the_default_strategy_solves_rosenbrock():
    calls = []
    result = minimize(
        lambda x: calls.append(x) or rosen(x),
        [-1.2, 1],
        method=EvotellMethod(seed=0),
        bounds=BOX,
        options={"f_target": 1e-10},
    )
    assert isinstance(result, OptimizeResult)
    assert (result.success, result.status, result.reason) == (True, 0, "target")
    assert result.x == pytest.approx([1, 1], abs=1e-4)
    assert (result.fun, result.nfev) == (rosen(result.x), len(calls))
    assert calls[0] == pytest.approx([-1.2, 1])
    assert result.x.flags.writeable


@pytest.mark.parametrize(
    "bounds",
    [
        [(-1, 0.5), (-1, 0.5)],
        [(-1, 0.5)],
        np.array([[-1, 0.5], [-1, 0.5]]),
        zip([-1, -1], [0.5, 0.5], strict=True),
        Bounds(-1, 0.5),
        Bounds([-1, 0.5], 0.5, keep_feasible=True),
    ],
)
def test_bounds_in_every_form_even_with_x0_outside(bounds):
    result = run(x0=[0, 3], bounds=bounds, options={"maxfev": 300})
    assert result.x == pytest.approx([0.5, 0.5], abs=1e-3)


@pytest.mark.parametrize(
    ("bounds", "best"),
    [(None, [-300, 40]), ([(0, None), (-1, 1)], [0, 1]), (Bounds(ub=10), [-300, 10])],
)
def test_bounds_may_be_missing(bounds, best):
    result = run(lambda x: np.square(x - [-300, 40]).sum(), bounds=bounds, options={"maxfev": 500})
    assert result.x == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        ([(0, None), (1, 0)], "variable 1: low"),
        ([(0, 1)] * 3, "must be 2"),
        ([(0, 1), (1, 0)], "variable 1: low"),
    ],
)
def test_unusable_bounds_are_refused(bounds, cause):
    with pytest.raises(ValueError, match=cause):
        run(bounds=bounds)


@pytest.mark.parametrize(
    "constraints",
    [
        {"type": "ineq", "fun": lambda x, most: most - x.sum(), "args": (1,)},
        [{"type": "INEQ", "fun": lambda x: [1 - x.sum(), math.inf]}, LinearConstraint([1, 0], -1)],
        LinearConstraint([[1, 1]], ub=1),
        (LinearConstraint(sparse.csr_array([[1, 1], [1, -1]]), -3, [1, 3]),),
        NonlinearConstraint(lambda x: x @ x, 0, 0.5),
    ],
)
def test_inequalities_in_every_form(constraints):
    result = run(constraints=constraints, options={"maxfev": 600})
    assert result.x == pytest.approx([0.5, 0.5], abs=0.01)
    assert result.maxcv == 0


@pytest.mark.parametrize(
    "constraint", [{"type": "eq", "fun": lambda x: x.sum() - 1}, LinearConstraint([1, 1], 1, 1)]
)
def test_equalities_are_met_within_catol(constraint):
    options, method = {"maxfev": 100, "catol": 1e-8}, EvotellMethod(seed=1)
    result = minimize(
        sphere, (0, 0), method=method, bounds=BOX, constraints=constraint, options=options
    )
    assert result.x == pytest.approx([0.5, 0.5], abs=1e-4)
    assert result.maxcv <= 1.001e-8


@pytest.mark.parametrize(
    ("constraint", "cause"),
    [
        ({"fun": sum}, 'needs a "type"'),
        (sum, "must be a dict"),
    ],
)
def test_other_constraints_are_refused_by_name(constraint, cause):
    with pytest.raises((TypeError, ValueError), match=rf"constraints\[1\] {cause}"):
        run(constraints=[LinearConstraint([1, 1], ub=1), constraint])


def test_keep_feasible_spares_the_objective():
    calls = []
    result = run(
        lambda x: calls.append(x) or sphere(x),
        constraints=LinearConstraint([1, 1], ub=1, keep_feasible=True),
        options={"maxfev": 200},
    )
    assert max(map(sum, calls)) <= 1
    assert result.nfev == len(calls) < 200


def test_what_is_not_a_success_does_not_claim_one():
    infeasible = run(constraints=LinearConstraint([1, 1], lb=5), options={"maxfev": 300})
    assert (infeasible.success, infeasible.reason) == (False, "infeasible")
    assert infeasible.maxcv == pytest.approx(1, abs=0.01)
    failed = run(lambda x: math.nan, options={"maxfev": 20})
    assert (failed.success, failed.reason, math.isnan(failed.fun)) == (False, "all_failed", True)
    short = run(options={"maxfev": 17})
    assert (short.success, short.status, short.nfev) == (False, 1, 17)
    brief = run(options={"maxiter": 3})
    assert (brief.success, brief.status, brief.nit) == (False, 2, 3)


def test_both_callbacks_see_the_best_so_far():
    points, results = [], []
    final = run(callback=points.append, options={"maxiter": 5})
    run(
        callback=lambda *, intermediate_result: results.append(intermediate_result),
        options={"maxiter": 5},
    )
    values = [result.fun for result in results]
    assert values == [sphere(x) for x in points] == sorted(values, reverse=True)
    assert (len(values), values[-1]) == (5, final.fun)


def test_stop_iteration_ends_the_run_as_it_does_in_scipy():
    def halt(intermediate_result):
        raise StopIteration

    ours, theirs = run(callback=halt), minimize(rosen, [0, 0], method="Powell", callback=halt)
    assert [ours[k] for k in ("success", "status", "message", "nit")] == [
        theirs[k] for k in ("success", "status", "message", "nit")
    ]


def test_args_gradients_and_objectives_that_write_to_x():
    def f(x, centre):
        x -= centre
        return np.array([x @ x]), 2 * x

    result = run(f, args=(0.25,), jac=True, tol=1e-3, options={"disp": False})
    assert result.success
    assert result.x == pytest.approx([0.25, 0.25], abs=1e-4)


def test_an_unknown_option_is_accepted_with_scipys_warning():
    with pytest.warns(OptimizeWarning, match="maxfevs") as caught:
        assert run(options={"maxfevs": 5, "workers": None, "maxfev": 9}).nfev == 9
    assert [(w.filename, "workers" in str(w.message)) for w in caught] == [(__file__, False)]


def test_it_serves_as_the_local_method_of_basinhopping():
    arguments = {"method": METHOD, "bounds": BOX}
    result = basinhopping(sphere, [0, 0], niter=1, minimizer_kwargs=arguments, rng=0)
    assert result.x == pytest.approx([1, 1], abs=1e-4)


def test_an_infinite_limit_is_none():
    unlimited = run(options={"maxfev": np.inf, "maxiter": math.inf, "f_target": -np.inf})
    assert (unlimited.nfev, unlimited.success) == (run().nfev, True)


def test_a_falsy_callback_is_called():
    class Recorder(list):
        def __call__(self, x):
            self.append(x)

    recorder = Recorder()
    assert run(callback=recorder, options={"maxiter": 3}).nit == len(recorder) == 3
