import numpy as np
import pytest
from scipy import optimize

import evotell as et
from evotell.problems import Rastrigin

BOX = et.Box(low=-3, high=4, dim=6)


@pytest.mark.parametrize("seed", range(3))
def test_quasi_newton_needs_about_as_many_evaluations_as_scipys(seed):
    start = np.random.default_rng(seed).uniform(0, 3, 6)
    theirs = optimize.minimize(optimize.rosen, start, method="L-BFGS-B", bounds=[(-3, 4)] * 6)
    ours = et.minimize(
        optimize.rosen, BOX, et.QuasiNewton(), seed=1, guess=start, target=theirs.fun
    )
    assert ours.reason == "target"
    assert ours.evaluations < 1.5 * theirs.nfev


def test_quasi_newton_is_precise_at_a_condition_of_ten_billion():
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6))).Q
    f = lambda x: ((x - 1) @ rotation) ** 2 @ np.logspace(0, 10, 6)  # noqa: E731
    assert et.minimize(f, BOX, et.QuasiNewton(), seed=1).f < 1e-10


def test_quasi_newton_slides_along_bounds():
    f = lambda x: (x[0] + 5) ** 2 + (x[1] - 9) ** 2 + ((x[2:] - x[0] - x[1]) ** 2).sum()  # noqa: E731
    assert et.minimize(f, BOX, et.QuasiNewton(), seed=1).x == pytest.approx([-3, 4, 1, 1, 1, 1])


def test_quasi_newton_gives_up_early_on_noise():
    rng = np.random.default_rng(0)
    result = et.minimize(lambda x: x @ x + rng.normal(), BOX, et.QuasiNewton(), seed=1)
    assert (result.reason, result.evaluations < 150) == ("stagnated", True)


def test_quasi_newton_refuses_a_space_without_reals():
    with pytest.raises(ValueError, match="needs a real variable"):
        et.Optimizer(et.Lattice(low=0, high=5, dim=2), et.QuasiNewton(), seed=1)


@pytest.mark.parametrize("seed", range(3))
def test_a_sweep_solves_rastrigin_off_centre(seed):
    space, f = et.Box(low=-1.7, high=8.3, dim=10), Rastrigin(10)
    result = et.minimize(f, space, et.Sweep(), seed=seed)
    assert (result.reason, result.f < 1e-9, result.evaluations < 2000) == ("converged", True, True)


def test_a_sweep_gives_up_at_once_on_variables_that_interact():
    result = et.minimize(optimize.rosen, BOX, et.Sweep(), seed=1)
    assert (result.reason, result.evaluations) == ("stagnated", 4)


def test_a_sweep_gives_up_at_once_on_a_plateau():
    result = et.minimize(
        lambda x: min(x @ x, 0.01), BOX, et.Sweep(), seed=1, budget=8, history=True
    )
    x1 = result.history["x1"]
    assert x1[4] not in x1[:4]  # a new start, where a sweep would have gone on from the first


@pytest.mark.parametrize("seed", range(3))
def test_quasi_newton_loses_little_to_random_crashes(seed):
    rng = np.random.default_rng(seed)

    def crashing(x):
        return np.nan if rng.random() < 0.05 else ((x - 1) ** 2).cumsum().sum()

    result = et.minimize(crashing, et.Box(low=-3, high=4, dim=30), et.QuasiNewton(), seed=seed)
    assert result.f < 1e-8


@pytest.mark.parametrize("outside", [1e9, np.inf, np.nan])
@pytest.mark.parametrize("strategy", [et.QuasiNewton(), et.Auto()], ids=repr)
def test_a_region_within_a_penalty_is_found_about_as_soon_as_by_random_points(strategy, outside):
    def f(x):
        return value if (value := ((x - 1.5) ** 2).sum()) < 10 else outside  # 4% of the box

    runs = [et.minimize(f, BOX, strategy, seed=seed, target=1e-6, budget=300) for seed in range(10)]
    assert sum(run.reason == "target" for run in runs) >= 8
