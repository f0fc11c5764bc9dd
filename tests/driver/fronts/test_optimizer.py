import math
import pickle

import numpy as np
import pandas as pd
import pytest

import evotell as et
from evotell.driver.fronts import optimizer
from tests.driver.fronts.problems import BOX, SMALL, bowls, run, same, undominated

NAMED = {"drag": "min", "lift": "max"}


def start(strategy=SMALL, **options):
    return et.ParetoOptimizer(BOX, strategy, **{"objectives": 2, "seed": 1, "budget": 45} | options)


def test_the_front_is_every_point_that_no_evaluation_dominates():
    front = run(start(budget=305, history=True))
    told = np.column_stack([front.history["f0"], front.history["f1"]])
    assert (len(told), front.reason) == (305, "budget")
    assert front.f.tolist() == undominated(told).tolist() == [list(bowls(x)) for x in front.x]
    assert len(front) > SMALL.size


def test_a_large_front_is_thinned_and_keeps_its_ends(monkeypatch):
    monkeypatch.setattr(optimizer, "MOST", 20)
    front = run(start(budget=400), lambda x: (x[0], -x[0]))
    assert len(front) == 20
    assert front.f.min(axis=0).tolist() == [front.history[name].min() for name in ("f0", "f1")]


@pytest.mark.parametrize("strategy", [SMALL, None], ids=str)
def test_scales_and_directions_never_matter(strategy):
    plain = run(start(strategy))
    scaled = run(start(strategy, objectives=NAMED), lambda x: np.multiply(bowls(x), (2**-90, -8)))
    assert np.array_equal(plain.x, scaled.x)
    assert np.array_equal(plain.f * (2**-90, -8), scaled.f)


def test_every_form_and_order_of_telling_gives_the_same_run():
    def by_columns(opt, batch, values):
        opt.tell(batch, {"f1": values[:, 1], "f0": list(values[:, 0])})

    def backwards(opt, batch, values):
        for candidate, (a, b) in zip(batch[::-1], values[::-1], strict=True):
            opt.tell(candidate.id, {"f1": b, "f0": a})

    def in_halves(opt, batch, values):
        opt.tell(batch[3:], values[3:])
        opt.tell(batch[:3], pd.DataFrame(values[:3]))

    for tell in (by_columns, backwards, in_halves):
        opt = start()
        while batch := opt.ask():
            tell(opt, batch, np.array([bowls(x) for x in batch.x]))
        assert same(opt.result(), run(start()))


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([1, 2, 3], {}, r"2 objectives are declared \(drag, lift\), but got 3 values"),
        (1.0, {}, "but got 1 value$"),
        ({"drag": 1, "lyft": 2}, {}, "'lyft' is none of them"),
        ({"drag": 1}, {}, "lift is missing"),
        ({"drag": 1, "lift": "2"}, {}, "the objective lift must be a number"),
        (["1", "2"], {}, "must be real numbers"),
        ([1.0, math.inf], {}, "lift: an infinitely good value"),
        ([1, 2], {"outputs": {"drag": 1}}, "an output cannot be called drag"),
    ],
)
def test_a_bad_result_is_named_and_changes_nothing(values, options, message):
    opt = start(objectives=NAMED)
    batch, before = opt.ask(), pickle.dumps(opt)
    calls = [
        lambda: opt.tell(batch[0], values, **options),
        lambda: opt.add([0] * 3, values, **options),
    ]
    if not options:
        calls.append(lambda: opt.tell(batch, [[0.0, 0.0]] * 9 + [values]))
    for call in calls:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    with pytest.raises(ValueError, match="10 candidates need 10"):
        opt.tell(batch, np.zeros((2, 10)))
    assert pickle.dumps(opt) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objectives": 1}, "2 to 30 objectives"),
        ({"objectives": ["min", "max"]}, "a count, or directions by name"),
        ({"objectives": {"a": "min", "b": "least"}}, 'b must be "min" or "max"'),
        ({"objectives": {"a": "min", "violation": "min"}}, "cannot be called 'violation'"),
        ({"history": "improvements"}, "history must be a bool"),
        ({"known": [([0, 0, 0], [1, 2, 3])]}, r"known\[0\]: 2 objectives"),
        ({"strategy": et.CMAES()}, "CMAES cannot serve several objectives"),
        ({"strategy": et.BIPOP(inner=SMALL)}, "BIPOP cannot serve several objectives"),
        ({"strategy": et.IPOP(inner=et.Auto())}, "Auto cannot serve"),
        ({"strategy": et.IPOP(inner=SMALL, stall=et.Stall())}, "stall rule"),
        ({"strategy": et.ParameterLess(inner=SMALL, compare="means")}, "no mean value"),
    ],
)
def test_a_bad_setting_is_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        start(**options)


def test_one_objective_and_several_are_not_mistaken_for_each_other(tmp_path):
    with pytest.raises(TypeError, match="NSGA2 needs several objectives"):
        et.Optimizer(BOX, et.IPOP(inner=SMALL), seed=1)
    start().save(tmp_path / "several")
    et.Optimizer(BOX, et.GA(), seed=1).save(tmp_path / "one")
    with pytest.raises(et.CheckpointError, match="load it with ParetoOptimizer"):
        et.Optimizer.load(tmp_path / "several", BOX)
    with pytest.raises(et.CheckpointError, match="has one objective"):
        et.ParetoOptimizer.load(tmp_path / "one", BOX)


@pytest.mark.parametrize("strategy", [SMALL, None], ids=str)
@pytest.mark.parametrize(
    ("f", "reason", "many"),
    [
        (lambda x: (7.0, x @ x), "budget", False),
        (lambda x: (x @ x, 2 * (x @ x)), "budget", False),
        (lambda x: (7.0, 7.0), "flat", False),
        (lambda x: np.round(bowls(x)), "budget", True),
        (lambda x: (x[0], math.inf if x[1] > 0 else -x[0]), "budget", True),
        (
            lambda x: math.nan if x[1] > 0 else (x[0], -x[0] if x[2] > 0 else math.nan),
            "budget",
            True,
        ),
        (lambda x: (8e307 * x[0], -1e-300 * x[0]), "budget", True),
    ],
    ids=["constant", "agreeing", "flat", "duplicates", "inf", "nan", "extreme"],
)
def test_odd_objectives_work(strategy, f, reason, many):
    front = run(start(strategy), f)
    told = np.column_stack([front.history["f0"], front.history["f1"]])
    failed = np.isnan(told).any(axis=1)
    assert (front.reason, len(front) > 1, front.failures) == (reason, many, failed.sum())
    assert front.f.tolist() == undominated(told[~failed]).tolist()
    assert front.hypervolume() > 0
    assert list(front.knee().f.values()) in front.f.tolist()


def test_failures_are_counted_and_leave_no_result():
    opt = start(budget=10)
    opt.fail(opt.ask(), "no licence")
    with pytest.raises(et.NoResult, match=r"all 10 evaluations failed.*no licence"):
        opt.result()


@pytest.mark.parametrize("strategy", [SMALL, None], ids=str)
def test_constraints_and_outputs_come_with_each_point(strategy):
    def f(x):
        return et.WithOutputs(et.Constrained(bowls(x), {"edge": 0.5 - x[0]}), first=x[0])

    front = run(start(strategy), f)
    assert front.outputs["first"].tolist() == [x[0] for x in front.x]
    assert front.constraints["edge"].max() <= 0 == front.violation
    assert front[-1].constraints["edge"] == 0.5 - front[-1].outputs["first"]
    assert np.array_equal(front.history["first"], front.history["x0"])
    hopeless = run(start(strategy), lambda x: et.Constrained(bowls(x), 3 - x[0]))
    assert (hopeless.reason, hopeless.hypervolume()) == ("infeasible", 0)
    assert hopeless.violation == hopeless.history["violation"].min()


def test_outputs_may_begin_late_and_objectives_may_have_any_name():
    opt = start(objectives={"size": "min", "value": "max"})
    batch = opt.ask()
    opt.tell(batch[0], [1, 1])
    opt.tell(batch[1], [2, 2], outputs={"cost": 5})
    for table in (opt.result().history, opt.result().table()):
        assert table["size"].tolist() == table["value"].tolist() == [1, 2]
        np.testing.assert_equal(table["cost"], [np.nan, 5])


@pytest.mark.parametrize("source", ["front", "table", "pairs", "checkpoint", "csv"])
def test_a_warm_start_keeps_the_earlier_front(source, tmp_path):
    earlier = run(opt := start(objectives=NAMED))
    opt.save(tmp_path / "run")
    pd.DataFrame(earlier.history).to_csv(tmp_path / "run.csv")
    known = {
        "front": earlier,
        "table": pd.DataFrame(earlier.table()),
        "pairs": [(point.x, point.f) for point in earlier],
        "checkpoint": tmp_path / "run",
        "csv": tmp_path / "run.csv",
    }[source]
    warm = start(None, objectives=NAMED, known=known)
    assert warm.evaluations == 0
    assert np.array_equal(warm.result().f, earlier.f)
    assert run(warm).hypervolume([20, 0]) >= earlier.hypervolume([20, 0])


@pytest.mark.parametrize("strategy", [SMALL, None, et.ParameterLess(inner=SMALL)], ids=str)
def test_guesses_go_first_and_added_results_cost_nothing(strategy):
    opt = start(strategy, guesses=[[0, 0, 0]])
    opt.add([1, 1, 1], [3, 0])
    opt.tell(opt.ask(), [[0, 3]])
    opt.add([0.5] * 3, {"f0": 0.75, "f1": 0.75}, outputs={"cost": 2})
    front = run(opt)
    assert (front.evaluations, front.f[0].tolist(), front.f[-1].tolist()) == (45, [0, 3], [3, 0])
    assert front.knee().outputs == {"cost": 2}
    opt.set_limits(budget=50)
    assert run(opt).evaluations == 50


@pytest.mark.parametrize("strategy", [et.NSGA2(size=20), et.IPOP(inner=SMALL)], ids=str)
def test_with_no_budget_it_ends_once_the_front_has_stopped_growing(strategy):
    front = run(start(strategy, budget=None))
    assert front.reason == "stagnated"
    assert front.hypervolume([3, 3]) > 0.98 * 7.5


def test_the_default_too_ends_by_itself():
    opt = et.ParetoOptimizer(et.Permutations(8), objectives=2, seed=1)
    front = run(opt, lambda x: (x[0] + x[1], x[2] - x[0]))
    assert (front.reason, front.f[0].tolist(), front.f[-1].tolist()) == (
        "stagnated",
        [1, 1],
        [8, -7],
    )
