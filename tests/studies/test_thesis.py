from collections import Counter

import pytest

from evotell.studies import StudyError
from evotell.studies.jobs import run_jobs
from evotell.studies.thesis import findings
from evotell.studies.thesis.grid import OPTIMA, full_grid, quick_grid
from evotell.studies.thesis.reproduction import reproduce


@pytest.fixture
def grid(tmp_path):
    for name in OPTIMA:
        (tmp_path / f"{name}.tsp").write_text(
            "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 0 1\n3 1 1"
        )
    return full_grid(tmp_path)


def test_the_grid_is_the_thesiss_with_each_run_once(grid):
    jobs = grid.jobs(15)
    assert len({(job.task.name, job.name, job.seed) for job in jobs}) == len(jobs)
    # 16 problems, 2 models and 8 settings; 10 more first sizes; 5 + 4 + 4 more stagnation rules.
    assert Counter(job.seed for job in jobs) == dict.fromkeys(range(1, 16), 256 + 10 + 13)
    assert {job.seed for job in jobs[:279]} == {1}
    budgets = {job.task.name: job.task.budget for job in jobs}
    assert (budgets["rastrigin-20"], budgets["pr76-nearest"]) == (200_000, 6000)


def test_only_seeds_that_every_setting_has_finished_are_compared():
    grid = quick_grid()
    panel = grid.figures["4.1"]
    jobs = [
        job for job in grid.jobs(5) if job.task.name == panel.problem and "GA fixed" in job.name
    ]
    outcome = findings.Outcome.of(panel, run_jobs(jobs[:-1]))
    assert {len(runs) for runs in outcome.runs.values()} == {4}
    # A small population without mutation has soon lost its variety.
    assert outcome.duel("size 20", "size 80") == outcome.duel("size 80", "size 20") == "size 80"


def test_a_report_needs_a_run_of_every_setting(tmp_path):
    with pytest.raises(StudyError, match="does not yet hold"):
        reproduce(quick_grid(), tmp_path, runs=2, run=False)
