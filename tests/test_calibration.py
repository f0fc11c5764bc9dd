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
    found, errors = map(json.loads, printed.splitlines()[1:])
    truth = runpy.run_path(str(folder / "reactor.py"))["TRUTH"]
    for name in ("kinetics", "tanks"):
        assert found.pop(name) == truth.pop(name)
    for name, value in truth.items():
        assert abs(found[name] - value) < 3 * errors[name] < 0.2 * value


def test_the_command_line_runs_the_same_simulator(folder):
    # Each evaluation starts an interpreter, so only the beginning of the fit is run.
    job = folder / "job.toml"
    job.write_text("history = true\nreproducible = true\n" + job.read_text().replace("600", "15"))
    result = json.loads(python(folder, "-m", "evotell", "run", "job.toml"))
    status = json.loads(python(folder, "-m", "evotell", "status", "job.toml", "--history"))
    assert (result["reason"], result["evaluations"], result["violation"]) == ("budget", 15, 0)
    residuals = runpy.run_path(str(folder / "reactor.py"))["residuals"](result["x"])
    assert result["f"] == pytest.approx(sum(r * r for r in residuals))
    assert result["constraints"] == {"room": result["x"]["stagnant"] + result["x"]["bypass"] - 0.6}
    assert result["f"] == min(filter(None, status["history"]["value"]))
    assert all("negative concentration" in message for message in result["errors"])
