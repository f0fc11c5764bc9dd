"""Several objectives, on spaces whose axes depend on each other or have no bounds."""

from itertools import combinations
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

import evotell as et
from tests.driver.fronts.problems import undominated

Share = Annotated[float, Field(ge=0, le=1)]
STRATEGIES = pytest.mark.parametrize("strategy", [None, et.NSGA2(size=10)], ids=str)


class Glued(BaseModel):
    kind: Literal["glued"] = "glued"
    area: Share


class Bolted(BaseModel):
    kind: Literal["bolted"] = "bolted"
    bolts: Annotated[int, Field(ge=1, le=3)]


class Everything(BaseModel):
    joint: Glued | Bolted
    gap: Share | None
    layers: Annotated[list[Share], Field(min_length=1, max_length=3)]
    order: Annotated[tuple[int, ...], et.Permutations(4)]
    crew: Annotated[tuple[int, ...], et.Subsets(5, size=2)]
    blend: Annotated[tuple[float, ...], et.Shares(3)]
    offset: Annotated[float, et.Around(3.0, scale=1.0)]


class Few(BaseModel):
    extra: Annotated[int, Field(ge=1, le=3)] | None
    sizes: Annotated[list[Annotated[int, Field(ge=0, le=1)]], Field(min_length=1, max_length=2)]


class Route(BaseModel):
    order: Annotated[tuple[int, ...], et.Permutations(8)]
    speed: Share


def front_of(f, space, strategy=None, **options):
    return et.pareto(f, space, strategy, objectives=2, seed=1, **options)


@STRATEGIES
def test_every_kind_of_field_works_at_once(strategy):
    def f(x):
        size = x.joint.area if x.joint.kind == "glued" else x.joint.bolts / 3
        cost = (x.gap or 0) + x.order[0] + x.crew[0] + (x.offset - 4) ** 2
        return size + sum(x.layers) + cost, x.blend[0] - size - x.crew[1]

    seen = []
    front = front_of(
        lambda x: seen.append(f(x)) or seen[-1], et.Params(Everything), strategy, budget=50
    )
    assert front.f.tolist() == undominated(seen).tolist() == [list(f(x)) for x in front.x]


def test_points_that_differ_only_in_what_is_out_of_use_are_tried_once():
    seen = []

    def f(x):
        seen.append(x.model_dump_json())
        return x.extra or 0, -sum(x.sizes) - (x.extra or 0)

    front = front_of(f, et.Params(Few), budget=100)
    assert (front.reason, len(seen), len(set(seen)), len(front)) == ("converged", 24, 24, 4)


@pytest.mark.parametrize(("strategy", "budget"), [(None, 100), (et.NSGA2(size=10), 2000)], ids=str)
def test_a_front_far_out_on_open_axes_is_found(strategy, budget):
    def f(x):
        return np.square(x - [[200, -100], [220, -100]]).sum(axis=1)

    front = front_of(f, et.Around([0, 0], scale=1), strategy, budget=budget)
    assert np.sqrt(front.f).sum(axis=1).min() < 25  # 20 on the true front, and 465 at the centre


def test_the_default_begins_at_the_centre_of_open_axes():
    opt = et.ParetoOptimizer(et.Around([3, -7], scale=2), objectives=2, seed=1)
    assert opt.ask()[0].x == pytest.approx([3, -7])


@pytest.mark.parametrize(("strategy", "budget"), [(None, 120), (et.NSGA2(size=10), 300)], ids=str)
def test_an_order_beside_a_number_is_sorted_out(strategy, budget):
    def f(x):
        detour = np.abs(np.diff(x.order)).sum() - 7
        return detour + x.speed, detour - x.speed

    front = front_of(f, et.Params(Route), strategy, budget=budget)
    assert front.f.mean() < 2.5  # a random order's detour is 14 on average


def test_the_default_finds_the_whole_front_of_a_subset():
    def f(x):
        return x.sum(), np.square(x - 6).sum()

    # Of 4,845 subsets, the best are among the 70 of the first 8 items.
    expected = undominated([f(np.array(x)) for x in combinations(range(8), 4)])
    assert front_of(f, et.Subsets(20, size=4), budget=150).f.tolist() == expected.tolist()
