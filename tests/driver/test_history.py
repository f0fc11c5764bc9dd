import pickle

import numpy as np
import pytest

import evotell as et
from evotell.driver.records import history
from tests.catalogue import SPACES, STRATEGIES, bowl

BOX = et.Box(low=-1, high=2, dim=4)
CAPACITY = 3000  # numbers, which is 300 results in BOX


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(history, "CAPACITY", CAPACITY)
    monkeypatch.setattr(history, "_BLOCK", 20_000)


def table(keep, f, *, size, budget=3000):
    opt = et.Optimizer(BOX, et.GA(size=size), seed=1, budget=budget, history=keep)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [f(candidate) for candidate in batch])
    return opt.result().history


def by_evaluation(columns):
    return {row[0]: row for row in zip(*columns.values(), strict=True)}


@pytest.mark.parametrize("size", [2, 50, 1000])
def test_by_default_it_has_every_improvement_and_fills_up_with_the_latest(size):
    def f(candidate):
        return np.sin(9 * candidate.x).sum()

    tables = (table(keep, f, size=size) for keep in (False, "improvements", True))
    kept, better, everything = map(by_evaluation, tables)
    values = np.array([row[4] for row in everything.values()])
    records = values < np.minimum.accumulate(np.append(np.inf, values[:-1]))
    assert list(everything) == list(range(1, 3001))
    assert list(better) == list(1 + np.flatnonzero(records))
    assert better.items() <= kept.items() <= everything.items()
    assert 300 - len(better) <= len(kept) <= 300
    assert set(range(3001 - 300 + len(better), 3001)) <= kept.keys()
    assert list(kept) == sorted(kept)


def test_improvements_are_thinned_once_they_would_take_half():
    kept = table(False, lambda candidate: -candidate.id, size=20)["evaluation"]
    assert 200 < len(kept) <= 300
    assert kept[-150:].tolist() == list(range(2851, 3001))
    assert kept[0] < 1500


@pytest.mark.parametrize(("strategy", "names"), STRATEGIES, ids=str)
def test_no_search_changes_what_has_been_recorded(strategy, names):
    space, told = SPACES[names[0]], []
    opt, f = et.Optimizer(space, strategy, seed=1, budget=120, history=True), bowl(space)
    while not opt.done:
        batch = opt.ask()
        told += [(row.tolist(), f(c.x)) for row, c in zip(batch.rows, batch, strict=True)]
        opt.tell(batch, [value for _, value in told[-len(batch) :]])
    whole = opt._engine.history.whole().told
    assert list(zip(whole.rows.tolist(), whole.scores.values.tolist(), strict=True)) == told


def test_a_result_keeps_the_record_of_its_moment_and_can_be_pickled():
    opt = et.Optimizer(BOX, et.GA(size=5), seed=1)
    opt.tell(opt.ask(), range(5))
    result = opt.result()
    opt.tell(batch := opt.ask(), [9] * len(batch))
    assert pickle.loads(pickle.dumps(result)).history["value"].tolist() == [0, 1, 2, 3, 4]
