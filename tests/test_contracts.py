import pytest

import evotell as et
from evotell.authoring import Population, Proposal, Search, Strategy, state
from evotell.testing import CONTRACTS, check_strategy
from tests.catalogue import CONTROLLERS, SPACES, STRATEGIES, controllers_for

CASES = [
    *((strategy, name) for strategy, names in STRATEGIES for name in dict.fromkeys(names)),
    *(
        (CONTROLLERS[controller](inner), name)
        for inner, name in (
            (et.CMAES(), "box"),
            (et.QuasiNewton(), "mixed"),
            (et.GA(size=2), "tours"),
            (et.GEA(), "bits"),
        )
        for controller in controllers_for(name)
        if (controller, name) != ("Remember", "tours")  # two members breed little but repeats
    ),
    (et.Remember(inner=et.GA(size=12)), "tours"),
    (et.Surrogate(inner=et.CMAES()), "mixed"),
    (et.IPOP(inner=et.SteadyStateDE(size=4), stall=et.Stall()), "box"),
    (et.ParameterLess(inner=et.GA(size=2), compare="means", populations=2), "box"),
    (et.Coupled(inner=et.GEA(), replicas=3, schedule="backward"), "lattice"),
    (et.Coupled(inner=et.GEA(), replicas=3, schedule="paper", remember=False), "lattice"),
]


@pytest.mark.parametrize("contract", CONTRACTS)
@pytest.mark.parametrize(("strategy", "space"), CASES, ids=str)
def test_contract(contract, strategy, space):
    contract(strategy, SPACES[space])


@state
class HoardingSearch(Search):
    """It keeps the best, and yet samples at random."""

    domain: object
    best: object

    def ask(self, stream):
        return Proposal(self.domain.sample(10, stream), None)

    def tell(self, scored):
        self.best = Population.join(self.best, scored).fittest(10)

    def population(self):
        return self.best


class Hoarding(Strategy):
    def start(self, domain, setup, stream):
        return HoardingSearch(domain, domain.nobody())


def test_the_catalogue_lists_every_strategy_that_is_exported():
    exported = {
        n for n in et.__all__ if isinstance(c := getattr(et, n), type) and issubclass(c, Strategy)
    }
    assert exported - {"Strategy", "NSGA2"} <= {s.kind for s, _ in STRATEGIES} | set(CONTROLLERS)


def test_state_outside_the_search_breaks_a_contract():
    steps = iter(range(10**9))

    @state
    class CountingSearch(Search):
        domain: object

        def ask(self, stream):
            return Proposal(self.domain.sample(3, stream.child(next(steps))), None)

        def tell(self, scored):
            pass

        def population(self):
            return self.domain.nobody()

    class Counting(Strategy):
        def start(self, domain, setup, stream):
            return CountingSearch(domain)

    with pytest.raises(AssertionError, match="a seed fixes the whole run"):
        check_strategy(Counting(), SPACES["box"])


@pytest.mark.parametrize("space", ["box", "bits", "tours"])
def test_ignoring_the_results_breaks_a_contract(space):
    with pytest.raises(AssertionError, match="depend on the results"):
        check_strategy(Hoarding(), SPACES[space])
