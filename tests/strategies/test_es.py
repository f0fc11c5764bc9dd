import numpy as np
import pytest

import evotell as et
from evotell.strategies.es import ES


def evaluations(strategy, weights):
    """How many it takes to bring a quadratic to 1e-8, or infinity."""
    space = et.Box(low=-3, high=7, dim=len(weights))
    opt = et.Optimizer(space, strategy, seed=1, budget=15_000, target=1e-8)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, batch.x**2 @ weights)
    return opt.evaluations if opt.result().reason == "target" else np.inf


def test_one_plus_one_is_within_twice_the_cost_of_ideal_steps_on_a_sphere():
    # With ideal steps, log f falls by 0.404 / n an evaluation. It starts at about 12 n.
    ideal = 20 / 0.404 * np.log(12 * 20 / 1e-8)
    assert evaluations(ES(size=1, parents=1, selection="plus"), np.ones(20)) < 2 * ideal


@pytest.mark.parametrize("selection", ["comma", "plus"])
def test_steps_for_each_variable_learn_the_scales(selection):
    weights = np.logspace(0, 6, 8)
    assert evaluations(ES(selection=selection), weights) < 12_000
    assert evaluations(ES(selection=selection, per_variable=False), weights) == np.inf


def test_it_converges_without_recombination():
    assert evaluations(ES(recombine=False), np.ones(10)) < 8000


@pytest.mark.parametrize(("selection", "survives"), [("plus", True), ("comma", False)])
def test_only_plus_selection_keeps_a_better_parent(selection, survives):
    strategy = ES(size=1000, parents=1, selection=selection, step_size=0.01)
    opt = et.Optimizer(et.Box(low=-1, high=1, dim=2), strategy, seed=1, known=[([0, 0], -9.0)])
    batch = opt.ask()
    opt.tell(batch, -batch.x[:, 0])
    assert (abs(np.median(opt.ask().x[:, 0])) < 0.01) == survives


def test_comma_selection_needs_more_children_than_parents():
    with pytest.raises(ValueError, match="more children"):
        ES(size=5, parents=5)
