"""The worked example of docs/calibration.md, run as its reader would."""

import json
import runpy
import subprocess
import sys

import pytest

from tests.pages import write_files


@pytest.fixture
def folder(tmp_path):
    write_files("docs/calibration.md", tmp_path)
    return tmp_path


def python(folder, *arguments):
    return subprocess.check_output([sys.executable, *arguments], cwd=folder, text=True)


def test_python_recovers_the_true_parameters(folder):
    printed = python(folder, "calibrate.py")
    outcome, parameters = printed.splitlines()
    assert outcome.startswith("target")
    truth = runpy.run_path(str(folder / "reactor.py"))["TRUTH"]
    found = json.loads(parameters)
    assert found.pop("kinetics") == truth.pop("kinetics")
    assert found == pytest.approx(truth, rel=0.05)


def test_the_command_line_runs_the_same_simulator(folder):
    # Each evaluation starts an interpreter, so only the beginning of the fit is run.
    job = folder / "job.toml"
    job.write_text("budget = 60\nhistory = true\nreproducible = true\n" + job.read_text())
    result = json.loads(python(folder, "-m", "evotell", "run", "job.toml"))
    status = json.loads(python(folder, "-m", "evotell", "status", "job.toml", "--history"))
    assert (result["reason"], result["evaluations"], result["violation"]) == ("budget", 60, 0)
    misfit = runpy.run_path(str(folder / "reactor.py"))["misfit"]
    assert result["f"] == pytest.approx(misfit(result["x"]))  # python3 may be another version
    assert result["f"] == min(filter(None, status["history"]["value"]))
    assert all("negative concentration" in message for message in result["errors"])
