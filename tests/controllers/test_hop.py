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
