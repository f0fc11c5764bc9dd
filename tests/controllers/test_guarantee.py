import numpy as np
import pytest
from scipy import stats

import evotell as et

LINE = et.Box(low=0, high=1, dim=1)


@pytest.mark.parametrize("size", [1, 8, 50])
@pytest.mark.parametrize(("fraction", "confidence"), [(0.01, 0.95), (0.001, 0.99), (0.02, 0.9)])
def test_it_takes_the_fewest_replicas_that_suffice(fraction, confidence, size):
    replicas = et.Guarantee(fraction=fraction, confidence=confidence).replicas(size)
    chances = [1 - (1 - fraction) ** (r * size) for r in (replicas - 1, replicas)]
    assert chances[0] < confidence <= chances[1]


@pytest.mark.parametrize("inner", [et.GEA(size=5), et.CMAES(size=5, step_size=0.01)], ids=str)
def test_the_guarantee_holds_where_nothing_leads_to_the_best_part(inner):
    def deceptive(x):
        return -1.0 if x[0] > 0.95 else x[0]

    # Six replicas: 1 - 0.95^30 = 0.785. The budget leaves no room for luck after those points.
    strategy = et.Coupled(inner=inner, replicas=et.Guarantee(fraction=0.05, confidence=0.75))
    runs = [et.minimize(deceptive, LINE, strategy, seed=seed, budget=30) for seed in range(300)]
    found = sum(result.f == -1 for result in runs)
    assert found >= 0.75 * 300
    assert stats.binomtest(found, 300, 1 - 0.95**30).pvalue > 0.01


def test_the_points_become_the_first_populations_at_no_further_cost():
    strategy = et.Coupled(inner=et.GEA(size=5), replicas=et.Guarantee(fraction=0.05), max_steps=1)
    result = et.minimize(np.sum, LINE, strategy, seed=0)
    assert len(result.runs) == 12
    assert 60 <= result.evaluations <= 60 + 12
    assert min(replica.f for replica in result.runs) == result.f


def test_it_loads_from_settings():
    settings = {"kind": "Coupled", "inner": {"kind": "GEA"}, "replicas": {"fraction": 0.01}}
    assert et.Strategy.model_validate(settings).count(8) == 38


@pytest.mark.parametrize("fraction", [1e-6, 5e-324])
def test_too_strong_a_guarantee_is_refused_at_once(fraction):
    strategy = et.Coupled(inner=et.GEA(), replicas=et.Guarantee(fraction=fraction))
    with pytest.raises(ValueError, match="replicas of size 8, past the limit of 10,000"):
        et.Optimizer(LINE, strategy, seed=0)


def test_replicas_that_memory_cannot_hold_are_refused():
    with pytest.raises(ValueError, match="past the limit of 200,000,000 numbers"):
        et.Optimizer(et.Bits(10_000), et.Coupled(inner=et.GEA(), replicas=10_000), seed=0)
