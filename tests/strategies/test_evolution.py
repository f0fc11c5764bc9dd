"""What all of the population strategies promise."""

import numpy as np
import pytest

import evotell as et
from evotell.authoring import Cube, Scored, Scores, Setup, Stream
from evotell.strategies.de import DE
from evotell.strategies.ep import EP
from evotell.strategies.es import ES
from evotell.testing import check_strategy

SELF_STOPPING = [DE(), ES(), ES(size=4, parents=1, selection="plus"), EP()]
ALL = [et.GA(), et.SteadyStateDE(), *SELF_STOPPING]
BOX = et.Box(low=-3, high=7, dim=4)
LATTICE = et.Lattice(low=-30, high=70, dim=4)


def run(strategy, space, f, **settings):
    opt = et.Optimizer(space, strategy, seed=1, **settings)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, f(batch.x))
    return opt.result()


def sphere(x):
    return (x * x).sum(axis=-1)


@pytest.mark.parametrize("space", [BOX, LATTICE, et.Box(low=0, high=1, dim=1)], ids=repr)
@pytest.mark.parametrize("strategy", [*SELF_STOPPING, DE(variant="rand/2", size=4)], ids=str)
def test_contracts(strategy, space):
    check_strategy(strategy, space)


@pytest.mark.parametrize("controller", [et.IPOP, et.BIPOP, et.ParameterLess, et.Coupled])
@pytest.mark.parametrize("inner", [DE(size=4), ES(size=2), EP(size=1)], ids=str)
def test_contracts_under_each_controller(controller, inner):
    check_strategy(controller(inner=inner), BOX)


@pytest.mark.parametrize("space", [BOX, LATTICE], ids=["box", "lattice"])
@pytest.mark.parametrize("strategy", SELF_STOPPING, ids=str)
def test_it_stops_by_itself_at_the_optimum(strategy, space):
    result = run(strategy, space, sphere, budget=20_000)
    assert result.reason == "converged" or (space is LATTICE and result.reason == "stagnated")
    assert result.f < 1e-9


@pytest.mark.parametrize("strategy", SELF_STOPPING, ids=str)
def test_scaling_the_values_changes_nothing(strategy):
    plain, scaled = (run(strategy, BOX, lambda x, k=k: k * sphere(x)) for k in (1, 2.0**-40))
    assert (plain.evaluations, plain.x.tolist()) == (scaled.evaluations, scaled.x.tolist())


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_it_finds_an_optimum_in_a_corner(strategy):
    result = run(strategy, BOX, lambda x: (x + 3).sum(axis=1), budget=8000, target=1e-6)
    assert result.reason == "target"


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_it_keeps_workers_busy_and_learns_from_stale_results(strategy):
    opt = et.Optimizer(BOX, strategy, seed=1, budget=20_000, target=1e-3)
    out = []
    while not opt.done:
        out += opt.ask(70 - len(out))
        assert len(out) == 70
        opt.tell(out[:30], [sphere(candidate.x) for candidate in out[:30]])
        del out[:30]
    assert opt.result().reason == "target"


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_it_breeds_from_known_points_without_evaluating_them_again(strategy):
    points = np.random.default_rng(1).normal(6, 0.01, (40, 4))
    opt = et.Optimizer(BOX, strategy, seed=1, known=[(x, sphere(x - 6)) for x in points])
    # Random points would be 4 away, and those of a first step of 0.2 of the range about 1.
    assert np.median(abs(opt.ask(40).x - 6)) < 1.5


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_a_scale_draws_the_first_population_together(strategy):
    domain, stream = BOX.domain, Stream.from_seed(1)
    search = strategy.start(domain, Setup(200, domain.nobody(), scale=0.01), stream)
    spread = np.ptp(search.ask(stream.child(0)).rows, axis=0)
    assert spread == pytest.approx([0.01] * 4, rel=0.1)


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_it_optimizes_a_real_an_integer_and_a_choice_at_once(strategy):
    domain = Cube(np.ones(3), np.array([0, 40, 7]), np.array([False, False, True]))
    penalties = np.array([1, 2, 3, 9, 0, 9, 1.5])  # the best choice lies between the two worst
    stream, best = Stream.from_seed(1), np.inf
    search = strategy.start(domain, Setup(20, domain.nobody()), stream.child(0))
    for _ in range(1000):
        proposal = search.ask(stream)
        rows, cells = proposal.rows, domain.cells(proposal.rows)
        assert np.array_equal(rows, domain.snap(rows))
        values = (rows[:, 0] - 0.8) ** 2 + abs(cells[:, 1] - 31) / 10 + penalties[cells[:, 2]]
        search.tell(Scored(rows, Scores.of(values), proposal.note))
        if (best := min(best, values.min())) < 1e-6 or search.stop():
            break
    assert best < 1e-6
