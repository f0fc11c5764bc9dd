import pytest

import evotell as et
from evotell.testing import CONTRACTS

SPACES = {
    "box": et.Box(low=[-5, 1, 0], high=[5, 1, 1e9]),
    "one variable": et.Box(low=0, high=1, dim=1),
    "lattice": et.Lattice(low=-1, high=1, step=0.1, dim=3),
    "bits": et.Bits(20),
    "one bit": et.Bits(1),
    "tours": et.Permutations(9),
    "two cities": et.Permutations(2),
}
NUMERIC = ["box", "one variable", "lattice"]

CASES = [
    *((s, name) for s in (et.GEA(), et.GA(), et.SteadyStateDE(), et.Auto()) for name in SPACES),
    *((s, name) for s in (et.CMAES(), et.CMAES(diagonal=True, size=2)) for name in NUMERIC),
    *(
        (controller(inner=inner), name)
        for controller in (et.IPOP, et.BIPOP, et.ParameterLess, et.Coupled)
        for inner, name in ((et.CMAES(), "box"), (et.GA(size=2), "tours"), (et.GEA(), "bits"))
    ),
    (et.IPOP(inner=et.SteadyStateDE(size=4), stall=et.Stall()), "box"),
    (et.ParameterLess(inner=et.GA(size=2), compare="means", populations=2), "box"),
    (et.Coupled(inner=et.GEA(), replicas=3, schedule="backward"), "lattice"),
    (et.Coupled(inner=et.GEA(), replicas=3, schedule="paper", remember=False), "lattice"),
]


@pytest.mark.parametrize("contract", CONTRACTS)
@pytest.mark.parametrize(("strategy", "space"), CASES, ids=str)
def test_contract(contract, strategy, space):
    contract(strategy, SPACES[space])
