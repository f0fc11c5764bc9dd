import attrs
import numpy as np
import pytest
from scipy import optimize

import evotell as et
from evotell.authoring import Child, Cube, Setup, Stream
from evotell.core.ordering import Score, Scores
from evotell.strategies.trust_region.model import Ellipsoid
from evotell.strategies.trust_region.search import TrustRegion
from evotell.strategies.trust_region.steps import least_in_ball, least_in_cube
from evotell.testing import check_strategy
from tests.catalogue import REALS, SPACES

BOX = et.Box(low=-3, high=4, dim=5)
ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 5))).Q


def bowl(x, condition=10):
    return ((x - 1.7) @ ROTATION) ** 2 @ np.geomspace(1, condition, 5)


def descend(f, **settings):
    """A run in the unit cube of five variables, with a setup such as a controller gives."""
    cube, stream = Cube.of_reals(np.ones(5)), Stream.from_seed(1)
    run = Child.start(
        TrustRegion(), cube, attrs.evolve(Setup(1, cube.nobody()), **settings), stream
    )
    rows = []
    while proposal := run.ask(stream):
        rows.extend(proposal.rows)
        proposal.note.tell(
            proposal.rows, Scores.of(np.array([f(7 * x - 3) for x in proposal.rows]))
        )
    return run, np.array(rows)


@pytest.mark.parametrize("space", REALS)
def test_it_keeps_the_contracts(space):
    check_strategy(TrustRegion(), SPACES[space])


@pytest.mark.parametrize("lowest", [2, 0, -2])
def test_a_step_is_as_low_as_scipys(lowest):
    slopes, curvatures = np.array([0.5, -1, 3]), np.array([lowest, 3.0, 9])
    model = lambda z: z @ (slopes + curvatures * z / 2)  # noqa: E731
    ball = {"type": "ineq", "fun": lambda z: 1 - z @ z}
    theirs = optimize.minimize(model, np.zeros(3), constraints=ball).x
    assert least_in_ball(slopes, curvatures) == pytest.approx(theirs, abs=0.02)


def test_a_step_leads_off_a_saddle():
    assert abs(least_in_ball(np.zeros(2), np.array([1.0, -1]))) == pytest.approx([0, 1], abs=0.02)


def test_a_step_turns_at_a_bound():
    region, centre = Ellipsoid.of(np.eye(2), 0.5), np.array([0.3, 0.5])
    step = least_in_cube(np.array([5.0, 1]), np.zeros(2), centre, region)
    assert centre + step @ region.axes == pytest.approx([0, 0.1], abs=0.01)


@pytest.mark.parametrize("condition", [1, 1e4, 1e8])
def test_it_converges_precisely(condition):
    result = et.minimize(lambda x: bowl(x, condition), BOX, TrustRegion(), seed=1)
    assert (result.reason, result.f < 1e-12, result.evaluations < 400) == ("converged", True, True)


@pytest.mark.parametrize(("shift", "factor"), [(0, 1), (1e6, 1), (0, 1e-250), (0, 1e250)])
def test_it_converges_on_rosenbrock_at_any_scale(shift, factor):
    f = lambda x: shift + factor * optimize.rosen(x)  # noqa: E731
    result = et.minimize(f, BOX, TrustRegion(), seed=1, guess=np.full(5, 0.3))
    assert result.reason == "converged"
    assert result.x == pytest.approx(np.ones(5), abs=1e-3)


def test_one_steep_variable_is_not_taken_for_a_penalty():
    f = lambda x: (x - 1.7) ** 2 @ [1, 1, 1, 1, 1e8]  # noqa: E731
    assert et.minimize(f, BOX, TrustRegion(), seed=1).f < 1e-12


def test_it_slides_along_bounds():
    f = lambda x: (x[0] + 5) ** 2 + (x[1] - 9) ** 2 + ((x[2:] - x[0] - x[1]) ** 2).sum()  # noqa: E731
    result = et.minimize(f, BOX, TrustRegion(), seed=1)
    assert (result.reason, result.x) == ("converged", pytest.approx([-3, 4, 1, 1, 1]))


def test_it_goes_from_one_corner_to_the_other():
    result = et.minimize(np.sum, BOX, TrustRegion(), seed=1, guess=np.full(5, 4))
    assert (result.reason, result.f) == ("converged", -15)


def test_it_solves_fifty_variables():
    f, space = lambda x: (x - 1.7) ** 2 @ np.arange(1, 51), et.Box(low=-3, high=4, dim=50)
    assert et.minimize(f, space, TrustRegion(), seed=1, target=1e-6, budget=300).reason == "target"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("flaw", ["rounding", "noise"])
def test_it_gets_down_to_the_flaws_of_an_output_and_claims_nothing(flaw, seed):
    rng = np.random.default_rng(seed)
    spoil = {"rounding": lambda y: round(y, 2), "noise": lambda y: y + rng.normal(0, 0.01)}[flaw]
    result = et.minimize(lambda x: spoil(bowl(x)), BOX, TrustRegion(), seed=seed)
    assert (result.reason, bowl(result.x) < 0.05) == ("stagnated", True)
    assert result.evaluations < 250


def test_at_kinks_it_mostly_gets_close_and_makes_no_false_claim():
    f = lambda x: abs((x - 1.7) @ ROTATION).sum()  # noqa: E731
    results = [et.minimize(f, BOX, TrustRegion(), seed=seed) for seed in range(7)]
    assert all(result.f < 1e-6 or result.reason == "stagnated" for result in results)
    assert np.median([result.f for result in results]) < 0.01  # where one run stalls is luck


@pytest.mark.parametrize("outside", [np.nan, np.inf, 1e9, 1e300])
@pytest.mark.parametrize("seed", range(3))
def test_it_finds_an_optimum_near_a_cliff(outside, seed):
    f = lambda x: bowl(x) if x.max() < 2 else outside  # noqa: E731
    guess = np.random.default_rng(seed).uniform(-3, 2, 5)
    assert et.minimize(f, BOX, TrustRegion(), seed=1, guess=guess).f < 1e-8


@pytest.mark.parametrize("seed", range(3))
def test_it_loses_little_to_random_crashes(seed):
    rng = np.random.default_rng(seed)
    f = lambda x: np.nan if rng.random() < 0.1 else bowl(x)  # noqa: E731
    assert et.minimize(f, BOX, TrustRegion(), seed=seed).f < 1e-8


def test_it_follows_a_constraint():
    opt = et.Optimizer(BOX, TrustRegion(), seed=1)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, batch.x.sum(axis=1), violation=(batch.x**2).sum(axis=1) - 5)
    assert opt.result().f == pytest.approx(-5, abs=1e-4)


def test_known_points_take_the_place_of_a_design():
    points = 1 + np.random.default_rng(0).normal(0, 0.5, (20, 5))
    known = [(x, bowl(x)) for x in [*points, points[0]]]
    assert et.minimize(bowl, BOX, TrustRegion(), seed=1, known=known, budget=10).f < 1e-4


def test_its_first_steps_follow_the_scale():
    _, rows = descend(bowl, scale=0.01)
    assert abs(rows[1:11] - rows[0]).max() == pytest.approx(0.002)


def test_it_gives_up_behind_a_rival():
    alone, behind = descend(optimize.rosen)[0], descend(optimize.rosen, rival=Score(0, -100))[0]
    assert behind.reason == "stagnated"
    assert behind.evaluations < alone.evaluations / 2


def test_its_shape_is_the_inverse_hessian():
    shape = descend(lambda x: bowl(x, 1e3))[0].search.shape()
    product = shape @ (ROTATION * np.geomspace(1, 1e3, 5)) @ ROTATION.T
    assert product / product[0, 0] == pytest.approx(np.eye(5), abs=0.05)


def test_it_refuses_a_space_without_reals():
    with pytest.raises(ValueError, match="needs 1 to 100 real variables, got 0"):
        et.Optimizer(et.Lattice(low=0, high=5, dim=2), TrustRegion(), seed=1)
