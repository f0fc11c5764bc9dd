"""The forms in which values and earlier results may come."""

import math
from types import MappingProxyType
from typing import Annotated, Literal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pydantic import BaseModel, Field, computed_field

import evotell as et
from tests.catalogue import SPACES, bowl

Unit = Annotated[float, Field(ge=0, le=1)]
BOX = et.Box(low=-5, high=5, dim=2)


class Inner(BaseModel):
    size: Unit = Field(default=0.25, alias="Size")


class Awkward(BaseModel):
    """Its names are those of a history's own columns, and its choices suit no column."""

    value: Unit
    size: Annotated[int, Field(ge=1, le=9)] = 3
    kind: Literal["a", 1] | None = None
    level: Literal[1, 2] | None = None
    x: Inner = Inner()
    pair: tuple[Unit, bool] = (0.5, False)
    label: str = "run"

    @computed_field
    @property
    def double(self) -> float:
        return 2 * self.value


NAMED = SPACES | {"awkward": et.Params(Awkward)}
WRAPS = [lambda v: [v], lambda v: (v,), np.atleast_1d, np.atleast_2d, lambda v: pd.Series([v])]


def started():
    opt = et.Optimizer(BOX, et.GA(size=3), seed=1)
    return opt, opt.ask()


def told(opt):
    history = opt.result().history
    return history["value"].tolist(), history["violation"].tolist()


@pytest.mark.parametrize("wrap", WRAPS)
def test_a_value_or_a_violation_may_hold_one_element(wrap):
    opt, batch = started()
    opt.tell(batch[0], wrap(1.0), violation=wrap(4.0))
    opt.tell(batch[1:], [wrap(2.0), 3.0], violation=[wrap(5.0), wrap(6.0)])
    assert told(opt) == ([1, 2, 3], [4, 5, 6])
    result = et.minimize(lambda x: et.Constrained(wrap(7.0), wrap(0)), BOX, seed=1, budget=2)
    assert result.f == 7


@pytest.mark.parametrize("form", [np.array, np.ma.array, pd.DataFrame])
def test_a_batch_takes_a_column(form):
    opt, batch = started()
    opt.tell(batch, form([[1], [2], [3]]), violation=form([[0], [0], [1]]))
    assert told(opt) == ([1, 2, 3], [0, 0, 1])


@pytest.mark.parametrize(
    "values", [[[1], [2], [3, 4]], np.ones((3, 2)), np.ones((1, 3)), [["1"], ["2"], ["3"]]]
)
def test_what_is_not_one_number_for_each_is_refused(values):
    opt, batch = started()
    with pytest.raises((TypeError, ValueError), match=r"must be a number|need 3 values"):
        opt.tell(batch, values)
    assert opt.evaluations == 0


@pytest.mark.parametrize("mapping", [dict, frozendict, MappingProxyType])
def test_the_keys_of_a_mapping_are_never_taken_for_values(mapping):
    opt, batch = started()
    values = mapping({candidate.id: 7.0 - candidate.id for candidate in reversed(batch)})
    with pytest.raises(TypeError, match=r"mapping\.keys\(\), mapping\.values\(\)"):
        opt.tell(batch, values)
    opt.tell(values.keys(), values.values())
    assert (opt.result().f, opt.result().x.tolist()) == (5, batch[2].x.tolist())


@pytest.mark.parametrize(
    "form", [dict, pd.DataFrame, pl.DataFrame, lambda h: pd.DataFrame(h).to_dict("records")]
)
@pytest.mark.parametrize("name", NAMED)
def test_a_history_serves_as_known(name, form):
    space = NAMED[name]
    opt, f = et.Optimizer(space, seed=1), bowl(space)
    batch = opt.ask(12)
    values = [math.nan, *(f(c.x) + 1e-6 * c.id for c in batch[1:])]
    opt.tell(batch, values, violation=[c.id % 2 for c in batch])
    first, again = opt.result(), et.Optimizer(space, seed=2, known=form(opt.result().history))
    assert (again.result().f, again.result().violation) == (first.f, first.violation)
    assert space.encode(again.result().x) == pytest.approx(space.encode(first.x))


@pytest.mark.parametrize(
    "given",
    [
        {"value": 0.5, "x": {"Size": 0.75}},
        {"value": 0.5, "x": {"size": 0.75}},
        {"value": 0.5, "x.Size": 0.75, "pair": [0.5, False]},
        Awkward(value=0.5, x=Inner(Size=0.75)).model_dump(),
    ],
)
def test_a_point_may_be_a_dict(given):
    opt = et.Optimizer(NAMED["awkward"], seed=1, guess=given, known=[(given, 1.0)])
    assert opt.ask()[0].x == opt.result().x == Awkward(value=0.5, x=Inner(Size=0.75))


@pytest.mark.parametrize(
    ("name", "known", "cause"),
    [
        ("awkward", [({"value": 0.5, "sise": 2}, 1)], "sise is not a field"),
        ("awkward", [({"size": 2}, 1)], "value is missing"),
        ("awkward", [({"value": 0.5, "pair": 1}, 1)], "need 2 values"),
        ("awkward", [({"value": 0.5, "label": "other"}, 1)], "label is fixed"),
        ("awkward", {"value": [0.5]}, "column 'x.value' is missing"),
        ("one variable", [({"x0": 0.5, "x1": 0.5}, 1)], "x1 is not one of"),
        ("one variable", {"x0": [0.5]}, "column 'value' is missing"),
        ("one variable", {"x0": [0.5], "value": [1, 1]}, "differ in length"),
        ("one variable", {(0.5,): 1}, "a column of values under each name"),
        ("one variable", [0.5], r"known\[0\]: it must be \(x, value\)"),
    ],
)
def test_bad_earlier_results_are_named(name, known, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        et.Optimizer(NAMED[name], seed=1, known=known)
