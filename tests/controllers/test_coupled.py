import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import evotell as et
from evotell.authoring import Cube, Population, Proposal, Search, Stream, state
from evotell.core.doubling import Clock
from evotell.problems import CFTPFunction, Rastrigin
from evotell.testing import check_strategy

SCHEDULES = ["forward", "backward", "paper"]
BOX = et.Box(low=-5, high=5, dim=2)
GRID = et.Lattice(low=-5, high=5, dim=2)


def sphere(x):
    return float(((x - [1, -2]) ** 2).sum())


def twin_wells(x):
    return float((abs(x[0]) - 4) ** 2 + x[1] ** 2)


def run(space, strategy, f, seed=0, **settings):
    """The result, and every point that was evaluated."""
    opt, asked = et.Optimizer(space, strategy, seed=seed, **settings), []
    while not opt.done:
        batch = opt.ask()
        asked += [tuple(candidate.x.tolist()) for candidate in batch]
        opt.tell(batch, [f(candidate.x) for candidate in batch])
    return opt.result(), asked


@pytest.mark.parametrize(
    ("schedule", "times"),
    [
        ("forward", [[1], [2], [3]]),
        ("backward", [[1], [2, 1], [4, 3, 2, 1]]),
        ("paper", [[1], [1, 2], [1, 2, 3, 4]]),
    ],
)
def test_each_schedule_applies_its_maps_in_its_order(schedule, times):
    maps = Stream.from_seed(0)
    clock = Clock(maps, schedule)
    for pass_ in times:
        for place, time in enumerate(pass_, 1):
            assert clock.map().address == maps.child(time).address
            assert clock.tick() == (place == len(pass_))
        clock.extend()


# Mean T and p of a separate implementation of the same rules, over 500 runs.
@pytest.mark.parametrize(
    ("schedule", "time", "share"),
    [("paper", 103, 0.994), ("backward", 105, 0.988), ("forward", 71, 0.990)],
)
def test_the_first_experiment_agrees_with_an_independent_simulation(schedule, time, share):
    problem = CFTPFunction(1)
    strategy = et.Coupled(inner=et.GEA(size=8, radius=0.01), schedule=schedule)
    ends = [
        run(problem.space, strategy, problem, seed, maximize=True)[0].coalescence
        for seed in range(150)
    ]
    times = [end.time for end in ends]
    assert abs(np.mean(times) - time) < 3 * np.std(times) * math.sqrt(1 / 150 + 1 / 500)
    solved = sum(set(end.values) == {problem.optimum} for end in ends)
    assert stats.binomtest(solved, 150, share).pvalue > 0.001
    assert schedule == "forward" or all(time.bit_count() == 1 for time in times)


def test_users_see_how_the_replicas_merged():
    result, _ = run(GRID, et.Coupled(inner=et.GEA(size=3), replicas=12), sphere)
    end = result.coalescence
    assert result.reason == "coalesced"
    steps, counts = zip(*end.distinct, strict=True)
    assert (end.distinct[0], end.distinct[-1]) == ((0, 12), (end.time, 1))
    assert (np.diff(steps) > 0).all()
    assert (np.diff(counts) < 0).all()
    assert list(end.values) == [sphere(x) for x in end.population] == [result.f] * 3
    assert Counter(replica.outcome for replica in result.runs) == {"merged": 11, "coalesced": 1}


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_memory_spares_evaluations_and_changes_nothing_else(schedule):
    settings = {"inner": et.GEA(size=2), "replicas": 5, "schedule": schedule}
    thrifty, once = run(GRID, et.Coupled(**settings), sphere)
    lavish, often = run(GRID, et.Coupled(**settings, remember=False), sphere)
    assert once == list(dict.fromkeys(often))
    assert len(once) < len(often)
    assert thrifty.coalescence.distinct == lavish.coalescence.distinct


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_the_cap_on_steps_ends_a_run_that_spends_no_budget(schedule):
    local = et.GEA(size=2, global_rate=0)
    strategy = et.Coupled(inner=local, schedule=schedule, max_steps=500)
    result, _ = run(GRID, strategy, twin_wells, budget=10**6)
    assert (result.reason, result.coalescence.time) == ("undecided", None)
    assert result.coalescence.distinct[-1][1] == 2
    assert result.coalescence.population == ()
    assert result.evaluations <= 121


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_cmaes_replicas_agree_on_a_bowl_once_they_have_settled(schedule):
    result, _ = run(BOX, et.Coupled(inner=et.CMAES(), replicas=3, schedule=schedule), sphere)
    assert result.reason == "coalesced"
    assert result.f < 1e-6
    assert result.coalescence.distinct[-1][1] == 1


def test_cmaes_replicas_that_stop_in_different_basins_are_undecided():
    result, _ = run(BOX, et.Coupled(inner=et.CMAES(step_size=0.02), replicas=6), twin_wells)
    assert result.reason == "undecided"
    assert [replica.outcome for replica in result.runs] == ["converged"] * 6


def test_restarts_find_what_single_runs_disagree_about():
    def tilted(x):
        return twin_wells(x) + 0.1 * x[0]

    inner = et.IPOP(inner=et.CMAES(step_size=0.02))
    result, _ = run(BOX, et.Coupled(inner=inner, replicas=4), tilted)
    assert result.reason == "coalesced"
    assert [replica.f for replica in result.runs] == pytest.approx([-0.4025] * 4)
    assert max(len(replica.runs) for replica in result.runs) > 1


def test_replicas_that_never_stop_or_agree_end_without_a_budget():
    strategy = et.Coupled(inner=et.GEA(size=2, global_rate=0), replicas=6)
    space = et.Box(low=[-5, 0], high=[5, 0])
    result, _ = run(space, strategy, lambda x: round(twin_wells(x), 1))
    assert result.reason == "undecided"
    assert result.evaluations < 100_000


class Darts(et.Strategy[Cube]):
    """Throws its first population from the step's stream, as a user's strategy may, and stops."""

    def start(self, domain, setup, stream, /):
        return Throw(domain, domain.nobody())


@state
class Throw(Search[None]):
    domain: Cube
    members: Population

    def ask(self, stream, /):
        return Proposal(stream.uniform((4, self.domain.width)), None)

    def tell(self, scored, /):
        self.members = scored[:]

    def population(self):
        return self.members

    def stop(self):
        return et.Reason.CONVERGED if len(self.members) else None


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_restarts_at_the_same_step_do_not_coalesce_falsely(schedule):
    inner = et.IPOP(inner=Darts(), restarts=20)
    result, asked = run(BOX, et.Coupled(inner=inner, replicas=3, schedule=schedule), sphere)
    assert result.reason == "undecided"
    assert len(asked) == 3 * 21 * 4


def test_rows_within_one_cell_are_one_point():
    _, asked = run(GRID, et.Coupled(inner=Darts(), replicas=100), sphere)
    assert len(asked) == len(set(asked))


def test_a_guess_does_not_become_every_replicas_start():
    strategy = et.Coupled(inner=et.CMAES(step_size=0.02), replicas=6)
    result, _ = run(BOX, strategy, twin_wells, guess=np.array([4.0, 0.0]))
    assert result.reason == "undecided"


def test_gea_on_reals_does_not_stop_at_the_first_shared_mutant():
    for seed in range(5):
        result, _ = run(BOX, et.Coupled(inner=et.GEA(size=2), replicas=2), sphere, seed)
        assert result.reason == "coalesced"
        assert result.f < 0.05


@pytest.mark.parametrize(
    ("strategy", "space"),
    [
        (et.Coupled(inner=et.GEA(size=3), replicas=et.Guarantee(fraction=0.2)), GRID),
        (
            et.Coupled(inner=et.CMAES(), replicas=et.Guarantee(fraction=0.2), schedule="backward"),
            BOX,
        ),
        (et.Coupled(inner=et.IPOP(inner=et.GEA(size=2)), replicas=3, schedule="paper"), GRID),
        (et.Coupled(inner=et.Coupled(inner=et.GEA(size=2), replicas=2), replicas=2), BOX),
        (
            et.ParameterLess(
                inner=et.Coupled(
                    inner=et.GEA(size=2), replicas=2, schedule="backward", remember=False
                )
            ),
            GRID,
        ),
    ],
    ids=str,
)
def test_contract(strategy, space):
    check_strategy(strategy, space)


def test_finding_the_same_optimum_a_rounding_error_better_does_not_delay_the_end():
    problem = Rastrigin(2)
    strategy = et.Coupled(inner=et.IPOP(inner=et.CMAES()), replicas=4)
    result, _ = run(problem.space, strategy, problem, seed=1)
    assert result.reason == "coalesced"
    assert result.f < 1e-9
    assert result.evaluations < 50_000


def test_known_points_are_not_evaluated_again():
    space = et.Lattice(low=0, high=9, dim=1)
    known = [(np.array([x]), x) for x in range(5)]
    _, asked = run(space, et.Coupled(inner=et.GEA()), lambda x: x[0], known=known)
    assert sorted(asked) == [(x,) for x in range(5, 10)]
