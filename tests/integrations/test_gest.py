import math
import pickle

import numpy as np
import pandas as pd
import pytest
from gest_api import Generator
from gest_api.vocs import VOCS, ContinuousVariable

import evotell as et
from evotell.integrations.gest import EvotellGenerator

PLANE = {"x": [-5, 5], "y": [-5, 5]}


def generator(strategy=None, variables=PLANE, direction="MINIMIZE", **vocs):
    vocs = VOCS(variables=variables, objectives={"f": direction}, **vocs)
    return EvotellGenerator(vocs, strategy, seed=1)


def sphere(p):
    return {"f": (p["x"] - 1) ** 2 + (p["y"] - 1) ** 2}


def drive(gen, outputs, rounds, batch):
    results = []
    for _ in range(rounds):
        told = [point | outputs(point) for point in gen.suggest(batch)]
        gen.ingest(told[::-1])
        results += told
    return results


@pytest.mark.parametrize("batch", [None, 4, 7])
def test_it_finds_the_optimum_in_batches_of_any_size(batch):
    gen = generator()
    assert isinstance(gen, Generator)
    assert min(r["f"] for r in drive(gen, sphere, 100, batch)) < 1e-6
    gen.finalize()


def test_maximizing_the_negative_gives_the_same_points():
    up = drive(generator(direction="MAXIMIZE"), lambda p: {"f": -sphere(p)["f"]}, 10, 5)
    assert [r["x"] for r in up] == [r["x"] for r in drive(generator(), sphere, 10, 5)]


@pytest.mark.parametrize("strategy", [None, et.CMAES(size=4), et.GA()], ids=str)
def test_suggest_gives_exactly_as_many_as_asked_with_nothing_ingested(strategy):
    gen = generator(strategy, constants={"alpha": 0.5})
    batches = [gen.suggest(n) for n in (3, 0, 50, 1, np.int64(2))]
    points = [point for batch in batches for point in batch]
    assert [len(batch) for batch in batches] == [3, 0, 50, 1, 2]
    assert len({p["_id"] for p in points}) == len({p["x"] for p in points}) == 56
    assert {(*p, p["alpha"]) for p in points} == {("x", "y", "alpha", "_id", 0.5)}
    with pytest.raises(ValueError, match="num_points"):
        gen.suggest(-1)


def test_it_goes_on_after_the_strategy_has_converged():
    values = [r["f"] for r in drive(generator(et.CMAES()), sphere, 250, 6)]
    settled = np.flatnonzero(np.array(values) < 1e-10)[0]
    assert max(values[settled:]) > 1


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"_id": 99, "f": 0}, "_id 99 was never"),
        ({"_id": 0, "f": 0}, "_id 0 .* already"),
        ({"_id": 1, "f": "1.5"}, "f must be a number"),
        ({"x": 9, "y": 0, "f": 0}, "x: 9 is not in"),
        ({"x": 0, "f": 0}, "y is missing"),
    ],
)
def test_a_bad_result_is_named_and_changes_nothing(bad, cause):
    gen = generator()
    results = [point | sphere(point) for point in gen.suggest(2)]
    with pytest.raises((TypeError, ValueError), match=rf"results\[1\]: {cause}"):
        gen.ingest([results[0], bad])
    gen.ingest(results)
    with pytest.raises(ValueError, match="already"):
        gen.ingest(results[:1])


@pytest.mark.parametrize("rounds_before", [0, 20])
def test_the_search_moves_to_outside_data_only_if_that_is_the_best(spy, rounds_before):
    strategy, setups = spy
    gen = generator(strategy)
    drive(gen, sphere, rounds_before, 6)
    # Through a table, the outside result gets NaN for its id, and the others get floats.
    own = [point | sphere(point) for point in gen.suggest(6 if rounds_before else 0)]
    gen.ingest(pd.DataFrame([*own, {"x": -4, "y": 0, "f": -1}]).to_dict("records"))
    drive(gen, sphere, 1, 6)
    assert setups[-1].known.rows[0].tolist() == [0.1, 0.5]
    setups.clear()
    gen.ingest([{"x": 3, "y": 3, "f": 8}])
    drive(gen, sphere, 1, 6)
    assert not setups


@pytest.mark.parametrize(
    ("rule", "sign"), [(["LESS_THAN", 1], 1), (["GREATER_THAN", -1], -1), (["BOUNDS", -9, 1], 1)]
)
def test_constraints_move_the_search_to_the_best_feasible_point(rule, sign):
    gen = generator(et.CMAES(), constraints={"c": rule})
    last = drive(gen, lambda p: sphere(p) | {"c": sign * (p["x"] + p["y"])}, 90, 6)[-1]
    assert (last["x"], last["y"]) == pytest.approx((0.5, 0.5), abs=0.05)


@pytest.mark.parametrize("failure", [{"f": None}, {"f": math.nan}, {"xopt_error": True}])
def test_failures_are_avoided(failure):
    results = drive(generator(), lambda p: failure if p["x"] < 0 else sphere(p), 60, 6)
    assert min(r["f"] for r in results if r["x"] >= 0) < 1e-4


def test_a_failure_needs_no_constraints_but_a_success_does():
    gen = generator(constraints={"c": ["LESS_THAN", 0]})
    crashed, fine = gen.suggest(2)
    with pytest.raises(ValueError, match=r"results\[1\]: the constraint c is missing.*observables"):
        gen.ingest([crashed | {"f": math.nan}, fine | {"f": 1}])


def test_an_objective_that_never_comes_is_warned_of():
    with pytest.warns(RuntimeWarning, match="first 12 results has the objective f") as caught:
        drive(generator(), lambda p: {"F": 1}, 9, 4)
    assert len(caught) == 1


def test_the_table_of_an_earlier_run_is_outside_data_whatever_its_ids(spy):
    strategy, setups = spy
    gen = generator(strategy)
    gen.add_data(None)
    table = pd.DataFrame({"x": [-4, 9, 0], "y": 0, "f": [1, 0, math.nan], "_id": [0, 1, 2]})
    with pytest.warns(RuntimeWarning, match="1 rows .* x: 9 is not in"):
        gen.add_data(table)
    gen.suggest(1)
    assert setups[-1].known.rows.tolist() == [[0.1, 0.5]]


def test_discrete_and_integer_variables():
    variables = {
        "size": {64, 1, 8, 512, 0.5},
        "kind": {"b", "a", None},
        "n": ContinuousVariable(domain=[0.5, 3], dtype="int"),
    }
    gen = generator(variables=variables)
    space = gen._runs.space
    assert space.fingerprint().startswith(
        "size in {0.5, 1, 8, 64, 512} in order; kind in {'a', 'b'"
    )
    assert space.domain.unordered.tolist() == [False, True, False]
    points = gen.suggest(300)
    assert [{p[name] for p in points} for name in variables] == [
        variables["size"],
        variables["kind"],
        {1, 2, 3},
    ]


@pytest.mark.parametrize(
    ("vocs", "cause"),
    [
        ({"objectives": {}}, "got none"),
        ({"objectives": {"f": "EXPLORE"}}, "ExploreObjective"),
        ({"variables": {"t": "CONTEXTUAL"}}, "variable t .*Contextual"),
        ({"variables": {"t": [0, math.inf]}}, "variable t .*finite"),
        ({"variables": {"t": ContinuousVariable(domain=[0, 1], dtype=(float, (3,)))}}, "dtype"),
    ],
)
def test_an_unsuitable_problem_is_refused(vocs, cause):
    with pytest.raises(ValueError, match=cause):
        EvotellGenerator(
            VOCS(**{"variables": PLANE, "objectives": {"f": "MINIMIZE"}} | vocs), seed=0
        )


def test_a_new_generator_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(generator())).suggest(3) == generator().suggest(3)


def test_several_objectives_under_a_constraint_lead_to_their_front():
    def outputs(p):
        x, rise = p["x"], (p["y"] - 1) ** 2
        return {"cost": x**2 + rise, "gain": -((x - 2) ** 2) - rise, "c": x}

    objectives = {"cost": "MINIMIZE", "gain": "MAXIMIZE"}
    vocs = VOCS(variables=PLANE, objectives=objectives, constraints={"c": ["LESS_THAN", 1.5]})
    gen = EvotellGenerator(vocs, seed=1)
    gen.ingest([{"x": 1.0, "y": 1.0} | outputs({"x": 1.0, "y": 1.0})])
    late = drive(gen, outputs, 30, 5)[-50:]
    on_the_front = [r["x"] for r in late if abs(r["y"] - 1) < 0.2 and -0.1 < r["x"] < 1.5]
    assert len(on_the_front) > 25
    assert np.ptp(on_the_front) > 1
