import pickle
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

import evotell as et
from tests.reports import runs


class Mixed(BaseModel):
    value: Annotated[float, Field(gt=0, le=1)]
    batch: Annotated[int, Field(ge=1, le=1024), et.Log()]
    layers: Annotated[int, Field(ge=1, le=4)]
    bias: bool
    mode: Literal["a", "b", "c"]


def at(space, x):
    return et.Optimizer(space, seed=1, known=[(x, 0.0)]).result()


def test_the_printed_result_names_the_parameters_at_a_bound():
    space = et.Box(low=[0, 5, 0, 0], high=[1, 5, 1, 1])
    result = et.minimize(lambda x: x[0] - x[2] + (x[3] - 0.5) ** 2, space, seed=1, budget=100)
    assert result.at_bounds == {"x0": "lower", "x2": "upper"}
    assert repr(result).endswith(", at_bounds={'x0': 'lower', 'x2': 'upper'})")
    assert "at_bounds" not in repr(at(space, [0.001, 5, 0.999, 0.5]))
    assert repr(at(et.Box(low=0, high=1, dim=50), np.zeros(50))).endswith("'lower', ...})")


@pytest.mark.parametrize(
    ("numbers", "sides"),
    [
        ((1.0, 1, 4), {"x.value": "upper", "batch": "lower", "layers": "upper"}),
        ((1e-9, 1024, 1), {"x.value": "lower", "batch": "upper", "layers": "lower"}),
        ((0.5, 2, 3), {}),
    ],
)
def test_numbers_have_bounds_and_choices_have_none(numbers, sides):
    x = Mixed(**dict(zip(("value", "batch", "layers"), numbers, strict=True)), bias=True, mode="a")
    assert at(et.Params(Mixed), x).at_bounds == sides


def test_orders_have_no_bounds():
    assert at(et.Permutations(3), [0, 1, 2]).at_bounds == {}


def test_a_result_keeps_them_when_its_space_cannot_be_pickled():
    class Local(BaseModel):
        rate: float = Field(ge=0, le=1)

    result = et.minimize(lambda p: p.rate, et.Params(Local), seed=1, budget=20)
    assert pickle.loads(pickle.dumps(result._record)).at_bounds == {"rate": "lower"}


def test_jupyter_gets_a_small_table_of_text():
    fit = runs.calibration()
    assert "<th>drift</th><td>0 (at its lower bound)</td>" in fit._repr_html_()
    assert f"<td>{fit.x.rate:.6g} ± {fit.uncertainty['rate']:.2g}</td>" in fit._repr_html_()
    hostile = runs.hostile().result()._repr_html_()
    assert "<script>" not in hostile
    assert hostile.count("&lt;script&gt;") == 2
    assert "<th>stiffness (max)</th>" in runs.front()._repr_html_()
    wide = at(et.Box(low=0, high=1, dim=200), np.zeros(200))._repr_html_()
    assert wide.count("<tr>") < 30
    assert "and 180 more" in wide


PLAN = runs.Plan(
    solver=runs.SGD(momentum=0.5, warmup=3),
    clip=None,
    widths=[4, 4],
    batch=64,
    decay=1e-6,
    offset=-1e4,
    order=(0, 2, 1, 3, 4),
    sites=(0, 7),
    mix=(1.0, 0.0, 0.0),
)


@pytest.mark.parametrize(
    ("changes", "sides"),
    [
        ({}, {}),
        ({"decay": 0.0, "batch": 4096}, {"batch": "upper", "decay": "lower"}),
        ({"decay": 1.0, "clip": 5.0}, {"clip": "upper", "decay": "upper"}),
        ({"widths": [4, 4, 8]}, {"widths.length": "upper", "widths.2": "upper"}),
        ({"widths": [4, 1]}, {"widths.1": "lower"}),
        ({"solver": runs.Adam(rate=1e-5, amsgrad=True)}, {"solver.Adam.rate": "lower"}),
        ({"solver": runs.SGD(momentum=0.5, warmup=20)}, {"solver.SGD.warmup": "upper"}),
    ],
)
def test_only_numbers_in_use_are_at_a_bound(changes, sides):
    assert at(et.Params(runs.Plan), PLAN.model_copy(update=changes)).at_bounds == sides


def test_an_open_side_is_no_bound_however_far_a_run_goes():
    space = et.Around([1, 1], scale=1.0, low=[0, -np.inf])
    assert at(space, [0, -5e12]).at_bounds == {"x0": "lower"}


def test_jupyter_leaves_out_what_is_not_in_use():
    table = at(et.Params(runs.Plan), PLAN)._repr_html_()
    assert ("solver.SGD.momentum" in table, "solver.Adam.rate" in table) == (True, False)
