import csv
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

import evotell as et
from evotell.reports.sheets import as_csv
from tests.reports import runs


def written(run, path):
    et.write_history(run, path)
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_numbers_are_whole_and_text_is_no_formula(tmp_path):
    history, rows = runs.hostile().result().history, written(runs.hostile(), tmp_path / "run.csv")
    assert list(rows[0]) == [*list(history)[:6], "'@a", "choice", "x"]
    assert [float(row["x"]) for row in rows] == history["x"].tolist()
    assert [not row["value"] for row in rows] == np.isnan(history["value"]).tolist()
    assert {"'=1+1", "''q", runs.SCRIPT} <= {row["choice"] for row in rows}


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "'"])
def test_each_start_of_a_formula_gets_an_apostrophe(text):
    assert list(csv.reader([as_csv([[text, -1.5, None, "a=1"]])])) == [
        [f"'{text}", "-1.5", "", "a=1"]
    ]


def test_the_file_is_read_back_as_known_points(tmp_path):
    result = runs.hostile().result()
    et.write_history(result, tmp_path / "run.csv")
    again = et.Optimizer(et.Params(runs.Hostile), seed=2, known=tmp_path / "run.csv").result()
    assert (again.x, again.f) == (result.x, result.f)


def test_a_front_has_a_column_for_each_objective(tmp_path):
    rows = written(runs.front(), tmp_path / "run.csv")
    assert [float(row["stiffness"]) for row in rows] == runs.front().history["stiffness"].tolist()


def test_a_run_in_which_all_failed_has_a_history(tmp_path):
    rows = written(runs.failed(), tmp_path / "run.csv")
    assert [row["value"] for row in rows] == [""] * 30


def test_empty_cells_survive_a_spreadsheet_with_decimal_commas(tmp_path, caplog):
    result, file = runs.compound(), tmp_path / "run.csv"
    header, rows = list(result.history), [row.values() for row in written(result, file)]
    spelt = {"True": "TRUE", "False": "FALSE"}
    rows = [[spelt.get(cell, cell.replace(".", ",")) for cell in row] for row in rows]
    file.write_text("\r\n".join(map(";".join, [header, *rows])), "utf-8-sig")
    again = et.Optimizer(et.Params(runs.Plan), et.GA(), seed=2, known=file).result()
    assert (again.f, again.x.solver, caplog.messages) == (result.f, result.x.solver, [])


class Rare(BaseModel):
    layers: Annotated[list[Annotated[int, Field(ge=-3, le=3)]], Field(max_length=300)]
    label: Literal["1", "02", "3.0"] | None


@pytest.mark.parametrize(
    "space",
    [
        et.Params(runs.Plan),
        et.Params(Rare),
        et.Around([0, 0], scale=1e-3),
        et.Shares(4),
        et.Subsets(9, size=3),
        et.Permutations(5),
        et.Bits(5),
    ],
    ids=repr,
)
def test_every_point_of_any_space_is_read_back(space, tmp_path, caplog):
    count = iter(range(1000))
    first = et.maximize(lambda x: next(count), space, et.GA(size=30), seed=1, budget=30)
    et.write_history(first, tmp_path / "run.csv")
    again = et.Optimizer(space, et.GA(), seed=2, known=tmp_path / "run.csv", maximize=True).result()
    assert (again._record.point, again.f) == (pytest.approx(first._record.point, nan_ok=True), 29)
    assert caplog.messages == []
