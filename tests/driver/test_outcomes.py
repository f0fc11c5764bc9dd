"""Constraints one by one, and other outputs, through every way in."""

import math
import pickle

import numpy as np
import pytest

import evotell as et
from evotell.driver.records import history
from evotell.driver.storage import journal

BOX = et.Box(low=-2, high=3, dim=2)


def design(x):
    """The nearest point to 0 with a sum of 1 and x0 at least 0.75 is (0.75, 0.25)."""
    rules = {"sum": et.Equal(x.sum() - 1, tolerance=1e-9), "least": 0.75 - x[0]}
    return et.WithOutputs(et.Constrained(x @ x, rules), cost=3 * x[1])


@pytest.mark.parametrize("workers", [None, 2])
def test_the_result_and_the_history_have_them_by_name(workers):
    result = et.minimize(design, BOX, seed=1, budget=150, workers=workers, reproducible=True)
    assert result.x == pytest.approx([0.75, 0.25], abs=1e-7)
    assert result.constraints == {"sum": result.x.sum() - 1, "least": 0.75 - result.x[0]}
    assert (result.broken, result.outputs) == ((), {"cost": 3 * result.x[1]})
    assert result.history["cost"].tolist() == (3 * result.history["x1"]).tolist()


def test_columns_rows_and_single_candidates_give_the_same_run():
    def columns(opt, batch):
        x = batch.x
        rules = {"sum": et.Equal(x.sum(axis=1) - 1, tolerance=1e-9), "least": 0.75 - x[:, 0]}
        opt.tell(batch, [p @ p for p in x], violation=rules, outputs={"cost": 3 * x[:, 1]})

    def singly(opt, batch):
        for candidate in batch[::-1]:
            opt.tell(candidate, design(candidate.x))

    runs = []
    for tell in (columns, singly, lambda opt, batch: opt.tell(batch, map(design, batch.x))):
        opt = et.Optimizer(BOX, seed=1, budget=80)
        while not opt.done:
            tell(opt, opt.ask())
            opt = pickle.loads(pickle.dumps(opt))
        runs.append((opt.result().x.tolist(), opt.result().outputs))
    assert runs[0] == runs[1] == runs[2]


def test_a_matrix_has_a_row_for_each_candidate_and_unnamed_constraints_are_numbered():
    opt = et.Optimizer(BOX, et.CMAES(size=4), seed=1)
    opt.tell(opt.ask(), [1, 2, 3, 4], violation=np.array([[2, 2], [-1, 3], [9, 0], [5, 5]]))
    result = opt.result()
    assert (result.f, result.violation) == (2, 3)
    assert (result.constraints, result.broken) == ({"g0": -1, "g1": 3}, ("g1",))


def test_a_vectorized_function_can_return_them():
    def f(x):
        return et.WithOutputs(et.Constrained(x.sum(axis=1), 1 - x), first=x[:, 0])

    result = et.minimize(f, BOX, seed=1, budget=60, vectorized=True)
    assert (result.f, result.outputs["first"]) == pytest.approx((2, 1))


def test_one_of_them_can_be_told_for_a_whole_batch():
    opt = et.Optimizer(BOX, et.CMAES(size=3), seed=1)
    opt.tell(opt.ask(), et.Constrained(np.array([1.0, 2.0, 3.0]), np.array([0.5, 0.0, 0.0])))
    assert (opt.result().f, opt.result().violation) == (2, 0)


def test_a_broken_inequality_spares_the_function_and_a_broken_equality_does_not():
    seen = []

    def f(x):
        seen.append(x)
        return et.Constrained(x @ x, [x[1] - 2])

    rules = [lambda x: 0.75 - x[0], et.Equal(lambda x: x.sum() - 1, tolerance=1e-9)]
    result = et.minimize(f, BOX, seed=1, budget=200, constraints=rules)
    assert result.x == pytest.approx([0.75, 0.25], abs=1e-7)
    assert list(result.constraints) == ["g0", "g1", "g2"]
    assert min(x[0] for x in seen) >= 0.75
    assert max(abs(x.sum() - 1) for x in seen) > 0.1


def test_an_infeasible_run_spends_its_budget_and_names_what_it_could_not_meet():
    rules = {"easy": lambda x: x[0] - 5, "hard": lambda x: 4 - x[1]}
    result = et.minimize(np.sum, BOX, et.CMAES(), seed=1, budget=3000, constraints=rules)
    assert (result.reason, result.broken, result.evaluations) == ("infeasible", ("hard",), 3000)


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"violation": {"a": 1}}, "constraints changed between evaluations: the first had 'b'"),
        ({"violation": {"a": 1, "b": et.Equal(0)}}, "other equalities"),
        ({"violation": {"a": True, "b": 1}}, "is a bool"),
        ({"violation": {"a": "1", "b": 1}}, "constraint a must be a number"),
        ({"outputs": {"cost": 1, "mass": 2}}, "the first lacked 'mass'"),
        ({"outputs": {"value": 1}}, "cannot be called value"),
        ({"residuals": [1, 2]}, "take the place of a value"),
    ],
)
def test_a_bad_tell_names_its_cause_and_changes_nothing(changed, cause):
    opt = et.Optimizer(BOX, et.CMAES(), seed=1)
    first, second, *_ = opt.ask()
    opt.tell(first, 1, violation={"a": 1, "b": 2}, outputs={"cost": 3})
    with pytest.raises((TypeError, ValueError), match=cause):
        opt.tell(second, 0, **changed)
    opt.tell(second, 0, violation={"b": -2, "a": -1})
    assert (opt.evaluations, opt.result().constraints) == (2, {"a": -1, "b": -2})
    assert opt.result().history["cost"] == pytest.approx([3, math.nan], nan_ok=True)


def test_in_a_loop_a_changed_length_is_a_failure_that_names_its_cause(caplog):
    lengths = iter([2] * 9 + [3] + [2] * 10)
    result = et.minimize(
        lambda x: et.Constrained(x @ x, [-1] * next(lengths)), BOX, seed=1, budget=20
    )
    assert (result.evaluations, result.failures) == (20, 1)
    assert "the first had 2, and this one has 3" in caplog.text


@pytest.mark.parametrize("part", [{"violation": [0, math.nan]}, {"outputs": {"a": math.nan}}])
def test_nan_in_any_part_is_a_failure(part):
    opt = et.Optimizer(BOX, seed=1)
    opt.tell(opt.ask()[0], 1, **part)
    assert opt.failures == 1


def test_a_known_point_keeps_its_constraints():
    known = [([0.75, 0.25], design(np.array([0.75, 0.25]))), ([0, 0], 0, [1, -1])]
    result = et.Optimizer(BOX, seed=1, known=known).result()
    assert (result.constraints, result.outputs) == ({"sum": 0, "least": 0}, {"cost": 0.75})


def test_the_journal_alone_restores_them(tmp_path):
    class Killed(BaseException):
        pass

    def dying(x):
        if next(calls) == 12:
            raise Killed
        return design(x)

    calls, options = iter(range(99)), {"seed": 1, "budget": 40, "checkpoint": tmp_path / "run"}
    with pytest.raises(Killed):
        et.minimize(dying, BOX, **options)
    assert journal.read(journal.path_of(tmp_path / "run"))
    resumed, straight = (
        et.minimize(dying, BOX, **options),
        et.minimize(design, BOX, seed=1, budget=40),
    )
    assert resumed.history["cost"].tolist() == straight.history["cost"].tolist()
    assert (resumed.constraints, next(calls)) == (straight.constraints, 41)


def test_outputs_stay_with_their_points_in_a_bounded_history(monkeypatch):
    monkeypatch.setattr(history, "CAPACITY", 2000)
    table = et.minimize(design, BOX, et.GA(), seed=1, budget=1500).history
    assert len(table["cost"]) < 250
    assert table["cost"].tolist() == (3 * table["x1"]).tolist()
