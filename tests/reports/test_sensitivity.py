import math
import pickle
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field

import evotell as et
from tests.reports import runs

CUBE = et.Box(low=0, high=1, dim=3)


def test_a_search_s_record_gives_ishigami_s_total_indices():
    def ishigami(x):
        return np.sin(x[0]) * (1 + 0.1 * x[2] ** 4) + 7 * np.sin(x[1]) ** 2

    result = et.minimize(ishigami, et.Box(low=-np.pi, high=np.pi, dim=3), seed=1, budget=600)
    totals = np.array([0.5576, 0.4424, 0.2437])
    shares = et.sensitivity(result)
    assert list(shares) == ["x0", "x1", "x2"]
    assert list(shares.values()) == pytest.approx(totals / totals.sum(), abs=0.03)
    assert et.sensitivity(pickle.loads(pickle.dumps(result))) == pytest.approx(shares)


def test_each_kind_of_parameter_counts_over_its_own_range_and_scale():
    class Mixed(BaseModel):
        mode: Literal["a", "b", "c"]
        rate: Annotated[float, Field(ge=1e-6, le=1), et.Log()]
        layers: Annotated[int, Field(ge=1, le=4)]
        pinned: Annotated[float, Field(ge=2, le=2)]
        bias: bool

    def f(p):
        value = 3 * (p.mode == "b") + math.log10(p.rate) + p.layers + p.bias
        return math.nan if p.layers == 4 and p.bias else et.WithOutputs(value, area=p.layers**2)

    result = et.maximize(f, et.Params(Mixed), et.DE(), seed=1, budget=150)
    variances = np.array([2, 3, 1.25, 0, 0.25])
    assert list(et.sensitivity(result).values()) == pytest.approx(variances / 6.5, abs=0.02)
    assert et.sensitivity(result, "area")["layers"] > 0.99


def test_a_front_has_shares_for_each_objective():
    front = et.pareto(lambda x: [x[0], 2 * x[1] - x[0]], CUBE, objectives=2, seed=1, budget=60)
    assert list(et.sensitivity(front, "f1").values()) == pytest.approx([0.2, 0.8, 0], abs=0.01)
    with pytest.raises(ValueError, match="one of f0, f1, violation"):
        et.sensitivity(front)


def test_a_few_of_many_bits_stand_out():
    result = et.maximize(
        lambda x: 2 * x[7] + x[30], et.Bits(40), et.GA(size=50), seed=1, budget=100
    )
    shares = et.sensitivity(result)
    assert (shares["x7"], shares["x30"]) == pytest.approx((0.8, 0.2), abs=0.01)


@pytest.mark.parametrize(
    ("f", "budget", "cause"),
    [
        (np.sum, 3, "fewer than 8"),
        (lambda x: 1.0, 40, "the same"),
        (lambda x: math.inf, 40, "fewer"),
    ],
)
def test_with_nothing_to_go_by_the_shares_are_nan(f, budget, cause):
    with pytest.warns(RuntimeWarning, match=f"too thin to tell: .*{cause}"):
        shares = et.sensitivity(et.minimize(f, CUBE, et.DE(), seed=1, budget=budget))
    assert np.isnan(list(shares.values())).all()


def test_pure_noise_is_too_thin_to_tell():
    noise = np.random.default_rng(1)
    result = et.minimize(lambda x: noise.normal(), CUBE, et.DE(), seed=1, budget=100)
    with pytest.warns(RuntimeWarning, match="too thin to tell"):
        et.sensitivity(result)


def test_it_refuses_what_it_cannot_explain():
    with pytest.raises(ValueError, match="not for one order"):
        et.sensitivity(runs.order())
    with pytest.raises(ValueError, match="one of value, violation, load, got 'width'"):
        et.sensitivity(runs.design(), "width")


def test_conditional_and_optional_numbers_count_where_they_are_in_use():
    class Training(BaseModel):
        solver: runs.Adam | runs.SGD
        clip: Annotated[float, Field(ge=0, le=1)] | None
        batch: Literal[8, 16, 64, 4096]

    def f(p):
        solver = 1 + 2 * p.solver.amsgrad if isinstance(p.solver, runs.Adam) else 0
        return solver + (2.5 if p.clip is None else 3 * p.clip) + 2 * (p.batch == 16)

    shares = et.sensitivity(et.minimize(f, et.Params(Training), et.DE(), seed=1, budget=150))
    variances = {"solver": 1, "solver.Adam.amsgrad": 0.5, "clip": 0.625, "batch": 0.75}
    assert shares == pytest.approx({n: variances.get(n, 0) / 2.875 for n in shares}, abs=0.03)


def test_an_order_or_a_subset_has_one_share():
    class Shop(BaseModel):
        order: Annotated[tuple[int, ...], et.Permutations(6)]
        speed: Annotated[float, Field(ge=0, le=3)]
        sites: Annotated[tuple[int, ...], et.Subsets(8, size=4)]

    def f(p):
        return 3 * (abs(p.order.index(1) - p.order.index(4)) == 1) + p.speed + 2 * (5 in p.sites)

    shares = et.sensitivity(et.minimize(f, et.Params(Shop), et.DE(size=50), seed=1, budget=150))
    assert shares == pytest.approx({"order": 8 / 15, "speed": 3 / 15, "sites": 4 / 15}, abs=0.06)
    with pytest.raises(ValueError, match="not for one order, subset"):
        et.sensitivity(et.minimize(sum, et.Subsets(8, size=4), et.GA(), seed=1, budget=10))
