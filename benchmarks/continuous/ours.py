"""evotell's solvers, in the form of the peers'."""

from functools import partial

import evotell as et


def solve(strategy, meter, seed):
    space = et.Box(low=meter.low, high=meter.high)
    opt = et.Optimizer(space, strategy, seed=seed, budget=meter.budget)
    while not opt.done:
        batch = opt.ask()
        opt.tell(batch, [meter(x) for x in batch.x])
    return str(opt.result().reason)


def solver(strategy):
    return partial(solve, strategy)


OURS = {
    f"`{name}`": solver(strategy)
    for name, strategy in {
        "Auto()": et.Auto(),
        "Auto(self_stop=False)": et.Auto(self_stop=False),
        "IPOP(CMAES)": et.IPOP(inner=et.CMAES()),
        "BIPOP(CMAES)": et.BIPOP(inner=et.CMAES()),
        "DE": et.DE(),
        "Agreement(CMAES)": et.Agreement(inner=et.CMAES(), growth=2),
        "Coupled(CMAES)": et.Coupled(inner=et.CMAES(), replicas=4),
        "Coupled(IPOP(CMAES))": et.Coupled(inner=et.IPOP(inner=et.CMAES()), replicas=4),
    }.items()
}
