"""However a model is written, its bounds are searched and its fixed values name the problem."""

import dataclasses
import math
import subprocess
import sys
import uuid
import warnings
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, NotRequired, TypedDict

import attrs
import numpy as np
import pandas as pd
import pydantic
import pytest
from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, Field, create_model

import evotell as et
from tests.pages import ROOT
from tests.stored.runs import SPACES

type Unit = Annotated[float, Field(ge=0, le=1)]
type Pair[T] = tuple[T, T]
type Pairs[T] = Pair[Pair[T]]
type Small[T = float] = Annotated[T, Field(ge=0, le=1)]
type Maybe[T] = T | None
type Explicit = Literal["euler", "rk4"]

STORED = ROOT / "tests/stored/format-1/checkpoints"


@dataclasses.dataclass(frozen=True)
class Plain:
    p: Unit = 0.5
    note: str = "own"


@pydantic.dataclasses.dataclass
class Checked:
    p: float = Field(default=0.5, ge=0, le=1)
    note: str = "own"


@dataclasses.dataclass
class Generic[T]:
    p: T
    note: str = "own"


class Tuple(NamedTuple):
    p: Unit = 0.5
    note: str = "own"


class Dictionary(TypedDict):
    p: Unit
    note: NotRequired[str]


class Own(BaseModel):
    def __init__(self, **data):
        super().__init__(**data)


def space_of(annotation, default=..., **options):
    return et.Params(create_model("Model", x=Unit, field=(annotation, default), **options))


def sample(space):
    return [candidate.x for candidate in et.Optimizer(space, et.DE(), seed=1).ask(40)]


def assert_returns(space, x):
    [back] = space.decode(space.encode(x)[None])
    assert back.x == pytest.approx(x.x)
    assert back.field == x.field or math.isclose(back.field, x.field)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("kind", [Plain, Checked, Generic[Unit], Tuple, Dictionary])
def test_a_record_is_searched_and_keeps_the_rest_of_its_default(kind, strict):
    space = space_of(kind, kind(p=0.5, note="given"), __config__={"strict": strict})
    points = sample(space)
    fields = [p.field for p in points]
    pairs = [(f["p"], f["note"]) if kind is Dictionary else (f.p, f.note) for f in fields]
    assert len(set(pairs)) == len(points)
    assert {note for _, note in pairs} == {"given"}
    rows = np.array([space.encode(point) for point in points])
    assert space.decode(rows) == points
    assert (space.encode_named(points[0].model_dump(mode="json")) == rows[0]).all()


@pytest.mark.parametrize(
    ("annotation", "default", "columns"),
    [
        (Pair[Unit], (0.5, 0.5), ["field.0", "field.1"]),
        (Pairs[bool], ..., ["field.0.0", "field.0.1", "field.1.0", "field.1.1"]),
        (Pair[Plain], (Plain(), Plain()), ["field.0.p", "field.1.p"]),
        (Small[int], 0, ["field"]),
        (Small, 0.5, ["field"]),
        (Maybe[Explicit], None, ["field"]),
        (Dictionary, ..., ["field.p"]),
        (Plain, Field(default_factory=Plain), ["field.p"]),
        (Pair[float], (0.5, 0.5), []),
        (Generic[float], Generic(0.5), []),
        (Plain, Field(default=Plain(), frozen=True), []),
    ],
)
def test_bounds_are_searched_through_aliases(annotation, default, columns):
    space = space_of(annotation, default)
    table = space.columns(np.array([space.encode(point) for point in sample(space)]))
    assert [name for name, column in table.items() if len(set(column)) > 1] == ["x", *columns]


def test_a_literal_of_aliases_offers_each_value_once():
    space = space_of(Literal[Explicit, "bdf", "rk4"])
    assert {p.field for p in sample(space)} == {"euler", "rk4", "bdf"}
    assert space.domain.levels[1] == 3


def test_bounds_that_cannot_be_searched_are_refused_despite_a_default():
    @attrs.frozen
    class Foreign:
        p: Unit = 0.5

    for field in ((list[Plain], []), (Maybe[list[Tuple]], None), (Foreign, Foreign())):
        with pytest.raises(TypeError, match="field field cannot be searched"):
            space_of(*field, __config__={"arbitrary_types_allowed": True})


@pytest.mark.parametrize("base", [BaseModel, Own])
@pytest.mark.parametrize(
    "alias",
    [
        {"alias": "theField"},
        {"validation_alias": "theField"},
        {"validation_alias": AliasChoices("one", "other")},
        {"validation_alias": AliasPath("all", 0, "field")},
    ],
)
def test_an_alias_does_not_fix_a_field(alias, base):
    inner = create_model("Inner", p=(Unit, Field(default=0.5, **alias)))
    assert len({p.field for p in sample(space_of(Unit, Field(0.5, **alias), __base__=base))}) == 40
    assert len({p.field.p for p in sample(space_of(inner, inner(), __base__=base))}) == 40


def test_an_init_may_take_a_field_by_name_but_not_drop_it():
    class Translating(BaseModel):
        rate: Unit = Field(default=0.5, alias="learningRate")

        def __init__(self, rate):
            super().__init__(learningRate=rate)

    class Dropping(Translating):
        def __init__(self, **data):
            super().__init__(0.5)

    assert len({p.rate for p in sample(et.Params(Translating))}) == 40
    with pytest.raises(ValueError, match=r"learningRate .*__init__"):
        et.Params(Dropping)


@pytest.mark.parametrize(
    "annotation",
    [
        Annotated[float, Field(ge=0, le=100), AfterValidator(lambda v: v / 100)],
        Annotated[float, Field(ge=0, le=100), AfterValidator(lambda v: v * 1e-15)],
        Annotated[float, Field(ge=-5, le=1), AfterValidator(lambda v: 10**-v)],
        Annotated[Unit, AfterValidator(lambda v: round(v, 1))],
        Annotated[int, Field(ge=1, le=10), AfterValidator(lambda v: 2**v)],
        Annotated[int, Field(ge=1, le=10**6), AfterValidator(lambda v: v / 4)],
        Annotated[Explicit, AfterValidator(str.upper)],
    ],
)
def test_what_a_validator_has_changed_can_be_given_back(annotation):
    space = space_of(annotation)
    opt = et.Optimizer(space, et.DE(size=8), seed=1)
    opt.tell(batch := opt.ask(), range(8))
    for candidate in batch:
        assert_returns(space, candidate.x)
    history = opt.result().history
    assert list(history["field"]) == [candidate.x.field for candidate in batch]
    assert_returns(space, et.Optimizer(space, seed=1, known=history).result().x)


def test_a_point_that_the_validators_cannot_give_is_refused():
    space = space_of(Annotated[Unit, AfterValidator(lambda v: v / 100)])
    with pytest.raises(ValueError, match="validators"):
        et.Optimizer(space, seed=1, guess={"x": 0.5, "field": 0.5})


def test_a_value_out_of_range_is_refused_without_a_search_of_every_axis():
    made = []

    class Wide(BaseModel):
        x: Annotated[list[Unit], Field(min_length=30, max_length=30)]

        def model_post_init(self, _):
            made.append(self)

    space = et.Params(Wide)
    made.clear()
    with pytest.raises(ValueError, match=r"x\.29: 2\.0 is not in"):
        space.encode_named({"x": [0.5] * 29 + [2.0]})
    assert len(made) < 100


def test_a_value_that_a_validator_rarely_gives_can_be_given_back():
    space = space_of(Annotated[int, Field(ge=0, le=10**6), AfterValidator(lambda v: v or -1)])
    assert_returns(space, space.model(x=0.5, field=0))


def test_a_field_that_a_validator_derives_does_not_block_a_warm_start():
    class Derived(BaseModel):
        x: Unit
        field: float = 0

        @pydantic.model_validator(mode="after")
        def derive(self):
            self.field = 2 * self.x
            return self

    assert_returns(et.Params(Derived), Derived(x=0.3))


def test_the_fingerprint_follows_what_validators_do():
    def below(limit):
        def check(value):
            if value > limit:
                raise ValueError("too high")
            return value

        return check

    checks = [below(1), below(0.9), below(0.8), math.sqrt, math.sin]
    texts = [space_of(Annotated[Unit, AfterValidator(c)]).fingerprint() for c in checks]
    assert len(set(texts)) == len(checks)
    assert texts[0] == space_of(Unit).fingerprint()


@pytest.mark.parametrize(
    "make",
    [
        lambda n: Path(f"{n}.csv"),
        lambda n: (1, n),
        lambda n: [*range(500), [n]],
        lambda n: {"a": {"b": n}, "c": object()},
        lambda n: {"a", "b", str(n)},
        lambda n: np.r_[np.zeros(5000), n, np.zeros(5000)],
        lambda n: pd.DataFrame({"a": [n], "b": ["text"]}),
        lambda n: date(2020, 1, n),
        Decimal,
        np.int64,
        Generic,
        lambda n: [math.sin, math.cos][n - 1],
    ],
)
def test_a_fixed_value_is_part_of_the_problem(make):
    first, again, other = (space_of(object, make(n)) for n in (1, 1, 2))
    assert first.fingerprint() == again.fingerprint() != other.fingerprint()
    with pytest.raises(ValueError, match="field is fixed at"):
        other.encode_named(dict(sample(first)[0]))


def test_a_factory_counts_unless_it_is_there_to_vary():
    def text(factory):
        return space_of(object, Field(default_factory=factory)).fingerprint()

    assert text(lambda: [1]) == text(lambda: [1]) != text(lambda: [2])
    assert text(uuid.uuid4) == text(date.today) == text(lambda: [uuid.uuid4()])
    inner = create_model("Inner", p=(Unit, 0.5), run=(uuid.UUID, Field(default_factory=uuid.uuid4)))
    assert space_of(inner, inner()).fingerprint() == space_of(inner, inner()).fingerprint()


def test_a_fingerprint_is_the_same_in_another_process():
    value = "[{'a', 'b', 'c', 'd', 'e'}, object(), len]"
    code = f"from evotell.spaces.params.describe import describe; print(describe({value}))"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.strip() == "[['a', 'b', 'c', 'd', 'e'], ?, len]"


def test_a_run_of_format_1_goes_on_without_the_fields_that_are_now_searched(tmp_path):
    path = STORED / "dataclass-nested.ckpt"
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match=r"gains\.p, gains\.i of Nested"):
            opt = et.Optimizer.load(path, SPACES["nested"])
        assert {(c.x.gains.p, c.x.gains.i) for c in [*opt.pending(), *opt.ask(9)]} == {(0.25, 0.75)}
        opt.save(path := tmp_path / "again")


def test_a_run_of_format_1_knows_its_fixed_path_once_it_is_saved_again(tmp_path):
    et.Optimizer.load(STORED / "path-fixed.ckpt", SPACES["fixed"]).save(tmp_path / "again")
    model = create_model("Other", __base__=SPACES["fixed"].model, data=(Path, Path("tuesday.csv")))
    with pytest.raises(et.CheckpointError, match="another space"):
        et.Optimizer.load(tmp_path / "again", et.Params(model))


@pytest.mark.parametrize(
    ("space", "fingerprint", "value"),
    [
        (space_of(Unit, Field(0.5, alias="f"), __base__=Own), "; f in [0.0, 1.0]", 0.5),
        (space_of(Literal[Explicit, "bdf"]), "; field in {Explicit, 'bdf'}", "bdf"),
        (space_of(Maybe[Explicit], "rk4"), "; field = 'rk4'", "rk4"),
        (space_of(Pair[Unit], (0.5, 0.5)), "", (0.5, 0.5)),
    ],
)
def test_rows_of_format_1_keep_the_values_that_were_evaluated(space, fingerprint, value):
    with warnings.catch_warnings(record=True, action="always") as caught:
        then = space.as_stored(f"Params(x in [0.0, 1.0]{fingerprint})", 1)
        again = space.as_stored(then.fingerprint(), 2)
    assert len(caught) == 2
    assert {p.field for p in sample(then) + sample(again)} == {value}
