"""The loops of the peers that run elsewhere. Each imports its library, which only it has."""

import numpy as np

from benchmarks.timing.terms import DIAGONAL_ABOVE, bounds, start

GENERATIONS = 300  # after which a peer with no stop rule starts again, before its steps underflow


def pyribs(dim, size, meter, seed):
    from ribs.emitters import opt as ribs

    diagonal = dim > DIAGONAL_ABOVE
    kind = ribs.SeparableCMAEvolutionStrategy if diagonal else ribs.CMAEvolutionStrategy
    solver = kind(2.0, dim, size, seed)
    solver.reset(start(dim, seed))
    for _ in range(GENERATIONS):
        values = meter(solver.ask(), size)
        solver.tell(values.argsort(), values, size // 2)


def fcmaes_cma(dim, size, meter, seed):
    from fcmaes import cmaescpp

    rng = np.random.default_rng(seed)
    solver = cmaescpp.ACMA_C(dim, bounds(dim), start(dim, seed), 0.2, size, 10**9, rg=rng)
    while not solver.tell(meter(solver.ask(), size)):
        pass


def fcmaes_de(dim, size, meter, seed):
    from fcmaes import decpp

    solver = decpp.DE_C(dim, bounds(dim), size, rg=np.random.default_rng(seed))
    for _ in range(GENERATIONS):
        solver.tell(meter(solver.ask(), size))
