import math
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

import evotell as et


class Design(BaseModel):
    x: Annotated[float, Field(ge=-10, le=10)]
    count: Annotated[int, Field(ge=0, le=100_000)]
    kind: Literal[-3, 5, 1]


def valley(p):
    """Any change of `count` or `kind` is far worse, unless `x` follows."""
    return 1e9 * (p.x - p.kind - p.count / 1e5) ** 2 + abs(p.count - 70_001) + (p.kind != 5)


@pytest.mark.parametrize("seed", range(3))
def test_the_reals_follow_each_change_and_a_long_range_is_crossed_quickly(seed):
    result = et.minimize(valley, et.Params(Design), et.Hop(inner=et.QuasiNewton()), seed=seed)
    assert (result.x.count, result.x.kind, result.reason) == (70_001, 5, "converged")
    assert result.evaluations < 5000


def test_spare_workers_try_other_settings():
    opt = et.Optimizer(et.Params(Design), et.Hop(inner=et.QuasiNewton()), seed=1)
    settings = 0
    while not opt.done:
        batch = opt.ask(8)
        settings = max(settings, len({(c.x.count, c.x.kind) for c in batch}))
        opt.tell(batch, [valley(candidate.x) for candidate in batch])
    assert settings >= 4


def runs_of(objective, inner):
    return et.minimize(objective, et.Params(Design), et.Hop(inner=inner), seed=1).runs


def test_runs_that_lag_are_dropped_and_the_leader_goes_on():
    def loss(p):
        return abs(p.x - 1) ** 0.5 + (p.kind != 5)

    runs = runs_of(loss, et.CMAES(size=4))
    dropped = [run for run in runs if run.outcome == "dropped"]
    leader = min(runs, key=lambda run: run.f)
    assert dropped
    assert leader.outcome != "dropped"


def test_a_run_is_left_from_before_it_has_ended():
    opt = et.Optimizer(et.Params(Design), et.Hop(inner=et.TrustRegion()), seed=1)
    first = opt.ask(8)
    opt.tell(first, [valley(candidate.x) for candidate in first])
    assert len({(c.x.count, c.x.kind) for c in opt.ask(8)}) >= 4


def test_a_setting_that_crashes_is_passed_over():
    def loss(p):
        return math.nan if p.kind == 1 else (p.x - 1) ** 2 + (p.kind != 5)

    hop = et.Hop(inner=et.QuasiNewton())
    result = et.minimize(loss, et.Params(Design), hop, seed=1)
    assert (result.x.kind, result.reason) == (5, "converged")
