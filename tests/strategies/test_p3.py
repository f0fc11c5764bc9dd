import tracemalloc

import numpy as np
import pytest
from scipy.stats import entropy

import evotell as et
from evotell.core.stream import Stream
from evotell.problems.bits import HIFF, DeceptiveTrap
from evotell.strategies.p3.linkage import Linkage, distances
from evotell.strategies.p3.search import P3
from evotell.testing import check_strategy

LATTICE = et.Lattice(low=0, high=[1, 2, 0, 4, 3, 2])


def solve(problem, strategy, seed, workers=None):
    opt = et.Optimizer(
        problem.space, strategy, seed=seed, budget=100_000, target=problem.optimum, maximize=True
    )
    while not opt.done:
        batch = opt.ask(workers)
        assert len(batch) == (workers or 1)
        opt.tell(batch, problem(batch.x))
    assert opt.result().reason == "target"
    return opt.evaluations


def clusters(genes):
    linkage = Linkage.learn(genes.astype(np.uint8), Stream.from_seed(0))
    return [frozenset(linkage.cluster(i).tolist()) for i in range(len(linkage))]


@pytest.mark.parametrize(
    ("strategy", "space"),
    [
        (P3(), et.Bits(20)),
        (P3(), et.Bits(1)),
        (P3(), LATTICE),
        (P3.paper(), et.Bits(20)),
        *(
            (controller(inner=P3(size=2, self_stop=True)), et.Bits(9))
            for controller in (et.IPOP, et.BIPOP, et.ParameterLess, et.Coupled)
        ),
    ],
    ids=lambda value: repr(value)[:14],
)
def test_contracts(strategy, space):
    check_strategy(strategy, space)


@pytest.mark.parametrize(("make", "n", "published"), [(DeceptiveTrap, 28, 6025), (HIFF, 64, 3742)])
def test_evaluations_against_the_authors_medians(make, n, published):
    paper, default = (
        np.median([solve(make(n, instance=seed), strategy, seed) for seed in range(9)])
        for strategy in (P3.paper(), P3())
    )
    assert 0.65 < paper / published < 1.35  # a median of nine runs is that uncertain
    assert default / published < 0.8


def test_many_workers_are_kept_busy_at_little_cost():
    costs = [solve(HIFF(64, instance=seed), P3(), seed, workers=16) for seed in range(5)]
    assert np.median(costs) < 1.5 * 3742


def test_one_climb_is_shared_among_workers():
    goal = np.random.default_rng(0).integers(2, size=400)
    opt = et.Optimizer(et.Bits(400), P3(), seed=1, target=0)
    while not opt.done:
        batch = opt.ask(16)
        opt.tell(batch, (batch.x != goal).sum(axis=1))
    assert opt.evaluations < 2 * 400


def test_a_trap_on_a_lattice_is_solved():
    def trap(x):
        hits = (x.reshape(3, 4) == [0, 2, 1, 2]).sum(axis=1)
        return np.where(hits == 4, 9, 4 - hits).sum()

    result = et.maximize(trap, et.Lattice(low=0, high=2, dim=12), P3(), seed=1, target=27)
    assert result.reason == "target"
    assert result.evaluations < 3**12 / 50


def test_no_point_is_evaluated_twice_and_a_small_space_ends_the_run():
    seen = []
    result = et.minimize(
        lambda x: seen.append(x.tobytes()) or x.sum(), et.Bits(7), P3(), seed=1, budget=1000
    )
    assert len(seen) == len(set(seen)) == 2**7
    assert result.reason == "converged"


@pytest.mark.parametrize(
    ("self_stop", "budget", "reason"),
    [(False, 2000, "budget"), (True, 2000, "stagnated"), (False, None, "stagnated")],
)
def test_when_it_stops(self_stop, budget, reason):
    strategy = P3(size=5, self_stop=self_stop)
    assert et.minimize(np.sum, et.Bits(30), strategy, seed=1, budget=budget).reason == reason


def test_it_climbs_from_the_best_known_point():
    start = np.arange(30) % 2
    opt = et.Optimizer(et.Bits(30), P3(), seed=1, known=[(start, 1.0), (1 - start, 2.0)])
    assert (opt.ask().x[0] != start).sum() == 1


@pytest.mark.parametrize(
    ("space", "message"),
    [(et.Box(low=0, high=1, dim=2), "is real"), (et.Lattice(low=0, high=[1, 99]), "has 100")],
)
def test_variables_with_many_values_are_refused(space, message):
    with pytest.raises(ValueError, match=message):
        et.Optimizer(space, P3(), seed=1)


def test_distances_match_scipys_entropies():
    genes = np.random.default_rng(0).integers([2, 2, 3, 5], size=(12, 4))

    def h(*columns):
        return entropy(np.unique(genes[:, columns], axis=0, return_counts=True)[1])

    expected = [[2 - (h(a) + h(b)) / h(a, b) for b in range(4)] for a in range(4)]
    assert distances(genes, genes) == pytest.approx(np.array(expected), abs=1e-8)


def test_clusters_come_smallest_first_and_never_part_inseparable_variables():
    a, b, c = np.random.default_rng(0).integers(2, size=(3, 40))
    nearly_a = a ^ (np.arange(40) < 2)
    found = clusters(np.column_stack([a, b, 1 - a, c, b, nearly_a]))
    assert [len(cluster) for cluster in found] == sorted(map(len, found))
    assert {frozenset(c) for c in ({0, 2}, {1, 4}, {3}, {5}, {0, 2, 5})} < set(found)
    assert len(found) == 6


def test_long_strings_keep_their_blocks_in_little_memory():
    rng = np.random.default_rng(0)
    block_of = rng.permutation(6000) // 4
    genes = rng.integers(2, size=(100, 1500))[:, block_of] ^ (rng.random((100, 6000)) < 0.01)
    tracemalloc.start()
    found = set(clusters(genes))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    blocks = {frozenset(np.flatnonzero(block_of == block).tolist()) for block in range(1500)}
    assert len(blocks & found) > 0.3 * len(blocks)  # splitting at random would keep 1 in 500
    assert peak < 6000**2 * 8 / 4


@pytest.mark.parametrize("seed", range(3))
def test_it_chooses_the_best_few_where_no_single_change_is_feasible(seed):
    costs = np.random.default_rng(seed).normal(size=60)
    f = lambda x: et.Constrained(costs @ x, abs(x.sum() - 8))  # noqa: E731
    result = et.minimize(f, et.Bits(60), et.P3(), seed=seed, budget=2000)
    assert (result.violation, result.f) == (0, pytest.approx(np.sort(costs)[:8].sum(), rel=0.05))


def test_swaps_keep_each_variable_within_its_own_values():
    space = et.Lattice(low=0, high=[1, 5, 2, 9], step=1)
    f = lambda x: et.Constrained(x @ [3, 4, 1, 2], abs(x.sum() - 8))  # noqa: E731
    result = et.minimize(f, space, et.P3(), seed=1, history=True)
    assert result.x.tolist() == [0, 0, 2, 6]
    assert [result.history[f"x{i}"].max() for i in range(4)] == [1, 5, 2, 9]


def test_it_does_not_climb_from_a_failure():
    f = lambda x: x.sum() if x.sum() < 42 else np.nan  # noqa: E731
    runs = [et.minimize(f, et.Bits(100), et.P3(), seed=s, budget=300, target=0) for s in range(5)]
    assert all(run.reason == "target" for run in runs)
