import sys

import matplotlib as mpl
import pandas as pd
import pytest
from typer.testing import CliRunner

from evotell.cli.app import app

STUDY = """
seeds = 2
budget = 100
[strategies]
GA = { kind = "GA" }
[problems.first]
"""
MODEL = """
import evotell as et

SPACE = et.Box(low=0, high=1, dim=2)

class Renamed(et.GA):
    pass

def loss(x):
    return x.sum(axis=-1)
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "studied.py").write_text(MODEL)
    (tmp_path / "three.tsp").write_text(
        "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 0 3\n3 4 3"
    )

    def invoke(text):
        (tmp_path / "study.toml").write_text(text)
        return CliRunner().invoke(app, ["study", str(tmp_path / "study.toml")])

    yield invoke
    sys.modules.pop("studied", None)


def test_a_study_runs_every_kind_of_problem_and_writes_its_tables(study, tmp_path):
    result = study("""
imports = ["studied"]
seeds = [3, 4]
budget = 60
strategies = { GA = { kind = "GA" }, own = { kind = "Renamed", size = 6 } }
[problems]
known = { kind = "rastrigin", dim = 2, budget = 40, target = 1e3 }
tour = { kind = "TSPLIB", path = "three.tsp", starts = "nearest" }
low = { function = "studied:loss", space = "studied:SPACE", vectorized = true }
high = { function = "studied:loss", space = { kind = "Bits", n = 3 }, maximize = true }
""")
    assert result.exit_code == 0, result.output
    folder = tmp_path / "study-results"
    summary = pd.read_csv(folder / "summary.csv").groupby("problem").first()
    assert summary.best[["tour", "high"]].tolist() == [12, 3]
    assert summary.success["known"] == 1
    assert len(pd.read_csv(folder / "runs.csv")) == 16
    assert len(pd.read_csv(folder / "comparisons.csv")) == 4
    assert pd.read_csv(folder / "curves.csv").evaluations.max() == 60
    assert len(list(folder.glob("plots/*.png"))) == 4
    assert "## tour" in result.stdout


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ("", "problems.first: give a `function`"),
        ('kind = "Rastrigen"', "problems.first: unknown kind 'Rastrigen'"),
        ('kind = "Rastrigin"', "missing a required argument: 'dim'"),
        ('kind = "Rastrigin"\ndims = 2', "unknown key 'dims': Rastrigin takes dim"),
        ('kind = "Rastrigin"\ndim = 2\nbudget = 0', "problems.first.budget: should be greater"),
        ('kind = "Rastrigin"\ndim = 2\nbudget = true', "problems.first.budget: should be"),
        ('kind = "TSPLIB"\npath = "none.tsp"', "none.tsp"),
        ('kind = "TSPLIB"\npath = "studied.py"', "studied.py, line 2"),
        ('kind = "TSPLIB"\npath = "three.tsp"\noptimum = "12"', "optimum must be"),
        ('function = "studied:loss"', "problems.first.space: this key is required"),
        ('function = "studied:los"\nspace = "studied:SPACE"', "cannot import 'studied:los'"),
        ('function = "studied.py:loss"\nspace = "studied:SPACE"', "leave out the .py"),
        ('function = "studied:loss"\nspace = "studied:loss"', "space must be one such as"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(study, tmp_path, problem, message):
    result = study(STUDY + problem)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "study-results").exists()


def test_the_quick_thesis_writes_every_figure(tmp_path, monkeypatch):
    monkeypatch.setattr("evotell.studies.thesis.grid.QUICK_BUDGET", 100)
    monkeypatch.setitem(mpl.rcParams, "text.parse_math", False)  # slow, in the labels of log axes
    result = CliRunner().invoke(app, ["reproduce", "thesis", "--quick", "--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    assert "174 of 174 runs, with 17,400 evaluations" in result.stdout
    assert (tmp_path / "report.md").read_text() in result.stdout
    assert {path.stem for path in tmp_path.glob("*.png")} == {
        *(f"figure-4.{number}" for number in range(1, 8)),
        *("comparison-GA", "comparison-steady"),
    }


def test_the_full_thesis_needs_its_files(tmp_path):
    for options, message in (([], "give --tsplib"), (["--tsplib", str(tmp_path)], "eil51.tsp")):
        result = CliRunner().invoke(app, ["reproduce", "thesis", *options])
        assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_cftp_reproduction_gets_its_options(tmp_path, monkeypatch):
    monkeypatch.setattr("evotell.studies.cftp.reproduce", lambda *given, **named: (given, named))
    result = CliRunner().invoke(app, ["reproduce", "cftp", "--runs", "7", "--out", str(tmp_path)])
    assert str(tmp_path) in result.stdout
    assert "'runs': 7, 'quick': False" in result.stdout


def test_without_matplotlib_the_tables_are_still_written(study, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = study(STUDY + 'kind = "HIFF"\nn = 4')
    assert 'pip install ".[plot]"' in result.stderr
    assert (result.exit_code, (tmp_path / "study-results/summary.csv").exists()) == (0, True)
