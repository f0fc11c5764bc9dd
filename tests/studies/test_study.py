import math
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

import evotell as et
from evotell.problems import TSP, CFTPFunction, Rastrigin, Rosenbrock
from evotell.studies import Study, StudyError, Task, Trials, write_report

BOX = et.Box(low=-1, high=1, dim=2)
STRATEGIES = {"GA": et.GA(size=10), "race": et.ParameterLess(inner=et.GA(size=4))}


def small(seeds=2, strategies=STRATEGIES, **settings):
    tasks = [Task.of(kind(2), **{"budget": 200} | settings) for kind in (Rastrigin, Rosenbrock)]
    return Study(tasks, strategies, seeds=seeds)


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def sphere(x, centre=0.0):
    return float(((x - centre) ** 2).sum())


class Counted:
    def __init__(self, fails_at=None):
        self.calls, self.fails_at = 0, fails_at

    def __call__(self, x):
        self.calls += 1
        if self.calls == self.fails_at:
            raise OSError("the simulator broke")
        return sphere(x)


def of(function, seeds=3):
    return Study([Task(function, BOX, name="own", budget=50)], {"GA": et.GA()}, seeds=seeds)


def test_a_run_is_the_optimizers_own_and_its_log_holds_every_improvement(tmp_path):
    problem, strategy = Rastrigin(2), STRATEGIES["race"]
    [trial] = small(seeds=[7]).run(tmp_path).where(problem=problem.name, strategy="race")
    optimizer = et.Optimizer(problem.space, strategy, seed=7, budget=200, history=True)
    while not optimizer.done:
        batch = optimizer.ask()
        optimizer.tell(batch, problem(batch.x))
    everything = pd.DataFrame(optimizer.result().history)
    better = everything[everything.value < everything.value.cummin().shift(fill_value=math.inf)]
    log = pd.read_csv(tmp_path / "runs/rastrigin-2/race/7.csv", dtype=str).map(float)
    assert list(log) == ["evaluation", "value", "size", "generation", "x0", "x1"]
    assert log.to_numpy().tolist() == better[list(log)].to_numpy().tolist()
    assert trial.improvements == tuple(zip(log.evaluation, log.value, strict=True))
    assert trial.f == optimizer.result().f
    assert [(run.size, run.ended) for run in trial.runs] == [
        (run.size, run.ended) for run in optimizer.result().runs
    ]


def test_any_number_of_workers_writes_the_same_bytes(tmp_path):
    assert small().run(tmp_path / "one") == small().run(tmp_path / "two", workers=2)
    assert files(tmp_path / "one") == files(tmp_path / "two")
    assert len(files(tmp_path / "one")) == 16


def test_workers_take_a_closure_and_give_back_its_error():
    offset = 3
    study = of(lambda x: offset + x[0])
    assert study.run(workers=2) == study.run()
    with pytest.raises(ZeroDivisionError, match="In the run of GA on own"):
        of(lambda _: offset / 0).run(workers=2)


def test_a_study_that_broke_off_resumes_with_the_runs_that_it_lacks(tmp_path):
    with pytest.raises(OSError, match="In the run of GA on own, with seed 2"):
        of(Counted(fails_at=70)).run(tmp_path)
    assert [trial.seed for trial in Trials.load(tmp_path)] == [1]
    counted = Counted()
    assert of(counted).run(tmp_path) == of(Counted()).run() == Trials.load(tmp_path)
    assert counted.calls == 100


def test_runs_go_by_seed_so_that_a_part_compares_everything():
    assert [trial.seed for trial in small().run()] == [1] * 4 + [2] * 4


def tours(corner):
    task = Task.of(TSP([[0, 0], [0, 1], [1, 1], corner]), budget=20)
    return Study([task], {"GA": et.GA()}, seeds=1)


@pytest.mark.parametrize(
    ("first", "second", "changed"),
    [
        (small(), small(budget=300), "budget was 200, and now it is 300"),
        (small(), small(seeds=[9], target=1), "target"),
        (small(), small(strategies={"GA": et.GA(size=12)}), r"strategy was GA\(size=10\)"),
        (of(sphere), of(Counted()), "function"),
        (of(partial(sphere, centre=0.1)), of(partial(sphere, centre=0.2)), "function"),
        (tours([1, 0]), tours([2, 0]), "function"),
    ],
)
def test_unlike_runs_are_never_mixed(tmp_path, first, second, changed):
    first.run(tmp_path)
    before = files(tmp_path)
    with pytest.raises(StudyError, match=f"whose {changed}"):
        second.run(tmp_path)
    assert files(tmp_path) == before


def test_a_damaged_run_is_named(tmp_path):
    of(sphere).run(tmp_path)
    (tmp_path / "runs/own/GA/2.json").write_text('{"problem": "own"')
    with pytest.raises(StudyError, match=r"2\.json is damaged"):
        of(sphere).run(tmp_path)


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_runs_without_a_usable_value_are_kept_and_reported(tmp_path, value):
    trials = of(lambda _: value).run(tmp_path)
    assert trials == Trials.load(tmp_path)
    assert trials[0].f == (None if math.isnan(value) else value)
    write_report(trials, tmp_path)
    assert pd.read_csv(tmp_path / "summary.csv")["median"].tolist() == [math.inf]


def test_maximized_problems_and_coalescence_are_recorded(tmp_path):
    strategies = {"coupled": et.Coupled(inner=et.GEA(size=8, radius=0.01), replicas=10)}
    [trial] = Study([Task.of(CFTPFunction(1))], strategies, seeds=1).run(tmp_path)
    assert (np.diff([value for _, value in trial.improvements]) > 0).all()
    assert trial.coalescence.time == trial.coalescence.distinct[-1][0]
    assert Trials.load(tmp_path)[0] == trial


def test_misfits_show_before_any_evaluation(tmp_path):
    counted = Counted()
    tasks = [Task(counted, BOX, name="box"), Task(counted, et.Bits(3), name="bits")]
    with pytest.raises(StudyError, match="CMA on bits: CMAES cannot search"):
        Study(tasks, {"CMA": et.CMAES()}).run(tmp_path)
    lock = threading.Lock()
    with pytest.raises(StudyError, match="top level of a module"):
        of(lambda x: counted(x) + lock.locked()).run(tmp_path, workers=2)
    assert (counted.calls, files(tmp_path)) == (0, {})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        *(
            ({"strategies": {n: et.GA()}}, "cannot name")
            for n in ("../a", "=1+1", "a$b$", "a.", "")
        ),
        ({"strategies": {"ga": et.GA(), "GA": et.GA()}}, "more than one strategy"),
        ({"strategies": [et.GA()]}, "must map names"),
        ({"strategies": {}}, "must be 1 to"),
        ({"seeds": [1, 1]}, "twice"),
        ({"seeds": 0}, "seeds"),
        ({"seeds": 10**30}, "must be 1 to 1,000,000"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        small(**settings)
