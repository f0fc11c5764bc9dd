"""Models that are drawn at random, from every kind of field, nested to any depth."""

import itertools
import math
from typing import Annotated, Literal, Union

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, create_model

import evotell as et

_NAMES = (f"Model{number}" for number in itertools.count())

FINITE = st.sampled_from(
    [
        bool,
        Literal["a", "b", "c"],
        Literal[64, 8, 0.5],
        Literal["only"],
        Annotated[int, Field(ge=-1, le=1)],
        Annotated[tuple[int, ...], et.Permutations(3)],
        Annotated[list[bool], et.Bits(2)],
        Annotated[frozenset[int], et.Subsets(4, size=2)],
    ]
)
FIELDS = FINITE | st.sampled_from(
    [
        Annotated[float, Field(gt=0, le=5)],
        Annotated[float, Field(ge=2, le=2)],
        Annotated[float, Field(ge=0, le=1), et.Log(smallest=1e-6)],
        Annotated[int, Field(ge=0, le=1000), et.Log(smallest=1)],
        Annotated[float, et.Around(3, scale=0.1)],
        Annotated[float, Field(gt=0), et.Around(1, scale=10)],
        Annotated[tuple[float, ...], et.Shares(3)],
        Annotated[list[float], et.Box(low=-1, high=1, dim=2)],
        Annotated[list[float], et.Around([0, 5], scale=2, high=6)],
    ]
)


def model_of(fields):
    return create_model(next(_NAMES), **{f"f{i}": (kind, ...) for i, kind in enumerate(fields)})


def list_of(kind, least, more):
    return Annotated[list[kind], Field(min_length=least, max_length=least + more or 1)]


def holders(kinds):
    records = st.lists(kinds, min_size=1, max_size=3).map(model_of)
    return st.one_of(
        records,
        kinds.map(lambda kind: kind | None),
        st.lists(records, min_size=2, max_size=3).map(lambda members: Union[*members]),
        st.builds(list_of, kinds, st.integers(0, 2), st.integers(0, 2)),
        st.tuples(kinds, kinds).map(lambda pair: tuple[*pair]),
    )


def models(fields, most):
    kinds = st.recursive(fields, holders, max_leaves=most)
    return st.lists(kinds, min_size=1, max_size=2).map(model_of)


def alike(first, second):
    """Whether two dumps are equal, but for rounding."""
    if isinstance(first, dict):
        return first.keys() == second.keys() and alike([*first.values()], [*second.values()])
    if isinstance(first, list | tuple):
        return all(map(alike, first, second, strict=True))
    return math.isclose(first, second, abs_tol=1e-12) if type(first) is float else first == second


@settings(max_examples=60)
@given(models(FIELDS, most=6), st.integers(0, 99))
def test_every_candidate_validates_and_survives_encoding_and_a_table(model, seed):
    space, rng = et.Params(model), np.random.default_rng(seed)
    rows = space.domain.points(rng.random((6, space.domain.draws)))
    rows[:3] = space.domain.snap(rows[:3] + rng.normal(size=rows[:3].shape) * [[0.1], [1], [1e3]])
    table = space.columns(rows)
    for index, x in enumerate(space.decode(rows)):
        model.model_validate(x.model_dump())
        cells = {name: np.array(column, object)[index] for name, column in table.items()}
        for row in (space.encode(x), space.encode_named(cells)):
            back = space.decode(row[None])[0]
            assert alike(back.model_dump(), x.model_dump())
            assert space.columns(row[None]).keys() == table.keys()


@settings(max_examples=25)
@given(models(FINITE, most=3))
def test_rows_are_equal_just_where_points_are(model):
    space = et.Params(model)
    domain = space.domain
    rows = domain.points(np.random.default_rng(0).random((200, domain.draws)))
    points = [repr(x) for x in space.decode(rows)]
    keys = [row.tobytes() for row in domain.canonical(rows)]
    assert len(set(points)) == len(set(keys)) == len(set(zip(points, keys, strict=True)))
    assert len(set(points)) <= domain.cardinality
    assert len(set(points)) == domain.cardinality or domain.cardinality > 6
