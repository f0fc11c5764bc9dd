import pytest
from typer.testing import CliRunner

from evotell.cli.app import app
from evotell.cli.job_file import read_job
from evotell.driver.loop.store import open_store


@pytest.fixture
def job(tmp_path):
    (path := tmp_path / "job.toml").write_text("[parameters]\nrate = { low = 0, high = 1 }")
    return path


def evotell(*arguments, status=0):
    outcome = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome.output


def test_it_reads_a_job_that_is_running_and_changes_nothing(job):
    evotell("ask", job)
    evotell("tell", job, 0, 1.5)
    read = read_job(job)
    with open_store(read.checkpoint, read.optimizer):
        before = {path: path.read_bytes() for path in job.parent.glob("job.ckpt*")}
        assert evotell("report", job) == f"{job.with_suffix('.html')}\n"
        evotell("report", job, "-o", job.with_suffix(".csv"))
        assert {path: path.read_bytes() for path in job.parent.glob("job.ckpt*")} == before
    page = job.with_suffix(".html").read_text("utf-8")
    assert "Lowest value: <span>1.5" in page
    assert "The run has not ended" in page
    assert ",1.5,0.0," in job.with_suffix(".csv").read_text("utf-8")


def test_it_reports_a_job_in_which_all_failed(job):
    evotell("ask", job)
    evotell("fail", job, 0, "--message", "no licence")
    evotell("report", job)
    assert "no licence" in job.with_suffix(".html").read_text("utf-8")


def test_mistakes_get_a_message(job):
    assert "job.ckpt does not exist" in evotell("report", job, status=2)
    evotell("ask", job)
    for file in job, job.with_suffix(".ckpt"):
        before = file.read_bytes()
        assert "must end in .html or .htm or .csv" in evotell("report", job, "-o", file, status=2)
        assert file.read_bytes() == before
