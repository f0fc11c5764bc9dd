import re

import pytest

import evotell as et
from evotell.problems import CFTPFunction
from evotell.studies import Trials
from evotell.studies.cftp import findings, reproduce
from evotell.studies.cftp.independent import UncoupledRuns
from evotell.studies.cftp.paper import REFERENCE, Row
from evotell.testing import check_strategy


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cftp")
    with pytest.MonkeyPatch.context() as patch:
        patch.delitem(REFERENCE, Row(4, 20, 10))  # its other schedules take a third of the time
        yield folder, reproduce(folder, runs=2, quick=True)


def test_the_quick_form_writes_every_table_and_plot(quick):
    folder, report = quick
    assert (folder / "report.md").read_text(encoding="utf-8") == report
    titles = re.findall("^## (.{7})", report, re.MULTILINE)
    assert titles == ["Table 1", "Table 2", "Table 3", "Table 4", "Figure ", "Coupled", "The thr"]
    assert len(list(folder.glob("cftp-*.png"))) == 3


def test_a_row_holds_what_its_runs_give_when_they_are_repeated_by_hand(quick):
    folder, report = quick
    problem = CFTPFunction(3)
    strategy = et.Coupled(inner=et.GEA(size=8, radius=0.01), replicas=10, schedule="paper")
    ends = [
        et.maximize(problem, problem.space, strategy, seed=trial.seed).coalescence
        for trial in Trials.load(folder).where(problem="cftp-3", strategy="r=10 n=8 paper")
    ]
    row = report.split("## Table 3")[1].splitlines()[4].split(" | ")
    assert row[3].startswith(f"{sum(end.time for end in ends) / 2:,.0f} [")
    assert row[6].startswith(f"{sum(min(end.values) == problem.optimum for end in ends) / 2:.3f} [")
    assert (row[4], row[7]) == ("1,945", "0.771")


def test_independent_runs_get_the_mean_evaluations_of_the_coupled(quick):
    trials = Trials.load(quick[0])
    coupled = trials.where(problem="cftp-4", strategy="r=20 n=10 paper")
    budget = round(sum(trial.evaluations for trial in coupled) / len(coupled))
    assert [t.evaluations for t in trials.where(problem=f"cftp-4 in {budget}")] == [budget] * 4


def test_a_second_call_repeats_only_the_runs_that_are_missing(quick):
    folder, report = quick
    lost, *kept = sorted(folder.glob("runs/*/*/*.json"))
    written = [path.stat().st_mtime_ns for path in kept]
    lost.unlink()
    assert reproduce(folder, runs=2, quick=True, pictures=False) == report
    assert [path.stat().st_mtime_ns for path in kept] == written


def test_uncoupled_runs_share_no_mutant():
    space, gea = et.Box(low=0, high=1, dim=1), et.GEA(size=1, local_rate=0, global_rate=1)
    opt = et.Optimizer(space, UncoupledRuns(inner=gea, runs=5, remember=False), seed=0, budget=50)
    asked = []
    while not opt.done:
        batch = opt.ask()
        asked += batch.x[:, 0].tolist()
        opt.tell(batch, batch.x[:, 0])
    assert len(set(asked)) == 50


def test_uncoupled_runs_keep_the_contract():
    check_strategy(UncoupledRuns(inner=et.GEA(size=2), runs=3, remember=True), et.Bits(20))


def test_fishers_test_gives_the_tea_tasting_figure():
    assert findings.fisher(4, 4, 0, 4) == pytest.approx(2 / 70)


@pytest.mark.parametrize("runs", [1, 10_001])
def test_a_bad_number_of_runs_is_refused_before_any_work(runs, tmp_path):
    with pytest.raises(ValueError, match="runs must be"):
        reproduce(tmp_path, runs=runs)
    assert not any(tmp_path.iterdir())
