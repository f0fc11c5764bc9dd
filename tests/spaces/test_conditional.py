"""Unions, optional fields and lists: fields that are not always in use."""

import enum
import math
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel, Field, create_model

import evotell as et
from evotell.spaces.params.axes import Choices, Reals
from evotell.spaces.params.named import Named, When

type Unit = Annotated[float, Field(ge=0, le=1)]
type Width = Annotated[int, Field(ge=1, le=8)]


class Adam(BaseModel):
    rate: Unit


class SGD(BaseModel):
    rate: Unit
    nesterov: bool = False


class Twin(BaseModel):
    rate: Unit


class Plan(BaseModel):
    solver: Adam | SGD
    clip: Unit | None
    widths: Annotated[list[Width], Field(min_length=1, max_length=3)]
    order: Annotated[tuple[int, ...], et.Permutations(3)] | None


class Chain(BaseModel):
    rate: Unit
    rest: Chain | None = None


GUESS = Plan(solver=SGD(rate=0.25), clip=None, widths=[3, 8], order=(2, 0, 1))


def loss(plan):
    return plan.solver.rate + (plan.clip or 0) + abs(sum(plan.widths) - 9) + (plan.order is None)


def space_of(annotation, default=...):
    return et.Params(create_model("Model", v=(annotation, default)))


def sample(space, count=60):
    domain = space.domain
    return space.decode(domain.points(np.random.default_rng(0).random((count, domain.draws))))


def test_fields_that_are_not_in_use_are_empty_in_the_history():
    history = et.minimize(loss, et.Params(Plan), seed=1, budget=1, guess=GUESS).history
    row = {name: column[0] for name, column in history.items()}
    assert (row["solver"], row["solver.SGD.rate"], row["widths.length"]) == ("SGD", 0.25, 2)
    assert (row["widths.1"], row["widths.2"], row["order.0"]) == (8, None, 2)
    assert math.isnan(row["solver.Adam.rate"])
    assert math.isnan(row["clip"])


@pytest.mark.parametrize("form", ["history", "pandas", "csv", "instances", "dumps"])
def test_earlier_results_come_back_as_they_were(form, tmp_path):
    space, told = et.Params(Plan), []
    earlier = et.minimize(
        lambda plan: told.append(plan) or loss(plan), space, et.GA(), seed=1, budget=20
    )
    et.write_history(earlier, tmp_path / "run.csv")
    known = {
        "history": earlier.history,
        "pandas": pd.DataFrame(earlier.history),
        "csv": tmp_path / "run.csv",
        "instances": [(plan, loss(plan)) for plan in told],
        "dumps": [(plan.model_dump(), loss(plan)) for plan in told],
    }[form]
    result = et.Optimizer(space, et.GA(), seed=1, known=known).result()
    assert (result.x, result.f) == (earlier.x, earlier.f)


def test_no_evaluation_goes_to_a_field_that_is_not_in_use():
    flags = Annotated[list[bool], Field(max_length=2)]
    space, seen = et.Params(create_model("Flags", a=flags, b=Literal[1, 2] | None)), []
    result = et.minimize(lambda x: seen.append(repr(x)) or len(seen[-1]), space, seed=1)
    assert space.domain.cardinality == 7 * 3
    assert len(set(seen)) == len(seen) == result.evaluations <= 7 * 3


def test_points_that_differ_only_in_unused_fields_are_one_optimum():
    domain = space_of(Unit | None).domain
    absent, present = np.array([[0.25, 0.1], [0.25, 0.9]]), np.array([[0.75, 0.1], [0.75, 0.9]])
    assert domain.close(*absent, 1e-6)
    assert not domain.close(*present, 1e-6)


@pytest.mark.parametrize(
    "strategy", [et.Auto(), et.GA(size=20), et.GEA(), et.SteadyStateDE(size=20)], ids=str
)
def test_the_best_branch_is_found_and_tuned(strategy):
    def f(x):
        return (x.v.rate - 0.3) ** 2 + 0.1 * (not getattr(x.v, "nesterov", False))

    result = et.minimize(f, space_of(Adam | SGD), strategy, seed=1, budget=1000, target=1e-4)
    assert result.reason == "target"
    assert type(result.x.v) is SGD


def test_models_with_the_same_fields_stay_apart():
    space = space_of(Adam | Twin)
    assert {type(x.v) for x in sample(space)} == {Adam, Twin}
    with pytest.raises(ValueError, match="fits both Adam and Twin"):
        space.encode_named({"v": {"rate": 0.5}})


def test_a_dict_is_the_typed_dict_of_a_union():
    @dataclass
    class Record:
        rate: Unit

    class Entries(TypedDict):
        rate: Unit

    assert {type(x.v) for x in sample(space_of(Record | Entries))} == {Record, dict}


def test_a_matrix_is_a_list_of_lists():
    row = Annotated[list[Unit], Field(min_length=3, max_length=3)]
    space = space_of(Annotated[list[row], Field(min_length=2, max_length=2)])
    assert {np.shape(x.v) for x in sample(space)} == {(2, 3)}
    assert not space.domain.conditions


@pytest.mark.parametrize(
    "annotation",
    [
        Annotated[float, Field(ge=0, le=1000), et.Log(smallest=1e-3)],
        Annotated[int, Field(ge=0, le=1000), et.Log(smallest=1)],
    ],
)
def test_a_log_scale_can_include_zero(annotation):
    values = np.array([x.v for x in sample(space_of(annotation), 300)])
    assert 0.05 < (values == 0).mean() < 0.15
    assert values[values > 0].min() >= 1e-3
    assert 0.3 < (values <= 10).mean() < 0.8


def test_choices_are_ordered_if_they_are_all_numbers():
    def values(annotation):
        space = space_of(annotation)
        rows = (np.arange(3)[:, None] + 0.5) / 3
        return [x.v for x in space.decode(rows)], space.domain.unordered.item()

    size = enum.Enum("Size", {"LARGE": 64, "SMALL": 0.5, "MEDIUM": 8})
    assert values(Literal[64, 2, 8]) == ([2, 8, 64], False)
    assert values(size) == ([size.SMALL, size.MEDIUM, size.LARGE], False)
    assert values(Literal[64, 2, "auto"]) == ([64, 2, "auto"], True)


def test_sizes_cost_about_as_much_as_their_exponents():
    sizes = Literal[8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]
    space = et.Params(create_model("Sizes", **dict.fromkeys("abcde", sizes)))

    def f(x):
        return np.sum(np.cumsum(np.log2([*dict(x).values()]) - [5, 10, 7, 4, 9]) ** 2)

    assert et.minimize(f, space, seed=0, target=0, budget=400).reason == "target"


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        (Chain, r"v\.rest cannot be searched: it contains itself"),
        (list[Unit], "v cannot be searched: a list needs a length"),
        (Annotated[list[Unit], Field(max_length=10**6)], "v .* at most 1,000 lengths"),
        (Adam | str, r"v\.str cannot be searched"),
        (float | None, "v .* both bounds"),
        (Annotated[float, Field(ge=0, le=1), et.Log()], r"v .* Log\(smallest=\.\.\.\)"),
        (Annotated[float, Field(ge=0, le=1), et.Log(smallest=2)], "v .* between 0 and the upper"),
        (Annotated[int, et.Around(0, scale=1)], "v .* is for a float"),
        (Annotated[float, Field(ge=1), et.Around(0, scale=1)], "v .* within its bounds"),
        (Annotated[float, et.Shares(3)], "v .* not one number"),
        (Annotated[list[int], et.Shares(3)], "v .* floats, not ints"),
        (Annotated[list[str], et.Permutations(3)], "v .* numbers, not text"),
        (Annotated[tuple[float, float], et.Shares(3)], "v .* a length of 3"),
        (Annotated[list[int], et.Permutations], r"v .* write Permutations\(\.\.\.\)"),
        (Annotated[object, et.Trees([np.add], variables=["x"])], "v .* among other parameters"),
    ],
)
def test_what_cannot_be_searched_is_refused_by_name(annotation, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        space_of(annotation)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"widths": [1, 2, 3, 4]}, "widths needs 1 to 3 values"),
        ({"widths": [1, 9]}, r"widths\.1: 9 is not in"),
        ({"solver": {"momentum": 1}}, "solver: .* fits none"),
        ({"solver": "SGD"}, r"solver\.SGD\.rate is missing"),
        ({"order": [0, 0, 1]}, "order: "),
    ],
)
def test_a_guess_outside_is_refused_by_name(change, cause):
    with pytest.raises(ValueError, match=cause):
        et.Optimizer(et.Params(Plan), seed=1, guess=GUESS.model_dump() | change)


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ({"a": When("b", [0.5])}, "a depends on b, which is not a parameter with at most"),
        ({"b": When("a", ["z"])}, "b is never in use"),
        ({"a": When("a", ["x"])}, "a depends on itself"),
    ],
)
def test_a_condition_that_cannot_hold_is_refused(when, cause):
    with pytest.raises(ValueError, match=cause):
        Named({"a": Choices("xy"), "b": Reals(0, 1)}, when)
