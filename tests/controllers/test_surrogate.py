import numpy as np
import pytest

import evotell as et
from evotell.authoring import Population, Scores
from evotell.controllers.surrogate.model import Model

BOX = et.Box(low=-5, high=5, dim=5)
ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 5))).Q


def bowl(x):
    return ((x - 1.3) @ ROTATION) ** 2 @ np.logspace(0, 3, 5)


def cost(f, strategy, target):
    results = [et.minimize(f, BOX, strategy, seed=seed, target=target) for seed in range(3)]
    assert {result.reason for result in results} == {"target"}
    return np.mean([result.evaluations for result in results])


@pytest.mark.parametrize(
    ("f", "target", "share"),
    [
        (bowl, 1e-8, 0.1),
        (lambda x: bowl(np.sinh(x / 2)), 1e-8, 0.5),
        (lambda x: bowl(x) ** 0.1, 0.2, 1.2),
    ],
    ids=["quadratic", "smooth", "a cusp"],
)
def test_it_saves_evaluations_where_a_quadratic_fits_and_wastes_none_elsewhere(f, target, share):
    assert cost(f, et.Surrogate(inner=et.CMAES()), target) < share * cost(f, et.CMAES(), target)


def test_the_models_minimum_is_the_best_cell_and_not_the_nearest():
    space = et.Lattice(low=0, high=9, dim=2)
    rows = space.domain.points(np.random.default_rng(0).random((30, 4)))
    x, y = np.transpose(space.decode(rows))
    values = 100 * (y - 3 * x + 8) ** 2 + (x - 4.4) ** 2  # the reals' best is (4.4, 5.2)
    best = Model.fit(space.domain, Population(rows, Scores.of(values))).minimum()
    assert space.decode(best[None])[0].tolist() == [4, 4]
