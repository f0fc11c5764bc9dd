"""What users of `Optimizer` can count on, whatever they tell it and in whatever order."""

import math
import pickle
import random
import subprocess
import sys
import threading
from itertools import permutations

import numpy as np
import pytest

import evotell as et
from tests.catalogue import SPACES
from tests.pages import ROOT

BOX = et.Box(low=-5, high=5, dim=3)
ON_BOXES = [et.Auto(), et.CMAES(), et.DE(), et.ES(), et.EP(), et.GA(), et.SteadyStateDE(), et.GEA()]


def sphere(x):
    return ((x - 1) ** 2).sum(axis=-1)


def run(opt, f):
    asked = []
    while not opt.done:
        batch = opt.ask()
        asked.append(batch.x)
        opt.tell(batch, f(batch.x))
    return np.concatenate(asked)


@pytest.mark.parametrize("values", list(permutations([math.nan, 3, 1])))
def test_nan_is_a_failure_in_any_place(values):
    opt = et.Optimizer(BOX, et.GA(size=3), seed=0)
    batch = opt.ask()
    opt.tell(batch, values)
    result = opt.result()
    assert (result.f, result.failures, result.evaluations) == (1, 1, 3)
    assert (result.x == batch.x[values.index(1)]).all()


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e9])
@pytest.mark.parametrize("strategy", ON_BOXES, ids=str)
def test_the_optimum_is_found_when_half_the_box_is_bad(strategy, bad):
    opt = et.Optimizer(BOX, strategy, seed=1, budget=20_000, target=1e-2)
    with np.errstate(all="raise"):
        run(opt, lambda x: np.where(x[:, 0] < 0, bad, sphere(x)))
    assert opt.result().reason == "target"


@pytest.mark.parametrize("strategy", ON_BOXES, ids=str)
def test_it_looks_at_a_thousand_points_before_it_gives_up(strategy):
    flat, failing = (et.Optimizer(BOX, strategy, seed=1) for _ in range(2))
    assert len(np.unique(run(flat, lambda x: np.ones(len(x))), axis=0)) > 300
    assert (flat.result().reason, flat.evaluations >= 1000) == ("flat", True)
    run(failing, lambda x: np.full(len(x), np.nan))
    with pytest.raises(et.NoResult, match="evaluations failed") as raised:
        failing.result()
    assert (raised.value.reason, failing.evaluations >= 1000) == ("all_failed", True)


@pytest.mark.parametrize("first", [math.nan, 1e9])
@pytest.mark.parametrize("strategy", ON_BOXES, ids=str)
def test_a_bad_first_generation_is_not_convergence(strategy, first):
    opt = et.Optimizer(BOX, strategy, seed=1, budget=20_000, target=1e-2)
    batch = opt.ask()
    opt.tell(batch, [first] * len(batch))
    run(opt, sphere)
    assert opt.result().reason == "target"


@pytest.mark.parametrize("strategy", [et.CMAES(size=25), et.GA(size=25), et.DE(size=25)], ids=str)
@pytest.mark.parametrize("order", list(permutations([slice(12), slice(12, 13), slice(13, 25)])))
def test_pieces_in_any_order_are_one_whole_tell(strategy, order):
    whole, pieces = (et.Optimizer(BOX, strategy, seed=1, budget=100) for _ in range(2))
    batch = pieces.ask()
    for piece in order:
        pieces.tell(batch[piece], sphere(batch[piece].x))
    assert (run(whole, sphere)[25:] == run(pieces, sphere)).all()


@pytest.mark.parametrize("kind", [et.CMAES, et.GA, et.DE, et.ES, et.SteadyStateDE])
def test_more_than_a_population_can_be_asked_and_told_in_reverse(kind):
    opt = et.Optimizer(BOX, kind(size=5), seed=1, budget=3000, target=0.1)
    while not opt.done:
        batch = opt.ask(12)
        assert 5 <= len(batch) <= 12 or opt.evaluations > 2988
        for candidate in reversed(batch):
            opt.tell(candidate, sphere(candidate.x))
    assert opt.result().reason == "target"


def test_a_cancelled_candidate_is_refunded_and_offered_again():
    opt = et.Optimizer(BOX, et.CMAES(size=10), seed=1, budget=10)
    batch = opt.ask()
    opt.tell(batch[:9], sphere(batch.x[:9]))
    assert not opt.ask()
    opt.cancel(batch[9])
    [again] = opt.ask()
    assert (again.id, again.x.tolist()) == (10, batch.x[9].tolist())
    opt.tell(again, 0.0)
    assert (opt.done, opt.evaluations, opt.result().f) == (True, 10, 0)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda opt, b: opt.tell(b[0], 2.0), ValueError, "candidate 0 was already told"),
        (lambda opt, b: opt.tell(99, 2.0), ValueError, "candidate 99 was never asked"),
        (lambda opt, b: opt.tell([b[1], b[1]], [1, 2]), ValueError, "more than once"),
        (lambda opt, b: opt.tell(b[1:], [1.0]), ValueError, "3 candidates need 3 values"),
        (lambda opt, b: opt.tell(b[1], "2.0"), TypeError, "must be a number, got str"),
        (lambda opt, b: opt.tell(b[1:], [1, "2", 3]), TypeError, "value 1 must be a number"),
        (lambda opt, b: opt.tell(b[1:], [1, None, 3]), TypeError, "value 1 must be a number"),
        (lambda opt, b: opt.tell(b[1:], [1, -math.inf, 3]), ValueError, "infinitely good"),
        (lambda opt, b: opt.tell(b[1].x, 1.0), TypeError, "expected a candidate"),
        (
            lambda opt, b: opt.tell(et.Optimizer(BOX, et.GA(size=4), seed=2).ask()[1], 1.0),
            ValueError,
            "another optimizer",
        ),
    ],
)
def test_a_wrong_tell_names_its_cause_and_changes_nothing(misuse, error, message, tmp_path):
    opt = et.Optimizer(BOX, et.GA(size=4), seed=1)
    batch = opt.ask()
    opt.tell(batch[0], 1.0)
    opt.save(tmp_path / "before")
    with pytest.raises(error, match=message):
        misuse(opt, batch)
    opt.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


@pytest.mark.parametrize("budget", [1, 5, 105])
def test_open_candidates_count_against_the_budget(budget):
    opt = et.Optimizer(BOX, et.GA(size=100), seed=1, budget=budget)
    assert len(opt.ask(1000)) == budget
    assert not opt.ask(1000)


def test_the_budget_holds_across_restarts():
    strategy = et.IPOP(inner=et.GA(size=2), stall=et.Stall(generations=1))
    opt = et.Optimizer(BOX, strategy, seed=1, budget=40)
    assert len(run(opt, sphere)) == 40
    assert len(opt.result().runs) > 1


def test_arrays_that_were_handed_out_or_in_never_change():
    low, values = [0.0, 0.0], [3.0, 1.0, 2.0, 0.0]
    opt = et.Optimizer(et.Box(low=low, high=1), et.SteadyStateDE(size=4), seed=1, budget=100)
    batch = opt.ask()
    copy = batch.x.copy()
    with pytest.raises(ValueError, match="read-only"):
        batch[0].x[0] = 7
    opt.tell(batch, values)
    run(opt, sphere)
    assert (batch.x == copy).all()
    assert (low, values) == ([0, 0], [3, 1, 2, 0])


def test_without_elitism_the_best_is_still_the_best_ever_told():
    opt = et.Optimizer(BOX, et.ES(selection="comma", size=4), seed=1, budget=200)
    rough = lambda x: np.sin(1e6 * x).sum(axis=-1)  # noqa: E731
    asked = run(opt, rough)
    assert opt.result().f == rough(asked).min() == rough(opt.result().x)


def test_maximize_reports_the_users_sign():
    result = et.maximize(lambda x: 7 - sphere(x), BOX, seed=1, target=6.999)
    assert result.reason == "target"
    assert 6.999 <= result.f <= 7


@pytest.mark.parametrize("strategy", ON_BOXES, ids=str)
def test_interleaved_runs_with_tied_values_are_identical(strategy):
    first, second = (et.Optimizer(BOX, strategy, seed=0, budget=200) for _ in range(2))
    while not first.done:
        batches = first.ask(), (np.random.rand(), random.random(), second.ask())[2]  # noqa: NPY002
        assert (batches[0].x == batches[1].x).all()
        for opt, batch in zip((first, second), batches, strict=True):
            opt.tell(batch, [1] * len(batch))


def test_threads_can_ask_and_tell_at_once():
    opt, told = et.Optimizer(BOX, et.DE(), seed=1, budget=3000), []

    def worker():
        while not opt.done:
            for candidate in opt.ask(2):
                told.append((candidate.id, sphere(candidate.x)))
                opt.tell(*told[-1])

    threads = [threading.Thread(target=worker) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(identity for identity, _ in told) == list(range(opt.evaluations))
    assert opt.result().f == min(value for _, value in told)


def test_results_after_the_end_still_count():
    opt = et.Optimizer(BOX, et.GA(size=3), seed=1, target=1)
    batch = opt.ask()
    opt.tell(batch[0], 1)
    assert (opt.done, len(opt.ask())) == (True, 0)
    opt.tell(batch[1], 0.5)
    assert (opt.result().reason, opt.result().f) == ("target", 0.5)


def test_a_run_that_ended_at_a_limit_goes_on_under_a_new_one():
    straight = run(et.Optimizer(BOX, seed=1, budget=300), sphere)
    opt = et.Optimizer(BOX, seed=1, budget=5, target=1e9)
    batch = opt.ask()
    opt.tell(batch, sphere(batch.x))
    with pytest.raises(ValueError, match="must keep one"):
        opt.set_limits(budget=None, target=None)
    opt.set_limits(budget=300, target=None)
    assert (run(opt, sphere) == straight[len(batch) :]).all()
    assert opt.settings.budget == opt.evaluations == 300


def test_every_kind_of_candidate_can_go_through_another_process():
    opts = [et.Optimizer(space, seed=1) for space in SPACES.values()]
    echo = (
        "import pickle, sys; sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer)))"
    )
    sent = pickle.dumps([opt.ask()[0] for opt in opts])
    returned = subprocess.check_output([sys.executable, "-c", echo], input=sent, cwd=ROOT)
    for opt, space, candidate in zip(opts, SPACES.values(), pickle.loads(returned), strict=True):
        opt.tell(candidate, 1.0)
        assert (space.encode(opt.result().x) == space.encode(candidate.x)).all()
