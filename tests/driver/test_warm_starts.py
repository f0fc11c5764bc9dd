import math
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

import evotell as et

BOX = et.Box(low=-5, high=5, dim=4)
WELL = np.array([3.1, -2.7, 4.2, -3.9])


def hidden_well(x):
    """A bowl, and a far deeper well that no search would find."""
    return min(float((x**2).sum()), 1e4 * float(((x - WELL) ** 2).sum()) - 10)


def model(low, high):
    class Design(BaseModel):
        rate: Annotated[float, Field(ge=low, le=high)]
        layers: Annotated[int, Field(ge=1, le=2000)]
        solver: Literal["euler", "=rk4", "régula"]
        warm: bool

    return et.Params(Design)


def cost(x):
    return (x.rate - 0.3) ** 2 + x.layers / 1000 + (x.solver == "euler") + x.warm


def finished(opt, f):
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [f(c.x) for c in batch])
    return opt.result()


def test_guesses_come_first_and_the_search_goes_on_from_the_best():
    guesses = [np.ones(4), WELL + 0.01, -np.ones(4)]
    result = et.minimize(hidden_well, BOX, seed=1, guess=np.zeros(4), guesses=guesses, budget=400)
    assert result.history["x0"][:4] == pytest.approx([0, 1, 3.11, -1])
    assert result.f < -9.99


@pytest.mark.parametrize("after", [0, 30, 400])
@pytest.mark.parametrize("strategy", [None, et.SteadyStateDE()])
def test_the_search_builds_on_a_result_from_elsewhere(after, strategy):
    opt = et.Optimizer(BOX, strategy, seed=1, budget=2500)
    while opt.evaluations < after:
        batch = opt.ask()
        opt.tell(batch, [hidden_well(c.x) for c in batch])
    told = opt.evaluations
    opt.add(WELL + 0.01, hidden_well(WELL + 0.01), outputs={"mass": 2})
    assert (opt.evaluations, opt.result().outputs) == (told, {"mass": 2})
    opt.set_limits(budget=2500, target=-9.9)
    assert finished(opt, hidden_well).reason == "target"


def test_a_race_goes_on_from_an_infeasible_result_before_any_run_has_ended():
    race = et.Agreement(inner=et.CMAES(), challenger=et.Remember(inner=et.CMAES()))
    opt = et.Optimizer(et.Lattice(low=-1, high=1, step=0.1, dim=3), race, seed=1)
    opt.add([0, 0, 0], 1.0, violation=1.0)
    assert len(opt.ask(100)) == 100


def test_a_wrong_result_from_elsewhere_changes_nothing():
    opt = et.Optimizer(BOX, seed=1)
    opt.tell(opt.ask(1)[0], 5.0, violation={"stress": -1})
    with pytest.raises(ValueError, match="x is not in the space: variable 0"):
        opt.add([6, 0, 0, 0], 1.0)
    with pytest.raises(ValueError, match="the constraints changed"):
        opt.add([0, 0, 0, 0], 1.0, violation={"strain": -1})
    with pytest.raises(TypeError, match="the value must be a number"):
        opt.add([0, 0, 0, 0])
    assert opt.result().f == 5


@pytest.mark.parametrize("source", ["result", "checkpoint"])
@pytest.mark.parametrize("low", [0, 0.5])
def test_an_earlier_run_serves_after_its_bounds_have_changed(tmp_path, caplog, source, low):
    path = tmp_path / "first.ckpt"
    first = et.maximize(cost, model(0, 1), et.DE(), seed=1, budget=60, checkpoint=path)
    known = first if source == "result" else str(path)
    best = et.Optimizer(model(low, 1), seed=2, known=known).result()
    inside = first.history["rate"] >= low
    assert best.f == first.history["value"][inside].min() == pytest.approx(cost(best.x))
    counted = f"{(~inside).sum()} of the 60 known points are left out"
    assert (counted in caplog.text) == (low > 0)


def test_a_best_point_is_handed_on_through_a_run_that_did_not_find_it():
    x = {"rate": 0.3, "layers": 1, "solver": "régula", "warm": False}
    second = et.minimize(cost, model(0, 1), et.DE(), seed=1, budget=5, known=[(x, 0.001)])
    assert et.Optimizer(model(0, 2), seed=1, known=second).result().x.model_dump() == x


ROWS = [
    ["rate", "layers", "solver", "warm", "value"],
    ["0.25", "1500", "régula", "True", "1234.5"],
    ["0.125", "3", "'=rk4", "False", "-2.5"],
    ["0.75", "7", "euler", "False", ""],
]
CLEAN = "".join(",".join(row) + "\n" for row in ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").replace("True", "TRUE").replace("value", "Value").encode(),
        CLEAN.replace("1500", '"1,500"').replace("1234.5", '"1,234.50"').encode(),
        CLEAN.replace("-2.5", "−2.5").replace("False,\n", "False,#N/A").encode(),
        ("Runs of May,,,,\n,,,,\n" + CLEAN.replace("\n", ",,\n") + ",,,,\n\n").encode(),
        ("sep=;\n" + GERMAN).encode(),
        GERMAN.replace("1500", "1.500").replace("1234,5", "1.234,5").encode("cp1252"),
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (path := tmp_path / "runs.csv").write_bytes(content)
    ends = [
        et.Optimizer(model(0, 1), seed=1, known=path, maximize=up).result() for up in (False, True)
    ]
    assert [(*end.x.model_dump().values(), end.f) for end in ends] == [
        (0.125, 3, "=rk4", False, -2.5),
        (0.25, 1500, "régula", True, 1234.5),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("value", "loss"), "no header with"),
        (CLEAN.replace("layers", "depth"), "the column 'layers' is missing"),
        (CLEAN.replace("warm", "rate"), "two columns called 'rate'"),
        (CLEAN.replace("0.125", "0,125"), "line 3 has more cells"),
        (CLEAN.replace("0.125", '"0,125"'), "line 3: it is unclear what the comma"),
        (CLEAN.replace("-2.5", "3 ms"), "line 3: value must be a number, got '3 ms'"),
        (CLEAN.replace("True", "maybe"), "line 2: warm must be true or false"),
    ],
)
def test_an_unclear_csv_file_is_refused_with_the_cause(tmp_path, text, message):
    (path := tmp_path / "runs.csv").write_text(text, encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        et.Optimizer(model(0, 1), seed=1, known=path)


def test_a_checkpoint_of_a_space_with_no_bounds_serves_only_that_space(tmp_path):
    et.minimize(math.fsum, et.Bits(5), seed=1, budget=9, checkpoint=tmp_path / "run")
    assert et.Optimizer(et.Bits(5), seed=1, known=tmp_path / "run").result().f <= 2
    with pytest.raises(et.CheckpointError, match="from another space"):
        et.Optimizer(et.Bits(6), seed=1, known=tmp_path / "run")
