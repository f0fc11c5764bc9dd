from collections import deque
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field
from scipy import integrate, stats
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import evotell as et
from evotell.authoring import Child, Cube, Population, Setup, Stream
from evotell.core.ordering import Scores
from evotell.strategies.bayes.merit import log_improvement
from evotell.strategies.bayes.process import Kernel, Process
from evotell.strategies.bayes.search import Bayes
from evotell.testing import check_strategy
from tests.catalogue import SPACES

BOX = et.Box(low=-3, high=4, dim=3)
CUBE = Cube.of_reals(np.ones(3))
ROWS = np.random.default_rng(0).random((25, 3))
VALUES = np.sin(5 * ROWS[:, 0]) + ROWS[:, 1]
KERNEL = Kernel(CUBE, np.log([0.3, 0.8, 2, 1e-3]))


def bowl(x):
    return (x - [2, -1, 3]) ** 2 @ [1, 3, 9]


def scikit_learns(amplitude):
    shape = kernels.Matern(KERNEL.lengths, nu=2.5) + kernels.WhiteKernel(KERNEL.noise)
    kernel = kernels.ConstantKernel(amplitude**2, "fixed") * shape
    return GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(ROWS, VALUES)


def test_the_posterior_is_scikit_learns():
    process, rows = Process.given(KERNEL, ROWS, VALUES), np.random.default_rng(1).random((9, 3))
    means, deviations = process.predict(rows)
    theirs = scikit_learns(process.amplitude).predict(rows, return_std=True)
    assert means == pytest.approx(theirs[0])
    assert deviations**2 + process.amplitude**2 * KERNEL.noise == pytest.approx(theirs[1] ** 2)


def test_the_likelihood_and_its_slopes_are_scikit_learns():
    theirs = scikit_learns(Process.given(KERNEL, ROWS, VALUES).amplitude)
    likelihood, slopes = theirs.log_marginal_likelihood(KERNEL.logs, eval_gradient=True)
    misfit, ours = KERNEL.misfit(((ROWS[:, None] - ROWS) ** 2).reshape(-1, 3), VALUES)
    assert misfit + 25 / 2 * np.log(2 * np.pi * np.e) == pytest.approx(-likelihood)
    assert ours == pytest.approx(-slopes)


def test_the_length_scales_show_which_variables_matter():
    wavy, straight, idle = Kernel.usual(CUBE).fitted(ROWS, VALUES).lengths
    assert 4 * wavy < 2 * straight < idle


def test_all_choices_are_equally_far_apart():
    domain = Cube(np.ones(1), np.array([4]), np.array([True]))
    rows = domain.centres(np.arange(4)[:, None])
    assert Kernel(domain, np.zeros(2)).gaps(rows, rows).tolist() == (1 - np.eye(4)).tolist()


@pytest.mark.parametrize("gain", [-12, -1, 0, 3, 100])
def test_the_expected_improvement_is_its_integral(gain):
    weighted = lambda y: y * stats.norm.pdf(y, gain, 2)  # noqa: E731
    expected, _ = integrate.quad(weighted, max(0, gain - 20), gain + 30, epsabs=0)
    assert log_improvement(np.array([gain]), np.array([2.0])) == pytest.approx(np.log(expected))


@pytest.mark.parametrize("seed", range(3))
def test_it_gets_close_in_thirty_evaluations(seed):
    assert et.minimize(bowl, BOX, Bayes(), seed=seed, budget=30).f < 0.05


def test_it_sets_every_kind_of_variable():
    class Settings(BaseModel):
        rate: Annotated[float, Field(ge=1e-6, le=10), et.Log()]
        count: Annotated[int, Field(ge=0, le=30)]
        kind: Literal["a", "b", "c", "d", "e"]

    f = lambda x: np.log10(x.rate / 1e-4) ** 2 + (x.count - 23) ** 2 / 30 + (x.kind != "b")  # noqa: E731
    best = et.minimize(f, et.Params(Settings), Bayes(), seed=1, budget=50).x
    assert (best.rate, best.count, best.kind) == (pytest.approx(1e-4, rel=0.1), 23, "b")


def test_it_repeats_no_point_of_a_lattice():
    space, tried = et.Lattice(low=-3, high=4, step=1, dim=3), []
    f = lambda x: tried.append(tuple(x)) or bowl(x)  # noqa: E731
    assert et.minimize(f, space, Bayes(), seed=1, budget=40).f == 0
    assert len(set(tried)) == 40


@pytest.mark.parametrize(("shift", "factor"), [(1e3, 1), (0, 1e-300), (-1e300, 1e298)])
def test_a_shift_or_a_factor_changes_nothing(shift, factor):
    plain = et.minimize(bowl, BOX, Bayes(), seed=1, budget=12)
    moved = et.minimize(lambda x: shift + factor * bowl(x), BOX, Bayes(), seed=1, budget=12)
    assert moved.x == pytest.approx(plain.x, abs=1e-3)


def test_it_descends_six_hundred_orders_of_magnitude():
    f = lambda x: 10.0 ** min(bowl(x) * 10 - 300, 300)  # noqa: E731
    assert et.minimize(f, BOX, Bayes(), seed=1, budget=60).f < 1e-280


@pytest.mark.parametrize("outside", [np.nan, np.inf, 1e9])
def test_it_learns_to_keep_out_of_a_bad_region(outside):
    bad = []
    f = lambda x: bad.append(x[0] > 2.2) or (outside if bad[-1] else bowl(x))  # noqa: E731
    assert et.minimize(f, BOX, Bayes(), seed=1, budget=60).f < 0.3
    assert sum(bad) < 15


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_a_small_feasible_region_and_its_best_edge(seed):
    opt = et.Optimizer(BOX, Bayes(), seed=seed, budget=70)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, batch.x.sum(axis=1), violation=((batch.x - 2) ** 2).sum(axis=1) - 0.75)
    assert opt.best_value == pytest.approx(4.5, abs=0.15)


def test_one_success_among_failures_is_kept():
    values = iter([np.nan, 3.0, *[np.nan] * 38])
    assert et.minimize(lambda _: next(values), BOX, Bayes(), seed=1, budget=40).f == 3


def test_the_points_of_a_batch_keep_apart():
    known = [(x, bowl(x)) for x in 7 * ROWS[:8] - 3]
    batch = et.Optimizer(BOX, Bayes(), seed=1, known=known).ask(6).x
    assert np.sort(np.linalg.norm(batch[:, None] - batch, axis=2))[:, 1].min() > 0.1


def test_it_starts_from_known_results_even_if_they_repeat():
    known = [(x, bowl(x)) for x in 7 * ROWS - 3] * 2
    assert et.minimize(bowl, BOX, Bayes(), seed=1, known=known, budget=8).f < 0.3


def test_it_learns_from_the_results_of_others():
    stream = Stream.from_seed(1)
    run = Child.start(Bayes(), CUBE, Setup(1, CUBE.nobody()), stream)
    run.ask(stream)
    run.learn(Population(ROWS, Scores.of(((ROWS - 0.3) ** 2).sum(axis=1))))
    assert run.ask(stream).rows[0] == pytest.approx([0.3] * 3, abs=0.1)


OPENING = et.Auto().plan(BOX).first.stages[0]


def test_the_opening_keeps_the_contracts():
    check_strategy(OPENING, SPACES["box"])


@pytest.mark.parametrize("workers", [1, 8])
def test_the_opening_ends_by_itself_at_a_polished_point(workers):
    opt, out = et.Optimizer(BOX, OPENING, seed=1), deque()
    while not opt.done:
        out.extend(opt.ask(workers - len(out)))
        if out:
            opt.tell(out[0], bowl(out.popleft().x))
    assert (opt.result().reason, opt.best_value < 1e-15) == ("converged", True)
    assert opt.evaluations < 300


def test_with_an_ample_budget_the_opening_is_quasi_newton():
    ours = et.minimize(bowl, BOX, OPENING, seed=1, budget=3000)
    assert [run.strategy for run in ours.runs] == ["QuasiNewton"]
    assert ours.f < 1e-20
