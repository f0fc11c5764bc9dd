import itertools
import tracemalloc
from collections import Counter

import numpy as np
import pydantic
import pytest
from scipy import stats

import evotell as et
from evotell.authoring import Child, Population, Scores, Setup, Stream
from evotell.testing import check_strategy

LINE = et.Lattice(low=0, high=4, dim=1)


def started(gea, space, points, f):
    """A run whose first population is given."""
    rows = np.array([space.encode(np.array(point, ndmin=1)) for point in points])
    known = Population(rows, Scores.of(np.array([f(x) for x in space.decode(rows)], float)))
    run = Child.start(gea, space.domain, Setup(len(rows), known), Stream.from_seed(0))
    step(run, space, f, Stream.from_seed(0))
    return run


def step(run, space, f, stream):
    proposal = run.step(stream)
    values = np.array([f(x) for x in space.decode(proposal.rows)], float)
    proposal.note.tell(proposal.rows, Scores.of(values))
    return [tuple(x.tolist()) for x in space.decode(proposal.rows)]


def members(run, space):
    return tuple(int(x[0]) for x in space.decode(run.search.population().rows))


def transition(population, values):
    """The paper's operator E on the points 0 to 4, by listing every outcome."""
    size, mutated = len(population), Counter({population: 0.5})
    for place, member in enumerate(population):
        near = [x for x in range(5) if abs(x - member) <= 1]
        for rate, mutants in (0.3, near), (0.2, range(5)):
            for x in mutants:
                after = (*population[:place], x, *population[place + 1 :])
                mutated[after] += rate / size / len(mutants)
    chances = Counter()
    for candidates, chance in mutated.items():
        fittest = [x for x in candidates if values[x] == min(values[y] for y in candidates)]
        for survivors in itertools.product(fittest, repeat=size):
            chances[survivors] += chance / len(fittest) ** size
    return chances


@pytest.mark.parametrize("first", [(0, 3), (2, 2), (1, 4, 4), (1,)])
def test_two_steps_follow_the_papers_transition_probabilities(first):
    values = [2, 1, 3, 0, 1]
    expected = Counter()
    for middle, chance in transition(first, values).items():
        for last, further in transition(middle, values).items():
            expected[last] += chance * further

    def f(x):
        return values[int(x[0])]

    seen, root, runs = Counter(), Stream.from_seed(1), 3000
    for index in range(runs):
        run = started(et.GEA(), LINE, first, f)
        for time in range(2):
            step(run, LINE, f, root.child(index).child(time))
        seen[members(run, LINE)] += 1
    assert seen.keys() <= expected.keys()
    counts, chances = zip(*((seen[key], chance) for key, chance in expected.items()), strict=True)
    assert stats.chisquare(counts, runs * np.array(chances)).pvalue > 0.001


@pytest.mark.parametrize(
    ("space", "radius", "centre", "neighbours"),
    [
        (et.Lattice(low=0, high=1, step=0.02, dim=1), 0.01, [0.5], {(0.48,), (0.52,)}),
        (et.Lattice(low=0, high=1, step=0.1, dim=1), 0.2, [0.1], {(0.0,), (0.2,), (0.3,)}),
        (
            et.Lattice(low=0, high=9, dim=2),
            2,
            [0, 0],
            {(0, 1), (0, 2), (1, 0), (1, 1), (2, 0)},
        ),
        (et.Bits(3), None, [0, 0, 0], {(1, 0, 0), (0, 1, 0), (0, 0, 1)}),
    ],
    ids=["below a step", "cut at the bound", "L1", "bits"],
)
def test_a_local_mutant_is_uniform_in_a_ball_that_includes_the_member(
    space, radius, centre, neighbours
):
    def f(x):
        return float(x.tolist() != centre)

    run = started(et.GEA(radius=radius, local_rate=1, global_rate=0), space, [centre] * 2, f)
    root = Stream.from_seed(2)
    seen = Counter(tuple(step(run, space, f, root.child(time))) for time in range(1000))
    assert seen.keys() == {(), *((point,) for point in neighbours)}
    assert stats.chisquare(list(seen.values())).pvalue > 0.001


def test_it_solves_one_max():
    result = et.maximize(np.sum, et.Bits(40), et.GEA(), seed=0, budget=2000, target=40)
    assert result.reason == "target"


def test_it_never_reports_convergence():
    result = et.minimize(lambda x: x[0], LINE, et.GEA(), seed=0)
    assert (result.f, result.reason) == (0, "stagnated")


@pytest.mark.parametrize("rates", [(0.9, 0.2), (0, 0)])
def test_the_rates_must_leave_room_for_mutation_and_add_up_to_at_most_one(rates):
    with pytest.raises(pydantic.ValidationError, match="add up"):
        et.GEA(local_rate=rates[0], global_rate=rates[1])


def test_a_single_member_keeps_the_contract():
    check_strategy(et.GEA(size=1), LINE)


def test_a_walk_on_a_wide_lattice_keeps_no_table_for_each_point():
    space = et.Lattice(low=0, high=50, dim=200)
    tracemalloc.start()
    result = et.minimize(np.sum, space, et.GEA(), seed=1, budget=600)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(set(np.minimum.accumulate(result.history["value"]))) > 100  # points it stood on
    assert peak < 30e6  # a table of 401 neighbours takes 0.6 MB
