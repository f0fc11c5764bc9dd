"""evotell's solvers, in the form of the peers'."""

import evotell as et


def solver(strategy):
    def solve(meter, seed):
        space = et.Box(low=meter.low, high=meter.high)
        opt = et.Optimizer(space, strategy, seed=seed, budget=meter.budget)
        while not opt.done:
            batch = opt.ask()
            opt.tell(batch, [meter(x) for x in batch.x])
        return str(opt.result().reason)

    return solve
