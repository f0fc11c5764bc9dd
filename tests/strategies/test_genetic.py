"""`GA` and `SteadyStateDE`."""

import numpy as np
import pytest
from inspyred import ec

import evotell as et
from benchmarks.classic.inspyred_level import compare, random_cities, rastrigin
from evotell.testing import check_strategy

MODELS = [et.GA, et.SteadyStateDE]


@pytest.mark.parametrize("problem", [rastrigin(10), random_cities(12)], ids=lambda p: p.name)
@pytest.mark.parametrize(("recipe", "model"), [(et.GA, ec.GA), (et.SteadyStateDE, ec.DEA)])
def test_the_thesis_preset_ends_level_with_inspyred(recipe, model, problem):
    preset = recipe.thesis(problem.space, size=20)
    blind = preset.model_copy(update={"selection": et.operators.Tournament(entrants=1)})
    strategies = [preset, blind] if recipe is et.GA else [preset, recipe.thesis(problem.space, 200)]
    _, [(_, level), (_, control)] = compare(strategies, model, problem, budget=400, runs=40)
    assert level > 0.01 > control


@pytest.mark.parametrize("space", [et.Box(low=0, high=9, dim=3), et.Bits(9), et.Permutations(7)])
@pytest.mark.parametrize("recipe", MODELS)
def test_the_presets_meet_the_contracts(recipe, space):
    check_strategy(recipe.thesis(space, size=5), space)


@pytest.mark.parametrize("size", [1, 2, 3])
@pytest.mark.parametrize("recipe", MODELS)
def test_the_smallest_populations_meet_the_contracts(recipe, size):
    check_strategy(recipe(size=size), et.Permutations(5))


def circle(tour):
    return float(abs(np.diff(np.exp(2j * np.pi * np.append(tour, tour[0]) / 20))).sum())


@pytest.mark.parametrize(
    ("space", "f", "target"),
    [
        (et.Box(low=-3, high=7, dim=5), lambda x: x @ x, 1e-6),
        (et.Lattice(low=-30, high=70, dim=5), lambda x: x @ x, 0),
        (et.Bits(60), np.sum, 0),
        (et.Permutations(20), circle, 2 * np.pi),
    ],
    ids=["box", "lattice", "bits", "tours"],
)
@pytest.mark.parametrize("recipe", MODELS)
def test_the_defaults_solve_an_easy_problem_in_each_space(recipe, space, f, target):
    assert et.minimize(f, space, recipe(), seed=1, budget=8000, target=target).reason == "target"


def test_the_thesis_ga_only_rearranges_the_first_populations_reals():
    space = et.Box(low=-1, high=1, dim=4)
    opt = et.Optimizer(space, et.GA.thesis(space, size=10), seed=1, budget=200)
    genes = set()
    while not opt.done:
        batch = opt.ask()
        genes.update(batch.x.flat)
        opt.tell(batch, batch.x.sum(axis=1))
    assert len(genes) == 40


def test_two_children_replace_the_two_worst_even_if_they_are_worse():
    copying = et.SteadyStateDE(
        size=4,
        selection=et.operators.Tournament(entrants=1),
        crossover=et.operators.OnePoint(),
        mutation=et.operators.Gaussian(rate=1, step=1e-9),
    )
    known = [([place], place) for place in range(4)]
    opt = et.Optimizer(et.Box(low=-1, high=4, dim=1), copying, seed=2, known=known)
    batch = opt.ask()
    assert len(batch) == 2
    opt.tell(batch, [50, 60])
    members = {0, 1, *batch.x[:, 0].round()}
    assert set(opt.ask(200).x[:, 0].round()) == members != {0, 1, 2, 3}
