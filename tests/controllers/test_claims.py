"""`agreed` is true, however a problem is dressed up."""

import math

import numpy as np
import pytest

import evotell as et
from evotell.controllers.race.basin import Survey
from evotell.core.ordering import Population, Score, Scores
from evotell.core.strategy import Scored
from evotell.core.stream import Stream

PLAIN = et.Box(low=-4, high=6, dim=2)


def rastrigin(x):
    z = np.cumsum(x)
    return float(np.sum(z * z - 10 * np.cos(2 * np.pi * z) + 10))


def rosenbrock(x):
    return float(np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2))


def wells(x):
    """From afar every run falls into the wider, which is the worse."""
    return min(x @ x, 0.3 + 0.5 * np.square(x - 2).sum())


def decay(p):
    """A rate above 20 changes nothing, so the true one lies at the edge of a vast plateau."""
    times = np.linspace(0, 5, 20)
    misfit = p[0] * np.exp(-p[1] * times) + p[2] - 2.5 * np.exp(-1.3 * times) - 0.5
    return misfit @ misfit


def ample(f, space, seed):
    """A run whose budget is no concern."""
    opt = et.Optimizer(space, seed=seed, budget=10**6)
    while not opt.done and opt.evaluations < 12_000:
        batch = opt.ask()
        opt.tell(batch, [f(candidate.x) for candidate in batch])
    return opt.result()


@pytest.mark.parametrize(
    ("f", "space"),
    [
        (lambda x: 1e30 if x[0] > 0.5 else rastrigin(x), PLAIN),
        (lambda x: rastrigin(x) + math.expm1(20 * max(0, x[0] - 0.5)), PLAIN),
        (rastrigin, et.Box(low=-3e6, high=5e6, dim=2)),
        (rosenbrock, et.Box(low=-1e3, high=2e3, dim=2)),
        (wells, et.Box(low=-4e5, high=7e5, dim=2)),
        (wells, et.Box(low=-4e4, high=7e4, dim=4)),
        (decay, et.Box(low=0, high=1e4, dim=3)),
        (lambda x: float(f"{wells(x) + 3:.6g}") - 3, PLAIN),
    ],
    ids=[
        "sentinel",
        "wall",
        "wide ripples",
        "wide valley",
        "wide wells",
        "4-D wells",
        "plateau",
        "6 digits",
    ],
)
def test_the_optimum_is_found_behind_a_disguise(f, space):
    assert ample(f, space, seed=1).f < 1e-4


@pytest.mark.parametrize(
    ("f", "space", "least"),
    [
        (rosenbrock, et.Lattice(low=-5, high=5, step=0.1, dim=3), 1e-9),
        (
            lambda x: (x[0] * x[1] - 391) ** 2 + (x[0] - x[1] - 6) ** 2,
            et.Lattice(low=1, high=1e9, dim=2),
            0,
        ),
    ],
    ids=["valley", "big integers"],
)
def test_runs_that_stall_alike_on_a_lattice_make_no_claim(f, space, least):
    result = ample(f, space, seed=0)
    assert result.reason != "agreed" or result.f <= least


def test_runs_that_tie_at_different_points_of_a_finite_space_must_be_three_times_as_many():
    strategy = et.Agreement(inner=et.GA(size=10))
    flat = et.minimize(lambda x: x[:20].sum(), et.Bits(30), strategy, seed=1)
    pointed = et.minimize(np.sum, et.Bits(20), strategy, seed=1)
    assert (flat.reason, flat.evidence.agreeing) == ("agreed", 12)
    assert (pointed.reason, pointed.evidence.agreeing) == ("agreed", 4)


@pytest.mark.parametrize("seed", range(2))
def test_a_bowl_with_a_flat_bottom_is_agreed(seed):
    result = ample(lambda x: max(x @ x - 1, 0), PLAIN, seed)
    assert (result.reason, result.f) == ("agreed", 0)


@pytest.mark.parametrize(
    "rounded",
    [lambda v: (v + 7e6) - 7e6, lambda v: float(f"{v:.6g}"), lambda v: float(np.float32(v))],
    ids=["cancellation", "6 digits", "single precision"],
)
@pytest.mark.parametrize("ripple", [0, 1])
def test_the_steps_of_a_rounded_output_are_no_ripples_and_hide_none(rounded, ripple):
    domain, centre = et.Box(low=0, high=1, dim=8).domain, np.full(8, 0.4)
    for seed, least in enumerate(np.random.default_rng(0).uniform(0.1, 1, 30)):

        def f(row, least=least):
            z = row - centre
            return rounded(least + 3e3 * z @ z + ripple * np.square(np.sin(1e3 * z)).sum())

        optimum = Population.single(centre, Score(0, f(centre)))
        survey, stream = Survey(domain, optimum, lines=16), Stream.from_seed(seed)
        while proposal := survey.ask(stream):
            values = np.array([f(row) for row in proposal.rows])
            survey.tell(Scored(proposal.rows, Scores.of(values), None))
        assert survey.basin.rippled == bool(ripple)


def test_a_shift_and_a_scale_leave_the_claim_as_it_is():
    for scale, shift in ((1e-9, 0), (1, 1e6), (1e9, -1e12)):
        result = ample(lambda x, a=scale, b=shift: a * wells(x) + b, PLAIN, seed=1)
        assert result.reason == "agreed"
        assert wells(result.x) < 1e-6


def test_the_evidence_says_how_large_a_basin_could_have_been_missed():
    evidence = ample(wells, PLAIN, seed=1).evidence
    assert (1 - evidence.unseen) ** evidence.runs == pytest.approx(0.05)


def test_a_run_that_has_learnt_from_elsewhere_casts_no_vote(tmp_path):
    strategy, call = et.Agreement(inner=et.DE(size=10)), {"seed": 1, "checkpoint": tmp_path / "run"}
    et.minimize(lambda x: x @ x, PLAIN, strategy, budget=50, **call)
    known = [([1e-3, 0], 1e-6)]
    result = et.minimize(lambda x: x @ x, PLAIN, strategy, budget=10**5, known=known, **call)
    assert result.reason == "agreed"
    assert result.evidence.runs == len(result.runs) - 1
