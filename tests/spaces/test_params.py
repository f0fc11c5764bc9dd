import enum
import math
import pickle
from typing import Annotated, Literal, NewType, TypeAliasType

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    confloat,
    create_model,
    field_validator,
    model_validator,
)

import evotell as et
from evotell.spaces.params import Log, Params
from evotell.testing import check_strategy

Unit = Annotated[float, Field(ge=0, le=1)]


class Method(enum.Enum):
    EULER = "euler"
    HEUN = "heun"
    RK4 = "rk4"


class Solver(BaseModel):
    method: Method
    steps: Annotated[int, Field(ge=1, le=1000), Log()]
    tolerance: float = 1e-6


class Everything(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    rate: Annotated[float, Field(ge=1e-5, le=10), Log()]
    share: float = Field(gt=0, lt=1, alias="the-share")
    layers: int = Field(default=2, ge=0, le=3)
    width: int = Field(gt=0, lt=64, multiple_of=8)
    dose: float = Field(ge=0.05, le=0.75, multiple_of=0.1)
    damped: bool
    kind: Literal["a", 1] | None
    gains: tuple[Unit, Unit]
    solver: Solver = Solver(method=Method.RK4, steps=5, tolerance=1e-3)
    pinned: float = Field(ge=2, le=2)
    label: str = "run"
    verbose: bool = Field(default=False, frozen=True)
    notes: list[str] = Field(default_factory=list)


class Ordered(BaseModel):
    low: Unit
    high: Unit

    @model_validator(mode="after")
    def in_order(self):
        if self.low > self.high:
            raise ValueError("low is above high")
        return self


def space_of(annotation, default=...):
    return Params(create_model("Model", x=(annotation, default)))


def sweep(space, count=2001):
    rows = np.tile(np.linspace(0, 1, count)[:, None], space.domain.width)
    return space.decode(rows)


def test_every_kind_of_field_takes_exactly_its_values():
    points = sweep(Params(Everything))
    assert {type(p) for p in points} == {Everything}
    assert (points[0].rate, points[1000].rate, points[-1].rate) == (1e-5, 0.01, 10)
    assert 1e-14 < points[0].share < 1e-12
    assert 1 - 1e-12 < points[-1].share < 1
    assert {p.layers for p in points} == {0, 1, 2, 3}
    assert {p.width for p in points} == set(range(8, 64, 8))
    assert {p.dose for p in points} == {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7}
    assert {p.damped for p in points} == {False, True}
    assert {p.kind for p in points} == {"a", 1, None}
    assert {p.solver.method for p in points} == set(Method)
    assert {(p.pinned, p.label, p.verbose, p.solver.tolerance) for p in points} == {
        (2.0, "run", False, 1e-3)
    }
    kinds = {(type(p.rate), type(p.layers), type(p.damped), type(p.gains[1])) for p in points}
    assert kinds == {(float, int, bool, float)}


def test_only_choices_are_unordered_and_fixed_fields_cost_nothing():
    domain = Params(Everything).domain
    assert domain.levels[:-1].tolist() == [0, 0, 4, 7, 7, 2, 3, 0, 0, 3]
    assert np.flatnonzero(domain.unordered).tolist() == [5, 6, 9]


def test_whatever_it_emits_it_accepts():
    space = Params(Everything)
    for point in sweep(space, 300):
        assert space.decode(space.encode(point)[None]) == [point]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    bounds=st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True).map(sorted),
    keys=st.tuples(st.sampled_from(["ge", "gt"]), st.sampled_from(["le", "lt"])),
    log=st.booleans(),
)
def test_floats_stay_inside_any_bounds(bounds, keys, log):
    low, high = bounds
    if math.nextafter(low, math.inf) == high:
        keys = "ge", "le"
    marks = [Field(**dict(zip(keys, bounds, strict=True))), *[Log()] * (log and low > 0)]
    space = space_of(Annotated[float, *marks])
    points = sweep(space, 9)
    assert [p.x for p in points] == sorted(p.x for p in points)
    for point in points:
        assert ((space.encode(point) >= 0) & (space.encode(point) <= 1)).all()


@pytest.mark.parametrize(("low", "high"), [(1, 2), (1, 300), (97, 130), (1, 10**12)])
def test_a_log_int_reaches_every_value(low, high):
    space = space_of(Annotated[int, Field(ge=low, le=high), Log()])
    values = [*range(low, min(high, 300) + 1), *range(max(low, high - 300), high + 1)]
    rows = np.array([space.encode(space.model(x=value)) for value in values])
    assert [p.x for p in space.decode(rows)] == values
    assert [p.x for p in sweep(space, 2)] == [low, high]


def test_a_log_int_gives_each_decade_a_like_share():
    values = np.array([p.x for p in sweep(space_of(Annotated[int, Field(ge=10, lt=10**4), Log()]))])
    assert np.bincount(np.log10(values).astype(int))[1:] / 2001 == pytest.approx([1 / 3] * 3, 0.02)


@pytest.mark.parametrize("rate", [1e-5, 3e-5, 0.01, 0.7, 10])
def test_a_guess_is_evaluated_as_it_was_typed(rate):
    model = create_model(
        "Model",
        rate=Annotated[float, Field(ge=1e-5, le=10), Log()],
        offset=Annotated[float, Field(ge=-30, le=70)],
    )
    guess = model(rate=rate, offset=rate)
    assert [c.x for c in et.Optimizer(Params(model), seed=0, guess=guess).ask()] == [guess]


@pytest.mark.parametrize(
    "annotation",
    [
        confloat(ge=0, le=1),
        NewType("Share", Unit),
        TypeAliasType("Share", Unit),
        Annotated[TypeAliasType("Positive", Annotated[float, Field(ge=0)]), Field(le=1)],
    ],
)
def test_bounds_are_found_however_they_are_written(annotation):
    assert [p.x for p in sweep(space_of(annotation), 3)] == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("annotation", "default", "cause"),
    [
        (float, ..., "both bounds"),
        (PositiveFloat, 1.0, "both bounds"),
        (Annotated[float, Log()], 1.0, "both bounds"),
        (Annotated[float, Field(ge=0, le=math.inf)], ..., "le must be finite"),
        (Annotated[float, Field(ge=math.nan, le=1)], ..., "ge must be finite"),
        (Annotated[float, Field(ge=-1e308, le=1e308)], ..., "range must be finite"),
        (Annotated[float, Field(ge=2, le=1)], ..., "no value"),
        (Annotated[float, Field(gt=1, le=1)], ..., "no value"),
        (Annotated[int, Field(gt=1, lt=2)], ..., "no value"),
        (Annotated[int, Field(ge=1, le=7, multiple_of=8)], ..., "no value"),
        (Annotated[int, Field(ge=0, le=2**62)], ..., "over 1e15"),
        (Annotated[float, Field(gt=0, le=1), Log()], ..., "above 0"),
        (Annotated[int, Field(ge=0, le=9), Log()], ..., "above 0"),
        (Annotated[float, Field(ge=1, le=2), Log], ..., r"Log\(\), not Log"),
        (Annotated[Literal[1, 10], Log()], ..., "not for choices"),
        (str, ..., "str is not a float"),
        (list[Unit], [0.5], "needs a length"),
        (tuple[Unit, ...], ..., "needs a length"),
        (dict[str, Solver], {}, "is not a float"),
    ],
)
def test_a_field_that_cannot_be_searched_is_refused_by_name(annotation, default, cause):
    inner = create_model("Inner", culprit=(annotation, default))
    with pytest.raises((TypeError, ValueError), match=rf"field inner\.culprit .*{cause}"):
        Params(create_model("Outer", fine=Unit, inner=inner))


def test_what_is_not_a_model_with_parameters_is_refused():
    class Loop(BaseModel):
        again: Loop

    with pytest.raises(TypeError, match=r"subclass of pydantic\.BaseModel"):
        Params(Ordered(low=0, high=1))
    with pytest.raises(ValueError, match="no field to search"):
        space_of(float, 1.0)
    with pytest.raises(TypeError, match=r"again .* contains itself"):
        Params(Loop)


def test_a_point_outside_is_refused_by_name():
    space = Params(Everything)
    [point] = sweep(space, 1)
    for change in ({"rate": 11.0}, {"width": 12}, {"dose": 0.15}, {"kind": "b"}, {"label": "x"}):
        with pytest.raises(ValueError, match=rf"known\[1\].* {next(iter(change))}"):
            et.Optimizer(space, seed=0, known=[(point, 1), (point.model_copy(update=change), 1)])
    with pytest.raises(ValueError, match="instance of Everything"):
        et.Optimizer(space, seed=0, guess=[1])


def test_choices_that_compare_equal_stay_apart():
    space = space_of(Literal[1, True])
    assert [space.encode(p).item() for p in sweep(space, 2)] == [0.25, 0.75]


def test_a_model_that_stores_enum_values():
    space = Params(create_model("Model", __config__={"use_enum_values": True}, x=Method))
    assert [space.encode(p).item() for p in sweep(space, 3)] == [1 / 6, 3 / 6, 5 / 6]


@pytest.mark.parametrize(("goal", "best"), [((0.2, 0.7), (0.2, 0.7)), ((0.8, 0.4), (0.6, 0.6))])
def test_no_candidate_breaks_a_validator_and_the_best_valid_point_is_found(goal, best):
    def f(p):
        assert p.low <= p.high
        return (p.low - goal[0]) ** 2 + (p.high - goal[1]) ** 2

    result = et.minimize(f, Params(Ordered), et.CMAES(), seed=1, budget=400)
    assert result.failures == 0
    assert result.f == f(result.x)
    assert (result.x.low, result.x.high) == pytest.approx(best, abs=1e-3)


def test_a_validator_that_nothing_meets_is_reported_at_construction():
    class Impossible(BaseModel):
        x: Unit

        @field_validator("x")
        @classmethod
        def exactly_half(cls, x):
            if x != 0.5:
                raise ValueError("must be a half")
            return x

    with pytest.raises(ValueError, match=r"rejects all .*x: .*must be a half"):
        Params(Impossible)


def test_a_float_an_int_and_a_choice_are_all_optimized():
    class Mixed(BaseModel):
        x: float = Field(ge=-5, le=5)
        n: int = Field(ge=0, le=3)
        kind: Literal["a", "b", "c"]

    def f(p):
        return (p.x - 1.5) ** 2 + (p.n - 2) ** 2 + {"a": 1, "b": 5, "c": 0}[p.kind]

    for seed in range(3):
        best = et.minimize(f, Params(Mixed), seed=seed, budget=2000, target=1e-8).x
        assert (best.x, best.n, best.kind) == (pytest.approx(1.5, abs=1e-4), 2, "c")


def test_all_pinned_costs_one_evaluation():
    result = et.minimize(lambda p: p.x, space_of(Annotated[int, Field(ge=3, le=3)]), seed=0)
    assert (result.x.x, result.evaluations) == (3, 1)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_history_is_a_table_of_the_candidates(frame):
    opt = et.Optimizer(Params(Everything), seed=0, history=True)
    batch = opt.ask()
    opt.tell(batch, range(len(batch)))
    table = frame(opt.result().history)
    assert list(table["the-share"]) == [c.x.share for c in batch]
    assert list(table["gains.1"]) == [c.x.gains[1] for c in batch]
    assert list(table["solver.method"]) == [c.x.solver.method.value for c in batch]
    assert [np.asarray(table[name]).dtype.kind for name in ("rate", "layers", "damped")] == [*"fib"]


def test_the_fingerprint_follows_the_fields_and_not_the_class():
    assert space_of(Unit).fingerprint() == "Params(x in [0.0, 1.0])"
    assert Params(create_model("Other", x=Unit)).fingerprint() == space_of(Unit).fingerprint()
    annotations = [
        Annotated[float, Field(ge=1, le=2)],
        Annotated[float, Field(gt=1, le=2)],
        Annotated[float, Field(ge=1, le=2), Log()],
        Annotated[float, Field(ge=1, le=2, multiple_of=1)],
        Annotated[int, Field(ge=1, le=2)],
        Annotated[int, Field(ge=1, le=2), Log()],
        Literal[1, 2],
        Literal["1", "2"],
    ]
    assert len({space_of(a).fingerprint() for a in annotations}) == len(annotations)


def test_the_space_and_its_candidates_can_be_pickled():
    space = Params(Everything)
    assert sweep(pickle.loads(pickle.dumps(space)), 5) == pickle.loads(
        pickle.dumps(sweep(space, 5))
    )


@pytest.mark.parametrize("strategy", [et.Auto(), et.GA()], ids=str)
def test_strategies_keep_their_contracts(strategy):
    check_strategy(strategy, Params(Solver))
