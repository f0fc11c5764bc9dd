import numpy as np
import pytest
from scipy import optimize

import evotell as et
from evotell.strategies.local.constrained.steps import Bowl, shortest


def under(value, *constraints):
    return et.Constrained(value, sum(max(0, excess) for excess in constraints))


def crescent(x):
    """Problem g06 of CEC 2006: a sliver between two circles, so not convex."""
    outer, inner = ((x - (6, 5)) ** 2).sum() - 82.81, 100 - ((x - 5) ** 2).sum()
    return under(((x - (10, 20)) ** 3).sum(), outer, inner)


def hock_schittkowski_100(x):
    a, b, c, d, e, f, g = x
    value = (a - 10) ** 2 + 5 * (b - 12) ** 2 + c**4 + 3 * (d - 11) ** 2 + 10 * e**6
    return under(
        value + 7 * f**2 + g**4 - 4 * f * g - 10 * f - 8 * g,
        2 * a**2 + 3 * b**4 + c + 4 * d**2 + 5 * e - 127,
        7 * a + 3 * b + 10 * c**2 + d - e - 282,
        23 * a + b**2 + 6 * f**2 - 8 * g - 196,
        4 * a**2 + b**2 - 3 * a * b + 2 * c**2 + 5 * f - 11 * g,
    )


def pressure_vessel(x):
    shell, head, radius, length = x
    cost = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return under(
        cost + shell**2 * (3.1661 * length + 19.84 * radius),
        0.0193 * radius - shell,
        0.00954 * radius - head,
        1_296_000 - np.pi * radius**2 * (length + 4 / 3 * radius),
    )


def on_a_line(x):
    return under(x**2 @ (1, 2, 4), abs(x.sum() - 1) - 1e-4)


PUBLISHED = {
    crescent: (et.Box(low=[13, 0], high=100), -6961.81387558),
    hock_schittkowski_100: (et.Box(low=-10, high=10, dim=7), 680.6300573744),
    pressure_vessel: (et.Box(low=[0, 0, 10, 10], high=[99, 99, 200, 200]), 5885.3327736),
    on_a_line: (et.Box(low=-1, high=2, dim=3), (1 - 1e-4) ** 2 / 1.75),
}


@pytest.mark.parametrize("f", PUBLISHED)
def test_most_descents_reach_the_known_optimum_in_few_evaluations(f):
    space, optimum = PUBLISHED[f]
    runs = [
        et.minimize(f, space, et.QuasiNewton(), seed=s, budget=150 * space.dim) for s in range(8)
    ]
    assert sum(not r.violation and r.f == pytest.approx(optimum, rel=1e-6) for r in runs) >= 6


@pytest.mark.parametrize("f", [crescent, pressure_vessel])
def test_the_default_agrees_on_the_known_optimum(f):
    space, optimum = PUBLISHED[f]
    result = et.minimize(f, space, seed=3, budget=40_000)
    assert (result.reason, result.f) == ("agreed", pytest.approx(optimum, rel=1e-7))


@pytest.mark.parametrize("total", [np.sum, np.max])
@pytest.mark.parametrize("seed", range(3))
def test_a_linear_program_ends_where_scipys_does(seed, total):
    rng = np.random.default_rng(seed)
    normals, prices = rng.normal(size=(15, 6)), rng.normal(size=6)
    result = et.minimize(
        lambda x: et.Constrained(prices @ x, total((normals @ x - 1).clip(0))),
        et.Box(low=-1, high=4, dim=6),
        et.QuasiNewton(),
        seed=seed,
    )
    assert result.reason == "converged"
    assert result.x == pytest.approx(optimize.linprog(prices, normals, [1] * 15, bounds=(-1, 4)).x)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_units_do_not_matter_and_infeasible_points_need_no_value(scale):
    def f(x):
        told = hock_schittkowski_100(x)
        value = np.inf if told.violation else scale * told.value
        return et.Constrained(value, told.violation / scale)

    space, optimum = PUBLISHED[hock_schittkowski_100]
    result = et.minimize(f, space, et.QuasiNewton(), seed=1)
    assert result.f / scale == pytest.approx(optimum, rel=1e-6)


def test_it_soon_gives_up_on_a_yes_or_no():
    space, f = et.Box(low=-1, high=4, dim=3), lambda x: under(x @ x, x.sum() < 1)
    assert et.minimize(f, space, et.QuasiNewton(), seed=1, guess=[0.1, 0.2, 0.3]).evaluations < 20


@pytest.mark.parametrize("noisy", [(1, 0), (0, 1)], ids=["value", "violation"])
def test_it_sees_through_slight_noise(noisy):
    def f(x):
        value, excess = np.multiply(noisy, 1e-6 * rng.normal())
        return under(x @ x + value, 1 - x.sum() + excess)

    space, rng = et.Box(low=-1, high=4, dim=3), np.random.default_rng(0)
    result = et.minimize(f, space, et.QuasiNewton(), seed=1, guess=[0.1, 0.2, 0.3])
    assert result.f == pytest.approx(1 / 3, abs=1e-4)


def test_it_resumes_bit_for_bit_from_every_step(tmp_path):
    space, _ = PUBLISHED[pressure_vessel]
    straight, resumed = (et.Optimizer(space, et.QuasiNewton(), seed=1) for _ in range(2))
    while not straight.done:
        resumed.save(tmp_path / "run")
        resumed = et.Optimizer.load(tmp_path / "run", space)
        batches = straight.ask(), resumed.ask()
        assert batches[0].x.tobytes() == batches[1].x.tobytes()
        told = [pressure_vessel(x) for x in batches[0].x]
        for opt, batch in zip((straight, resumed), batches, strict=True):
            opt.tell(batch, [t.value for t in told], violation=[t.violation for t in told])
    assert resumed.done


@pytest.mark.parametrize("seed", range(30))
def test_wild_results_cause_no_error_and_no_point_outside(seed):
    rng = np.random.default_rng(seed)
    opt = et.Optimizer(et.Box(low=-2, high=3, dim=1 + seed % 3), et.QuasiNewton(), seed=seed)
    while not opt.done:
        x = (batch := opt.ask()).x
        assert ((x >= -2) & (x <= 3)).all()
        scales = rng.choice([1, 1e-320, 1e300, np.nan], 2, p=[0.7, 0.1, 0.1, 0.1])
        values, violations = x.sum(axis=1) * scales[0], ((x**2).sum(axis=1) - 1) * scales[1]
        with np.errstate(all="raise"):
            opt.tell(batch, values, violation=violations)


@pytest.mark.parametrize("seed", range(10))
def test_a_step_solves_its_quadratic_program_as_scipy_does(seed):
    rng = np.random.default_rng(seed)
    point, normals, root = rng.random(4), rng.normal(size=(5, 4)), rng.normal(size=(4, 2))
    room = normals @ (rng.random(4) - point) + 0.05
    bowl = Bowl(1.0, rng.normal(size=4), root @ root.T, 0.3)
    theirs = optimize.minimize(
        lambda move: 0.15 * move @ move - bowl.gain(move),
        np.zeros(4),
        method="SLSQP",
        bounds=optimize.Bounds(-point, 1 - point),
        constraints=optimize.LinearConstraint(normals, ub=room),
        tol=1e-12,
    )
    step = bowl.lowest(point, normals, room)
    assert step.move == pytest.approx(theirs.x, abs=1e-5)
    assert step.blocked.tolist() == (normals @ theirs.x > room - 1e-7).tolist()


def test_there_is_no_step_where_the_planes_leave_no_room_in_the_cube():
    point, normals = np.array([0.2, 0.5]), np.array([[1.0, 0], [-1, 0]])
    assert shortest(point, normals, np.array([-0.1, 0.15])).move == pytest.approx([-0.1, 0])
    assert shortest(point, normals, np.array([-0.1, 0.05])) is None
    assert shortest(point, normals, np.array([-0.3, 0.5])) is None


def test_past_its_limit_on_variables_it_leaves_constraints_to_others_at_once():
    f = lambda x: under(x @ x, x.sum() + 90)  # noqa: E731
    result = et.minimize(f, et.Box(low=-1, high=4, dim=101), seed=1, budget=30, history=True)
    assert result.history["size"][1] > 1  # a population has taken over


@pytest.mark.parametrize("digits", [7, 8, 9, 10, 11, 12])
def test_a_total_violation_with_rounded_outputs_costs_little_more_than_an_exact_one(digits):
    weights = np.arange(1, 6)

    def f(x):
        value, total = (float(f"{v:.{digits}g}") for v in (weights @ (x - 1) ** 2, x.sum()))
        return et.Constrained(value, max(0, total - 2))

    space, target = et.Box(low=-5, high=5, dim=5), 9 / np.sum(1 / weights) + 1e-4
    runs = [
        et.minimize(f, space, et.QuasiNewton(), seed=s, target=target, budget=300) for s in range(6)
    ]
    assert sum(run.reason == "target" for run in runs) >= 5
