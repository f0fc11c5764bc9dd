"""What a search is told beside its own results reaches it, whatever stands in between."""

import numpy as np
import pytest

import evotell as et
from evotell.authoring import Child, Domain, Population, Score, Setup, Stream, state
from evotell.core.ordering import Scores
from evotell.spaces.bits import BitStrings
from tests.catalogue import CONTROLLERS, SPACES, bowl

BOX = et.Box(low=-5, high=5, dim=3)


def rastrigin(x):
    return np.sum(x * x - 10 * np.cos(2 * np.pi * x) + 10).round(2)


def begun(strategy, space, steps):
    domain, stream, f = space.domain, Stream.from_seed(1), bowl(space)
    setup = Setup(strategy.first_size(domain), domain.nobody(), budget=10_000)
    run = Child.start(strategy, domain, setup, stream)
    return run, lambda count=steps: [step(run, space, f, stream) for _ in range(count)]


def step(run, space, f, stream):
    proposal = run.ask(stream.child(1 + run.tells))
    proposal.note.tell(proposal.rows, Scores.of(np.array([*map(f, space.decode(proposal.rows))])))


@pytest.mark.parametrize(
    ("strategy", "space"),
    [
        *((s, "box") for s in (et.DE(), et.ES(), et.EP(), et.GA(), et.SteadyStateDE(), et.GEA())),
        (et.P3(), "bits"),
        (et.Annealing(), "tours"),
        (et.GP(size=10), "trees"),
        *(
            (CONTROLLERS[name](et.GA()), "box")
            for name in CONTROLLERS
            if name not in ("Coupled", "Surrogate")
        ),
    ],
    ids=str,
)
def test_a_better_result_from_elsewhere_joins_the_population(strategy, space):
    run, advance = begun(strategy, SPACES[space], 3)
    advance()
    row = SPACES[space].domain.sample(1, Stream.from_seed(9))[0]
    run.learn(Population.single(row, Score(0.0, -1.0)))
    leader = run.search.population().fittest(1)
    assert (leader.rows[0].tolist(), leader.scores.at(0).value) == (row.tolist(), -1)
    assert run.best.value >= 0  # it is not the run's own
    advance()


@pytest.mark.parametrize("around", ["Surrogate", "Noisy", "IPOP", "Chain"])
def test_cmaes_samples_towards_a_better_result_through_any_controller(around):
    strategy = CONTROLLERS[around](et.CMAES(size=6))
    run, advance = begun(strategy, BOX, 1)
    advance()
    row = run.search.population().rows.mean(axis=0)
    run.learn(Population.single(row, Score(0.0, -1.0)))
    proposed = [run.ask(Stream.from_seed(n)) for n in range(3)]
    rows = np.concatenate([proposal.rows for proposal in proposed if proposal])
    assert np.isclose(rows, row).all(axis=1).any()


@pytest.mark.parametrize("wrapper", [et.Remember, et.Surrogate, et.Noisy])
def test_a_wrapper_hides_no_stagnation_from_a_controller_and_adds_none(wrapper):
    limits = {"seed": 1, "budget": 6000}
    wrapped = wrapper(inner=et.GA(size=10))
    assert len(et.minimize(rastrigin, BOX, et.IPOP(inner=wrapped), **limits).runs) > 1
    assert et.minimize(rastrigin, BOX, wrapped, **limits).evaluations == 6000


@state
class Flags(Domain):
    """A domain that no built-in strategy names."""

    searched_as = "flags"
    length: int
    width, cardinality, moves = BitStrings.width, BitStrings.cardinality, BitStrings.moves
    points, neighbour = BitStrings.points, BitStrings.neighbour


def test_the_default_searches_a_domain_of_the_users_own():
    space = et.Bits(16)
    space._domain = Flags(16)
    assert et.minimize(np.sum, space, seed=1, budget=2000).f == 0
