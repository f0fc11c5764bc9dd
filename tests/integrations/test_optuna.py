import math
import pickle
import threading

import numpy as np
import optuna
import pytest
from optuna.distributions import FloatDistribution
from optuna.trial import TrialState

import evotell as et
from evotell.integrations.optuna import EvotellSampler
from evotell.integrations.optuna.conditions import Conditions
from evotell.integrations.optuna.terms import axes_of

optuna.logging.set_verbosity(optuna.logging.ERROR)

PLANE = {"x": FloatDistribution(-5, 5), "y": FloatDistribution(-5, 5)}


def sphere(trial):
    return sum((trial.suggest_float(name, -5, 5) - 1) ** 2 for name in "xy")


def new_study(strategy=None, search_space=None, **arguments):
    sampler = EvotellSampler(strategy, seed=1, search_space=search_space)
    return optuna.create_study(sampler=sampler, **arguments)


def optimized(f, trials, strategy=None, search_space=None, **arguments):
    study = new_study(strategy, search_space, **arguments)
    study.optimize(f, n_trials=trials, catch=ArithmeticError)
    return study


def points(study):
    return [tuple(trial.params.values()) for trial in study.trials]


def test_every_kind_of_parameter_is_optimized():
    def f(trial):
        return (
            math.log10(trial.suggest_float("rate", 1e-5, 10, log=True) / 0.01) ** 2
            + (trial.suggest_float("dose", 0.05, 0.95, step=0.1) - 0.35) ** 2
            + (trial.suggest_int("odd", 1, 9, step=2) - 7) ** 2
            + math.log(trial.suggest_int("units", 1, 64, log=True) / 12) ** 2
            + (trial.suggest_categorical("kind", ["a", None, 3]) is not None)
            + trial.suggest_int("pinned", 0, 0)
        )

    best = optimized(f, 800).best_params
    rate = pytest.approx(0.01, rel=0.1)
    assert best == {"rate": rate, "dose": 0.35, "odd": 7, "units": 12, "kind": None, "pinned": 0}


@pytest.mark.parametrize("strategy", [et.GA(), et.IPOP(inner=et.CMAES())], ids=str)
def test_both_directions_give_the_same_trials(strategy):
    down = optimized(sphere, 80, strategy)
    up = optimized(lambda trial: -sphere(trial), 80, strategy, direction="maximize")
    assert points(up) == points(down)


@pytest.mark.parametrize(("search_space", "known"), [(PLANE, 0), (None, 1)])
def test_the_space_is_learnt_from_the_first_trial_unless_it_is_given(spy, search_space, known):
    strategy, setups = spy
    optimized(sphere, 5, strategy, search_space)
    assert setups[-1].known.rows.shape == (known, 2)


def test_failed_trials_are_avoided():
    def f(trial):
        value = sphere(trial)
        return value / (trial.params["x"] > 0.5)

    study = optimized(f, 300, et.CMAES())
    states = [trial.state for trial in study.trials]
    assert TrialState.FAIL in states[:100]
    assert TrialState.FAIL not in states[-50:]
    assert study.best_value < 1e-4


def test_pruned_trials_guide_the_search_but_rank_behind_complete_ones():
    def f(trial):
        value = sphere(trial)
        if value > 0.01:
            trial.report(value - 100, step=0)
            raise optuna.TrialPruned
        return value

    assert optimized(f, 300, et.CMAES()).best_value < 1e-4


def test_it_works_under_hyperband():
    def f(trial):
        value = sphere(trial)
        for step in range(4):
            trial.report(value + 1 / (step + 1), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return value

    pruner = optuna.pruners.HyperbandPruner(max_resource=4)
    assert optimized(f, 150, et.CMAES(), pruner=pruner, study_name="fixed").best_value < 0.01


def test_infinite_values_are_taken():
    study = optimized(lambda t: math.copysign(math.inf, sphere(t) - 9), 60, et.CMAES())
    assert study.best_value == -math.inf


@pytest.mark.skipif(not hasattr(optuna.Trial, "set_constraint"), reason="new in Optuna 5")
def test_constraints_are_honoured():
    def f(trial):
        value = sphere(trial)
        trial.set_constraint("sum", sum(trial.params.values()) - 1)
        return value

    assert optimized(f, 400, et.CMAES()).best_value == pytest.approx(0.5, abs=1e-3)


def test_threads_share_one_search():
    together = threading.Barrier(4, timeout=60)

    def f(trial):
        value = sphere(trial)
        together.wait()
        return value

    study = new_study(et.CMAES())
    study.optimize(f, n_trials=500, n_jobs=4)
    assert len(set(points(study)[:200])) == 200
    assert study.best_value < 1e-3


def test_a_trial_that_never_ends_does_not_stall_the_study():
    study = optimized(sphere, 10, et.CMAES())
    sphere(study.ask())
    study.optimize(sphere, n_trials=300)
    assert study.best_value < 1e-4


def test_enqueued_parameters_override_ours_and_do_not_mislead_the_search():
    plain, study = optimized(sphere, 60, et.CMAES()), optimized(sphere, 30, et.CMAES())
    study.enqueue_trial({"x": -5})
    study.enqueue_trial({"x": 5, "y": 5})
    study.optimize(sphere, n_trials=32)
    trials = points(study)
    assert (trials[30][0], trials[31]) == (-5, (5, 5))
    assert trials[:30] + trials[32:] == points(plain)


def test_an_enqueued_point_outside_the_space_is_survived():
    study = optimized(sphere, 3)
    study.enqueue_trial({"x": 7})
    with pytest.warns(UserWarning, match="out of range"):
        study.optimize(sphere, n_trials=3)
    assert {trial.state for trial in study.trials} == {TrialState.COMPLETE}


def test_conditional_parameters_are_optimized():
    def f(trial):
        if trial.suggest_categorical("model", ["line", "plane"]) == "line":
            return 20 + trial.suggest_float("slope", 0, 1)
        return sphere(trial)

    assert optimized(f, 500).best_value < 1e-4


def test_a_range_that_depends_on_another_parameter_is_optimized():
    def f(trial):
        high = trial.suggest_float("high", 0.1, 4)
        return (high - 3) ** 2 + (trial.suggest_float("low", 0, high) - 1) ** 2

    assert optimized(f, 300, et.CMAES()).best_value < 1e-4


def test_a_resumed_study_goes_on_from_its_best_trials_without_repeating_any():
    study = pickle.loads(pickle.dumps(optimized(sphere, 150, et.GA())))
    study.optimize(sphere, n_trials=40)
    values = [trial.value for trial in study.trials]
    assert np.median(values[150:]) < np.median(values[:20]) / 10
    assert not set(points(study)[:20]) & set(points(study)[150:])


def test_one_sampler_serves_several_studies():
    first = optimized(sphere, 20)
    second = optuna.create_study(sampler=first.sampler)
    second.optimize(sphere, n_trials=20)
    assert points(second) == points(first)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_second_study_of_the_same_name_starts_afresh(deleted):
    shared = {"study_name": "same", "storage": optuna.storages.InMemoryStorage()}
    first = optimized(sphere, 20, **shared)
    before = points(first)
    if deleted:
        optuna.delete_study(**shared)
    second = optuna.create_study(
        sampler=first.sampler, **shared if deleted else {"study_name": "same"}
    )
    second.optimize(sphere, n_trials=20)
    assert points(second) == before


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize("seeds", [(1, 2, 3), (1, 1, 1)])
def test_samplers_that_share_a_study_do_not_repeat_each_other(seeds, at_once):
    def f(trial):
        return sphere(trial) + math.cos(3 * trial.params["x"]) + trial.params["y"] ** 4

    shared = {"study_name": "shared", "storage": optuna.storages.InMemoryStorage()}
    study = optimized(f, 3, **shared)
    workers = [optuna.load_study(sampler=EvotellSampler(seed=s), **shared) for s in seeds]
    for _ in range(20):
        trials = ((worker, worker.ask()) for worker in workers)
        for worker, trial in list(trials) if at_once else trials:
            worker.tell(trial, f(trial))
    assert len(set(points(study))) >= 60  # of 63


@pytest.mark.parametrize("first", [1, 2, 70])
def test_a_range_that_has_grown_offers_all_of_its_values(first):
    def f(trial):
        return (trial.suggest_int("n", 1, 100 if trial.number else first) - 42) ** 2

    assert optimized(f, 100).best_params == {"n": 42}


def test_what_it_cannot_do_is_refused():
    with pytest.raises(TypeError, match=r"CMAES.*objective"):
        optimized(lambda trial: (0, 0), 1, et.CMAES(), PLANE, directions=["minimize", "minimize"])
    with pytest.raises(TypeError, match="strategy must be"):
        EvotellSampler("CMAES", seed=0)


def network(trial):
    kind = trial.suggest_categorical("kind", ["linear", "tree", "deep"])
    seed = trial.suggest_int("seed", 0, 9)
    if kind == "linear":
        return 1 + trial.suggest_float("alpha", 0, 1)
    rate = trial.suggest_float("rate", 0, 1)
    if kind == "tree":
        return 0.5 + rate
    layers = trial.suggest_int("layers", 1, 3)
    widths = [trial.suggest_float(f"width{i}", 0, 1) for i in range(layers)]
    return (rate - 0.3) ** 2 + sum((w - 0.7) ** 2 for w in widths) + abs(layers - 2) / 5 + 0 * seed


def test_the_trials_show_which_parameters_are_conditional():
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=1))
    study.optimize(network, n_trials=40)
    seen = {name: kind for trial in study.trials for name, kind in trial.distributions.items()}
    conditions = Conditions(axes_of(seen))
    for trial in study.trials:
        conditions.observe(trial.params)
    assert {name: (when.gate, when.values) for name, when in conditions.found().items()} == {
        "alpha": ("kind", ["linear"]),
        "rate": ("kind", ["tree", "deep"]),
        "layers": ("kind", ["deep"]),
        "width0": ("kind", ["deep"]),
        "width1": ("layers", [2, 3]),
        "width2": ("layers", [3]),
    }


def test_conditional_parameters_are_searched():
    assert optimized(network, 150).best_value < 1e-3


@pytest.mark.parametrize("strategy", [None, et.NSGA2(size=12)])
def test_several_objectives_lead_to_their_front(strategy):
    def f(trial):
        x, y = (trial.suggest_float(name, -5, 5) for name in "xy")
        return x**2 + (y - 1) ** 2, -((x - 2) ** 2) - (y - 1) ** 2

    front = optimized(f, 200, strategy, directions=["minimize", "maximize"]).best_trials
    near = [t.params["x"] for t in front if abs(t.params["y"] - 1) < 0.3]
    assert len(near) > 20
    assert np.ptp(near) > 1.2
